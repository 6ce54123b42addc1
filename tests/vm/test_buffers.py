# SPDX-License-Identifier: GPL-2.0-or-later
"""Every kind of buffer and clock, and the traces that hold nothing to chart."""
import re

import pytest

from rig import dump
from support import crash, trace_text


def warned(document, text):
    return any(text in warning for warning in document["warnings"])


def lengths(tx, dev="eth0"):
    return [packet["len"] for packet in tx["packets"] if packet["dev"] == dev]


def test_the_instance_with_most_network_events_is_taken():
    made = dump("instances", both=1)
    default, light = crash.documents(made, "events", "events instance=light")
    trace_text.assert_events_agree(default, made.results / "trace.packets")
    trace_text.assert_events_agree(light, made.results / "trace.light")
    assert warned(default, "reading instance packets") and warned(default, "instance=light")


def test_snapshot():
    made = dump("snapshot")
    live, events, snapshot = crash.documents(made, "tx", "events snapshot", "tx snapshot")
    trace_text.assert_events_agree(events, made.results / "snapshot")
    for name, tx in (("live", live), ("snapshot", snapshot)):
        assert lengths(tx) == [int(made.facts[f"{name}.len"])] * int(made.facts[f"{name}.packets"])


@pytest.mark.parametrize("scenario, warning", [
    ("partly-read", "consumed by a reader"), ("no-overwrite", "overwrite was off"),
    ("offline-cpu", None)])
def test_events_agree(scenario, warning):
    made = dump(scenario)
    events, = crash.documents(made, "events")
    trace_text.assert_events_agree(events, made.trace)
    assert warned(events, warning) if warning else events["warnings"] == []


def test_nothing_is_called_stuck_where_the_newest_events_were_lost():
    tx, diagnosis = crash.documents(dump("no-overwrite"), "tx", "diagnose")
    assert tx["unfinished"] == [] and diagnosis["findings"] == []


@pytest.mark.parametrize("clock", ["counter", "x86-tsc", "mono"])
def test_ticks_are_never_shown_as_time(clock):
    made = dump("clock", clock=clock)
    events, chart, diagnosis = crash.run(
        made, ["netdev_times events json", "netdev_times rx tx", "netdev_times diagnose"])
    trace_text.assert_events_agree(crash.parse(events), made.trace)
    assert bool(re.search(r"\dm?sec", chart)) == (clock == "mono")
    assert bool(re.search(r"\dticks", chart)) == (clock != "mono")
    assert diagnosis.startswith("VERDICT  clear")


@pytest.mark.matrix
def test_an_earlier_boots_buffer_is_named_and_not_read(suite):
    if suite != "trixie":
        pytest.skip("made for the kernel that introduced persistent buffers")
    made = dump("earlier-boot", suite)
    default, named = crash.documents(made, "tx", "tx instance=boot")
    assert set(lengths(default)) == {int(made.facts["live.len"])}
    assert warned(default, "earlier boot")
    assert named["packets"] == [] and "earlier boot" in named["error"]


@pytest.mark.parametrize("events, missing", [
    ("tx", "consume_skb"), ("rx", "irq_handler_entry"), ("perf", "net_dev_start_xmit")])
def test_what_was_off_is_named_and_never_argued_from(events, missing):
    made = dump("some-events", events=events)
    rx, tx, diagnosis = crash.documents(made, "rx", "tx", "diagnose")
    logged = [line.name for line in trace_text.read(made.trace)]
    assert len(tx["packets"]) == logged.count("net_dev_queue")
    assert sum(len(run["packets"]) for run in rx["runs"]) == logged.count("netif_receive_skb")
    assert warned(rx if events == "rx" else tx, missing)
    assert tx["unfinished"] == [] and diagnosis["verdict"] == "clear"


@pytest.mark.parametrize("scenario, params, cause, step", [
    ("no-tracing", {}, "no network tracepoint was enabled", "netdev_times arm"),
    ("some-events", {"events": "none"}, "no network events", "netdev_times arm"),
    ("drained", {}, "drained", "without a consuming reader"),
    ("drained", {"by": "oops"}, "ftrace_dump_on_oops", "`log`")])
def test_no_chart_says_why_and_what_next(scenario, params, cause, step):
    made = dump(scenario, **params)
    chart, diagnosis = crash.run(made, ["netdev_times", "netdev_times diagnose"])
    assert len(chart.splitlines()) == 1 and cause in chart and step in chart
    assert diagnosis.startswith("VERDICT  clear") and "netdev_times arm" in diagnosis


def test_no_control_byte_reaches_the_terminal():
    output, = crash.run(dump("hostile-names"),
                        ["netdev_times rx tx events state drops info stats diagnose"])
    assert re.fullmatch(r"[ -~\n]*", output)
    assert r"t\x1b[2J\x07\x0d\xff<i>" in output and r"e\x1b[31m\x07\xff" in output
