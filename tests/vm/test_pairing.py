# SPDX-License-Identifier: GPL-2.0-or-later
"""Pairing on real traffic. Each case sends a known number of packets of a size of its own."""
import collections
import functools

import pytest

from rig import dump
from support import crash, trace_text

HEADER = 14


@functools.cache
def charts(scenario, suite="bookworm"):
    made = dump(scenario, suite)
    return made, *crash.documents(made, "rx", "tx")


def during(made, case, items):
    begin, end = trace_text.between_marks(trace_text.read(made.trace), case)
    return [item for item in items if begin <= float(item["time"]) <= end]


def defers(suite):
    return trace_text.deferred_frees(charts("pairing", suite)[0].trace) > 0


def outcome(suite, packet):
    """A kernel that defers frees logs some after the trace has ended, and some never."""
    return "freed" if defers(suite) and packet["outcome"] == "end_not_seen" else packet["outcome"]


def sent(suite, case):
    made, _, tx = charts("pairing", suite)
    length = int(made.facts[f"{case}.len"])
    return [packet for packet in during(made, case, tx["packets"]) if packet["len"] == length]


def received(suite, case, dev):
    made, rx, _ = charts("pairing", suite)
    length = int(made.facts[f"{case}.len"]) - HEADER
    return [packet for run in rx["runs"] for packet in run["packets"]
            if (packet["dev"], packet["len"]) == (dev, length)]


@pytest.mark.matrix
@pytest.mark.parametrize("case", ["reuse", "early-free", "vlan", "bond", "bridge", "veth",
                                  "loopback", "forward", "udp-read"])
def test_one_finished_row_for_each_device(suite, case):
    facts = charts("pairing", suite)[0].facts
    rows = [(packet["dev"], outcome(suite, packet)) for packet in sent(suite, case)]
    assert collections.Counter(rows) == {(dev, "freed"): int(facts[f"{case}.packets"])
                                         for dev in facts[f"{case}.devices"].split()}


@pytest.mark.matrix
def test_reused_addresses_do_not_overlap(suite):
    free_at = {}
    packets = sorted(sent(suite, "reuse"), key=lambda packet: float(packet["time"]))
    for packet in packets:
        start = int(packet["time"].replace(".", ""))
        assert free_at.get(packet["skbaddr"], 0) < start
        free_at[packet["skbaddr"]] = start + packet["qdisc_ns"] + packet["driver_ns"]
    assert len(free_at) < len(packets)


@pytest.mark.matrix
def test_a_free_before_the_xmit_takes_no_time(suite):
    assert {packet["driver_ns"] for packet in sent(suite, "early-free")} == {0}


@pytest.mark.matrix
@pytest.mark.parametrize("case", ["vlan", "bond", "bridge"])
def test_upper_device_names_the_lower(suite, case):
    upper, lower = charts("pairing", suite)[0].facts[f"{case}.devices"].split()
    rows = [packet for packet in sent(suite, case) if packet["dev"] == upper]
    assert {packet["lower_dev"] for packet in rows} == {lower}


@pytest.mark.matrix
def test_software_gso(suite):
    made, _, tx = charts("pairing", suite)
    count = int(made.facts["gso.packets"])
    assert [packet["outcome"] for packet in sent(suite, "gso")] == ["segmented"] * count
    segments = during(made, "gso", tx["unqueued"])
    assert [(segment["len"], outcome(suite, segment)) for segment in segments] == \
        [(int(made.facts["gso.segment_len"]), "freed")] * count * int(made.facts["gso.segments"])


@pytest.mark.matrix
def test_forwarding(suite):
    assert [(packet["end"], packet.get("to")) for packet in received(suite, "forward", "eth0")] == \
        [("forwarded", "veth0")] * 20


@pytest.mark.matrix
@pytest.mark.parametrize("case, dev, reader", [
    ("udp-read", "eth0", "sink"), ("loopback", "lo", "sink"), ("veth", "veth0-far", "far-sink")])
def test_udp_reads_name_the_reader(suite, case, dev, reader):
    packets = received(suite, case, dev)
    if defers(suite):
        assert len(packets) == 20 and {packet["comm"] for packet in packets} <= {None, reader}
        return
    assert [packet["comm"] for packet in packets] == [reader] * 20
    assert {packet["end"] for packet in packets} <= {"consume_skb", "skb_copy_datagram_iovec"}


def test_refused_packets_are_requeued():
    made, _, tx = charts("tx-busy")
    packets = [packet for packet in tx["packets"] if packet["dev"] == "lab0"]
    assert [packet["outcome"] for packet in packets] == ["freed"] * int(made.facts["packets"])
    assert sum(packet["requeues"] for packet in packets) == int(made.facts["refused"]) > 0


def runs_of(case):
    made, rx, _ = charts("rx-contexts")
    length = int(made.facts[f"{case}.len"])
    runs = [run for run in rx["runs"] for packet in run["packets"]
            if (packet["dev"], packet["len"]) == ("eth0", length)]
    assert len(runs) == int(made.facts[f"{case}.packets"])
    return runs


def test_plain_runs_begin_with_the_devices_interrupt():
    runs = runs_of("plain")
    assert {(run["cpu"], run["context"]) for run in runs} == {(1, "softirq")}
    assert any("input" in irq["name"] for run in runs for irq in run["irqs"])


def test_rps_runs_have_no_interrupt_of_the_device():
    runs = runs_of("rps")
    assert {run["cpu"] for run in runs} == {0}
    assert any(not run["irqs"] for run in runs)


def test_threaded_napi():
    assert {(run["context"], run["comm"][:9]) for run in runs_of("threaded")} == \
        {("threaded", "napi/eth0")}


def test_busy_poll():
    polled = {run["pid"] for run in runs_of("busy-poll") if run["context"] == "busy_poll"}
    assert polled == {int(charts("rx-contexts")[0].facts["busy-poll.pid"])}
