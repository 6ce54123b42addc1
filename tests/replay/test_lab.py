# SPDX-License-Identifier: GPL-2.0-or-later
"""Every case of the fault lab, from its recording: the verdict is what the scenario says."""
import json
import subprocess
import types

import pytest

from rig import lab
from seeded import replayed as seeds
from support.verdict import assert_diagnosis, assert_why

from . import recordings

BUDGET = 30_000_000
# They differ in their tables, queues and drivers, and have short traces.
CORRUPTED = ("tx-hang", "tx-hang nic=virtio", "fault-link-down form=lacp", "fault-igb-queue",
             "fault-vmxnet3", "fault-queue-not-read form=tap", "fault-queue-not-read form=nfqueue",
             "fault-limit limit=nf_conntrack_max", "fault-neighbour-failed", "fault-peer-silent",
             "fault-rtnl-stuck", "fault-unregister-stuck", "fault-client-blocked form=ipsec",
             "fault-client-blocked form=bridge", "fault-server-blocked form=policy",
             "fault-pods-blocked form=stale-nat", "fault-tunnel form=dark kind=wireguard",
             "fault-nfs-silent", "fault-storage-silent", "fault-storage-silent form=stalled",
             "stand-in-xsk at=stopped",
             *(f"stand-in nic={name} at=irq-withheld" for name in ("ena", "mlx5_core", "bnxt_en")))
ROUNDS = 60


def replayed(case, scratch):
    recording = recordings.of_case(case, scratch)
    if recordings.UNPACKED and not recording.path.exists():
        pytest.skip(f"{recordings.UNPACKED} does not have it")
    return recording, lab.facts_of(case, recording.guest_facts)


@pytest.fixture(scope="module", params=lab.ALL)
def case(request, tmp_path_factory):
    yield replayed(request.param, scratch := tmp_path_factory.mktemp("recording"))
    for file in scratch.iterdir():
        file.unlink()


def test_verdict(case):
    recording, facts = case
    assert_diagnosis(types.SimpleNamespace(facts=facts), json.loads(recording.run("diagnose json")),
                     recording.run("diagnose"))


def _ring_of(document, truth):
    ring, = (ring for ring in document["rings"]
             if (ring["direction"], ring["queue"]) == (truth["direction"], truth["queue"]))
    return ring


def _assert_indexes(ring, truth, is_busy):
    """A busy driver may be stopped before its doorbell, or halfway through what it cleans."""
    size = truth["size"]
    assert ring["size"] == size
    if ring["consumer"] is not None:
        finished, posted = ((truth[name] - ring["consumer"]) % size if name in truth else None
                            for name in ("reported", "tail"))
        assert ring["done"] <= finished if is_busy else ring["done"] == finished
        if posted is not None:
            assert posted <= ring["outstanding"] if is_busy else posted == ring["outstanding"]
    if truth["direction"] == "rx" and not is_busy:
        assert ring["done"] == len(truth["unannounced"])


def test_rings_and_stuck_agree_with_the_device(case):
    recording, facts = case
    if "rings" not in facts:
        pytest.skip("its device is not a stand-in")
    rings, stuck = (json.loads(recording.run(command)) for command in recordings.RING_COMMANDS)
    truths = json.loads(facts["rings"])
    assert len(truths) == sum(ring["queue"] is not None for ring in rings["rings"]) > 0
    if "was_reset" in facts:
        assert any(truth.get("held") and not truth["reported"] for truth in truths)
    for truth in truths:
        _assert_indexes(ring := _ring_of(rings, truth), truth, "busy" in facts)
        if truth["direction"] == "tx" and "busy" not in facts:
            listed = [packet["flow"]["dport"] or 0 for packet in stuck["stuck"]
                      if (packet["where"], packet["place"]) == ("ring", ring["name"])]
            assert listed == truth["unannounced"] + truth["held"]


def test_why(case):
    recording, facts = case
    if "why" not in facts:
        pytest.skip("it names no flow")
    assert_why(facts, json.loads(recording.run(f"why {facts['why']} json")))


def test_state_shows_the_filter_that_was_attached(tmp_path):
    recording, _ = replayed("fault-client-blocked form=tc", tmp_path)
    filters = [(device["name"], each["hook"], each["kind"], each["drops_all"])
               for device in json.loads(recording.run("state json"))["devices"]
               for each in device["tc_filters"]]
    assert filters == [("eth0", "ingress", "matchall", True)]


def test_a_firewall_without_its_types_is_a_doubt_on_a_silent_host(tmp_path):
    recording, _ = replayed("fault-server-blocked form=policy", tmp_path)
    document = json.loads(recording.run("hide=btf_modules diagnose json"))
    assert any("mod -s nf_tables" in doubt for doubt in document["doubts"])


def test_less_evidence_never_clears_a_fault(case):
    recording, facts = case
    if not recordings.is_fault(facts):
        pytest.skip("the host is healthy")
    cleared = [source for source, symbols in recordings.SOURCES.items()
               if json.loads(recording.run(f"hide={symbols} diagnose json"))["verdict"] == "clear"]
    assert not cleared, f"the verdict is clear without: {', '.join(cleared)}"


@pytest.mark.parametrize("name", CORRUPTED)
def test_overwritten_memory_does_no_harm(name, tmp_path):
    recording, _ = replayed(name, tmp_path)
    done = subprocess.run([recordings.BUILD / "replay/corrupt", recording.path, "1", str(ROUNDS)],
                          capture_output=True, text=True)
    assert not done.returncode, done.stdout[-500:] + done.stderr[-5000:]


def test_the_store_has_just_the_labs_cases_and_keeps_to_its_budget():
    if recordings.UNPACKED:
        pytest.skip("other recordings are being tested")
    assert {file.stem for file in recordings.STORE.glob("*.xz")} == \
        set(map(recordings.name_of, (*lab.ALL, *seeds.CASES)))
    assert sum(file.stat().st_size for file in recordings.STORE.rglob("*.*")) < BUDGET
