# SPDX-License-Identifier: GPL-2.0-or-later
"""Tens of thousands of packets in flight."""
import collections

import pytest

from rig import dump
from support import crash

IP_AND_UDP = 28
ETHERNET = 14
LEAST_IN_FLIGHT = 32768
# A read that also checks the checksum logs only the free.
READS = ("skb_copy_datagram_iovec", "consume_skb")


@pytest.fixture(scope="module")
def charts():
    made = dump("backlog", text=0)
    return made.facts, *crash.documents(made, "rx dev=eth0", "tx dev=eth0", "drops")


def nanoseconds(packet):
    return int(packet["time"].replace(".", ""))


def test_each_received_packet_has_its_own_end(charts):
    facts, rx, _, _ = charts
    packets = [packet for run in rx["runs"] for packet in run["packets"]]
    ends = collections.Counter((packet["len"] - IP_AND_UDP, packet["end"] in READS, packet["pid"])
                               for packet in packets)
    read, unread = int(facts["received.100"]), int(facts["received.200"])
    assert min(read, unread) > LEAST_IN_FLIGHT
    assert ends == {(100, True, int(facts["reader"])): read, (200, False, None): unread}
    # A socket is read in the order it was filled.
    read_at = [nanoseconds(packet) + packet["end_ns"] for packet in packets if packet["end"]]
    assert read_at == sorted(read_at)
    assert read_at[0] > nanoseconds(packets[-1])


def test_packets_left_in_the_qdisc_come_last_and_oldest_first(charts):
    facts, _, tx, _ = charts
    found = [(packet["len"] - IP_AND_UDP - ETHERNET, packet["outcome"]) for packet in tx["packets"]]
    count = int(facts["backlog"])
    assert found == [(300, "dropped")] * count + [(400, "in_qdisc")] * count
    queued_at = [nanoseconds(packet) for packet in tx["packets"][count:]]
    assert queued_at == sorted(queued_at)
    assert len({packet["skbaddr"] for packet in tx["packets"][count:]}) == count


def test_late_drops_keep_their_device(charts):
    facts, _, _, drops = charts
    largest = drops["drops"][0]
    assert (largest["dev"], largest["direction"], largest["count"]) == (
        "eth0", "tx", int(facts["packets"]))
