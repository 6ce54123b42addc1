# SPDX-License-Identifier: GPL-2.0-or-later
"""The views on the committed dumps, against the kernel's own text and the injected fault."""
import functools
import json
import re

import pytest

from support import crash, trace_text
from support.verdict import assert_diagnosis

COMMANDS = ("events json", "rx json", "tx json", "info json", "state json", "drops json",
            "diagnose json", "diagnose", "tx", "rx", "", "tx dev=eth0 json", "tx cpu=0 json",
            "tx slower=1s json", "rx dev=eth0 json", "diagnose dev=peer0 json",
            "diagnose stall=20s json")
both = pytest.mark.parametrize("name", ["healthy", "tx-hang"])


@functools.cache
def shown(name):
    outputs = crash.run(crash.sample(name), [f"netdev_times {words}" for words in COMMANDS])
    return {words: json.loads(output) if words.endswith("json") else output
            for words, output in zip(COMMANDS, outputs)}


@both
def test_events_are_the_kernels(name):
    trace_text.assert_events_agree(shown(name)["events json"], crash.sample(name).trace)


@both
def test_charts_hold_every_packet(name):
    trace_text.assert_charts_agree(shown(name)["rx json"], shown(name)["tx json"],
                                   crash.sample(name).trace)


@both
def test_documents_share_their_frame(name):
    for words, document in shown(name).items():
        if words.endswith("json"):
            assert (document["schema"], document["view"]) == (1, words.split()[0])
            assert document["warnings"] == [] or "=" in words


@both
def test_no_view_means_rx_then_tx(name):
    assert shown(name)[""] == shown(name)["rx"] + shown(name)["tx"]


@both
def test_diagnosis(name):
    assert_diagnosis(crash.sample(name), shown(name)["diagnose json"], shown(name)["diagnose"])


@both
def test_info_counts_are_the_kernels(name):
    buffer, = shown(name)["info json"]["buffers"]
    for cpu in buffer["cpus"]:
        stats = (crash.sample(name).results / f"stats.cpu{cpu['cpu']}").read_text()
        assert cpu["events"] == int(re.search(r"entries: (\d+)", stats)[1])


@both
def test_drops_are_the_kfrees(name):
    kfrees = [line for line in trace_text.read(crash.sample(name).trace)
              if line.name == "kfree_skb"]
    drops = shown(name)["drops json"]
    assert drops["total"] + drops["completions"] + drops["merged_parts"] == len(kfrees)
    assert {group["reason"] for group in drops["drops"]} <= \
        {line.fields["reason"] for line in kfrees}


def test_packets_that_never_finished():
    facts = crash.sample("tx-hang").facts
    stuck, = shown("tx-hang")["tx json"]["unfinished"]
    assert (stuck["dev"], stuck["queue"]) == ("eth0", 0)
    assert stuck["in_driver"]["count"] == int(facts["in_driver"])
    assert stuck["in_driver"]["bytes"] == int(facts["inflight_bytes"])
    assert stuck["in_qdisc"]["count"] == int(facts["backlog"])
    assert shown("healthy")["tx json"]["unfinished"] == []


def test_state_is_what_sysfs_and_tc_said():
    facts = crash.sample("tx-hang").facts
    device, = (d for d in shown("tx-hang")["state json"]["devices"] if d["name"] == "eth0")
    queue, = device["queues"]
    assert (device["driver"], queue["stopped"]) == ("e1000", True)
    assert (queue["bytes_in_flight"], queue["qdisc"]["packets"], queue["timeouts"]) == \
        (int(facts["inflight_bytes"]), int(facts["backlog"]), int(facts["timeouts"]))


@pytest.mark.parametrize("words, wanted", [
    ("tx dev=eth0 json", lambda packet: packet["dev"] == "eth0"),
    ("tx cpu=0 json", lambda packet: packet["cpu"] == 0),
    ("tx slower=1s json", lambda packet: max(
        packet.get(key) or 0 for key in ("qdisc_ns", "driver_ns", "age_ns")) > 10**9)])
def test_filters_select_and_never_change_pairs(words, wanted):
    expected = list(filter(wanted, shown("tx-hang")["tx json"]["packets"]))
    assert expected and shown("tx-hang")[words]["packets"] == expected


def test_diagnosis_of_another_device_and_with_a_longer_stall():
    assert shown("tx-hang")["diagnose dev=peer0 json"]["verdict"] == "clear"
    patient = shown("tx-hang")["diagnose stall=20s json"]
    assert patient["verdict"] != "clear"
    assert all(finding["dev"] == "eth0" for finding in patient["findings"])


def test_the_checks_that_a_finding_suggests_run():
    facts = crash.sample("tx-hang").facts
    finding, = shown("tx-hang")["diagnose json"]["findings"]
    output, *others = crash.run(crash.sample("tx-hang"), finding["checks"])
    assert others and not any(re.match(r"\w+: ", text) for text in others)
    queued, completed = (int(re.search(rf"num_{what} = (\d+)", output)[1])
                         for what in ("queued", "completed"))
    assert queued - completed == int(facts["inflight_bytes"])
