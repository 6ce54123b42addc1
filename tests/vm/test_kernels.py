# SPDX-License-Identifier: GPL-2.0-or-later
"""What must hold on PREEMPT_RT, on other machines, and on a kernel given by its folder."""
import collections
import functools
import re
import tempfile
from pathlib import Path

import pytest

from recorder.guests import output, record
from rig import dump
from rig.cache import call
from support import crash, trace_text
from support.verdict import assert_diagnosis

pytestmark = pytest.mark.matrix


def ask(made, *commands):
    """Each command's JSON, and the text of `diagnose` and `arm`, from one run of crash."""
    module = made.module(made.facts["driver"])
    has_btf = " .BTF " in call("readelf", "--sections", "--wide", module)
    loading = [] if has_btf else [f"mod -s {module.stem} {module}"]
    *documents, text, script = crash.run(made, [
        *loading, *(f"netdev_times {command} json" for command in ("diagnose", *commands)),
        "netdev_times diagnose", "netdev_times arm dev=eth0 addresses"],
        timeout=1800)[len(loading):]
    shown = dict(zip(("diagnose", *commands), map(crash.parse, documents)))
    for document in shown.values():
        assert not re.search("damaged|this kernel has no", " ".join(document["warnings"]))
    return {**shown, "text": text, "script": script}


def assert_class(made, shown):
    assert_diagnosis(made, shown["diagnose"], shown["text"])


@functools.cache
def healthy(kernel):
    made = dump("healthy", kernel)
    return made, ask(made, "events", "rx", "tx", "info")


def test_events_agree(other_kernel):
    made, shown = healthy(other_kernel)
    trace_text.assert_events_agree(shown["events"], made.trace)
    trace_text.assert_charts_agree(shown["rx"], shown["tx"], made.trace)
    assert_class(made, shown)


def test_runs_have_their_interrupt(other_kernel):
    made, shown = healthy(other_kernel)
    runs = [run for run in shown["rx"]["runs"]
            if any(packet["dev"] == "eth0" for packet in run["packets"])]
    assert sum(bool(run["irqs"]) for run in runs) > len(runs) / 2


def test_lacks_are_the_kernels(other_kernel):
    made, shown = healthy(other_kernel)
    lacks = [lack["what"] for lack in shown["info"]["lacks"]]
    trace = made.trace.read_text()
    assert ("the event net_dev_start_xmit" in lacks) == (" net_dev_start_xmit: " not in trace)
    assert ("the work of napi_poll" in lacks) == (" budget " not in trace)
    assert [lack for lack in shown["info"]["lacks"] if "may be unknown" in lack["cost"]] == []


def test_full_load_is_clear(other_kernel):
    made = dump("twin-full-load", other_kernel)
    assert_class(made, ask(made))


def test_dead_transmitter(other_kernel):
    made = dump("kernel-hang", other_kernel)
    shown = ask(made, "stuck dev=eth0")
    assert_class(made, shown)
    packets, queued = shown["stuck dev=eth0"]["stuck"], int(made.facts["backlog"])
    assert collections.Counter(packet["where"] for packet in packets) == {
        "qdisc": queued, "ring": int(made.facts["stuck"]) - queued}
    assert {(packet["flow"]["dst"], packet["flow"]["dport"]) for packet in packets} == {
        ("10.0.0.2", 9)}
    assert {packet["comm"] for packet in packets} == {"sender"}


def test_stuck_rtnl(other_kernel):
    made = dump("fault-reset-stuck", other_kernel, tracing=0)
    shown = ask(made, "state")
    assert_class(made, shown)
    rtnl = shown["state"]["rtnl"]
    assert rtnl["owner"]["pid"] == int(made.facts["rtnl_owner"])
    assert int(made.facts["rtnl_waiter"]) in [task["pid"] for task in rtnl["waiters"]]


def test_full_socket(other_kernel):
    made = dump("fault-app-not-reading", other_kernel, tracing=0)
    assert_class(made, ask(made))


def test_recorder_freezes_with_addresses(other_kernel):
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "recorder")
        script.write_text(healthy(other_kernel)[1]["script"])
        made = record("armed", other_kernel, script)
    assert output(made, "start")[0] == 0 and output(made, "status")[1].startswith("Frozen")
    shown = ask(made, "info", "tx dst=10.0.0.2 port=9", "rx src=10.0.0.2 port=9")
    assert any(buffer["frozen_by"] for buffer in shown["info"]["buffers"])
    sent = shown["tx dst=10.0.0.2 port=9"]["packets"]
    assert [packet["len"] for packet in sent] == [342] * 5 + [1442] * 300
    assert {packet["outcome"] for packet in sent[5:]} <= {"in_driver", "in_qdisc"}
    assert [packet["len"] for run in shown["rx src=10.0.0.2 port=9"]["runs"]
            for packet in run["packets"] if packet["dev"] == "eth0"] == [328] * 5
    assert shown["diagnose"]["findings"][0]["class"] == "tx-not-completing"


def test_recorder_freezes_on_a_timeout(other_kernel):
    plain, shown = healthy(other_kernel)
    lacks = [lack["what"] for lack in shown["info"]["lacks"]]
    if "the event net_dev_xmit_timeout" in lacks or plain.facts["driver"] != "e1000":
        pytest.skip("it needs that event, and an e1000 whose interrupts can be masked")
    made = record("watchdog", other_kernel)
    assert output(made, "status")[1].startswith("Frozen: transmit timeout.")
    shown = ask(made, "info")
    top, own = shown["info"]["buffers"]
    assert top["recording"] and "timeout" in own["frozen_by"]
    finding, = shown["diagnose"]["findings"]
    assert "irq-lost" in (finding["class"], *finding["alternatives"])
