# SPDX-License-Identifier: GPL-2.0-or-later
"""The fault lab: each injected fault is found, and each healthy twin is clear."""
import re

import pytest

from rig import dump, lab
from support import crash, program
from support.verdict import assert_commands_run, assert_diagnosis

QUICK = ("fault-cleared", "tx-hang tracing=0", "twin-shaped shaper=netem")


def diagnosed(made, first=()):
    text, document = crash.run(made, [*first, "netdev_times diagnose",
                                      "netdev_times diagnose json"])[-2:]
    return made, crash.parse(document), text


def outcome(case):
    return diagnosed(lab.dump_of(case))


@pytest.mark.parametrize("case", [
    pytest.param(case, marks=[pytest.mark.quick] * (case in QUICK)) for case in lab.ALL])
def test_lab(case):
    """crash takes longer to start than all the views, so the program is compared here too."""
    made = lab.dump_of(case)
    outputs = crash.run(crash.without_lines(made),
                        [*program.JSON_COMMANDS, *crash.loading_modules(made),
                         "netdev_times diagnose", "netdev_times diagnose json"])
    text, document = outputs[-2], crash.parse(outputs[-1])
    assert_diagnosis(made, document, text)
    program.assert_same_json(made, outputs[:len(program.VIEWS)])
    if case in lab.UNTRACED_FAULTS:
        assert "netdev_times arm" in text.splitlines()[-1]
    if case in (*lab.FAULTS, *lab.OUTAGES, *lab.FIELD_FAULTS, *lab.PARTIAL):
        assert_commands_run(made, [check for finding in document["findings"]
                                   for check in finding["checks"]])


def test_a_device_that_cannot_go_is_undated_only_while_its_task_runs():
    made, document, text = outcome("fault-unregister-stuck")
    if document["findings"][0]["ongoing"] is None:
        assert "netdev_run_todo" not in crash.run(made, ["foreach UN bt"])[0], text


def test_orphans_are_at_their_limit_for_as_long_as_the_dump_counts_so_many():
    made, document, text = outcome("fault-limit limit=tcp_max_orphans")
    outputs = crash.run(made, ["p -d tcp_orphan_count:a", "p -d sysctl_tcp_max_orphans"])
    counts, (limit,) = ([*map(int, re.findall(r"(?m)= (-?\d+)$", each))] for each in outputs)
    assert counts and document["findings"][0]["ongoing"] == (sum(counts) % 2**32 >= limit), text


@pytest.mark.matrix
@pytest.mark.parametrize("scenario", ["fault-fresh", "healthy"])
def test_same_answer_on_every_kernel(suite, scenario):
    made, document, text = diagnosed(dump(scenario, suite))
    assert_diagnosis(made, document, text)
    assert document["doubts"] == []
    assert all("deferred" in warning for warning in document["warnings"])


@pytest.mark.matrix
def test_unrelated_outages_are_each_found(suite):
    made = dump("fault-outages", suite)
    # 5.10 has no BTF for its modules.
    first = [f"mod -s tun {made.module('tun')}"] if suite == "bullseye" else []
    _, document, text = diagnosed(made, first)
    assert sorted(finding["class"] for finding in document["findings"]) == \
        sorted(made.facts["classes"].split()), text


other_suite = pytest.mark.skipif("not config.getoption('all_suites')",
                                 reason="needs another suite's chroot: make test-matrix")


@pytest.mark.matrix
@other_suite
@pytest.mark.parametrize("case", lab.RING_FAULTS)
def test_rings_tell_the_cause_on_a_newer_kernel(case):
    assert_diagnosis(*diagnosed(lab.dump_of(f"{case} kernel=trixie")))


@pytest.mark.matrix
@other_suite
def test_rings_tell_the_cause_through_debug_info():
    made = lab.dump_of("fault-device nic=e1000 form=masked kernel=bullseye")
    _, without, text = diagnosed(made)
    assert "irq-lost" in without["findings"][0]["alternatives"] and "mod -s" in text
    assert_diagnosis(*diagnosed(made, [f"mod -s e1000 {made.module('e1000')}"]))


@pytest.mark.parametrize("upper", ["bond0", "br0"])
def test_an_upper_device_has_the_fault_below_it(upper):
    document, = crash.documents(lab.dump_of("fault-stacked"), f"diagnose dev={upper}")
    assert [finding["dev"] for finding in document["findings"]] == ["eth0"]


def test_a_device_that_cannot_go_can_be_named():
    document, = crash.documents(lab.dump_of("fault-unregister-stuck"), "diagnose dev=eth0")
    assert [finding["class"] for finding in document["findings"]] == ["unregister-stuck"]


def test_merged_packets_are_not_drops():
    """GRO's parts are freed with kfree_skb, which must not be read as loss."""
    drops, = crash.documents(lab.dump_of("twin-saturated form=tcp"), "drops")
    assert "skb_release_data" not in {group["symbol"] for group in drops["drops"]}


def test_a_ring_that_the_dump_finished_says_so():
    text = " ".join(outcome("tx-hang nic=virtio format=elf")[2].split())
    assert re.search(r"; [1-9]\d* done and not cleaned, which taking the dump can cause", text)


def test_a_cleared_hang_is_dated():
    made, document, _ = outcome("fault-cleared")
    finding, = document["findings"]
    assert float(made.facts["fault_time"]) < float(finding["since"]) < float(finding["until"]) < \
        float(made.facts["recovered_time"])
