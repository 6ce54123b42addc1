# SPDX-License-Identifier: GPL-2.0-or-later
"""Containers whose devices have the NIC's name, and skb addresses that TCP hands on unseen."""
import collections
import functools

import pytest

from rig import dump
from support import crash

QDISCS = ("netem", "cake", "tbf", "fq")
LONGEST_ACK_FRAME = 94


@functools.cache
def shown(scenario):
    made = dump(scenario)
    views = ("rx", "tx", "drops", "stats")
    return made.facts, dict(zip(views, crash.documents(made, *views)))


def received(documents):
    return [packet for run in documents["rx"]["runs"] for packet in run["packets"]]


@pytest.mark.parametrize("name", ["host", "box1", "box2"])
def test_each_eth0_has_the_packets_that_the_kernel_counted(name):
    facts, documents = shown("containers")
    group, = [group for group in documents["stats"]["stats"]
              if (group["dev"], group["netns"]) == ("eth0", int(facts[f"{name}.inode"]))]
    assert group["stages"]["softirq_to_receive"]["count"] == int(facts[f"{name}.rx"])
    assert group["stages"]["qdisc"]["count"] == int(facts[f"{name}.tx"])


def test_a_macvlan_and_its_lower_device_of_the_same_name_have_a_row_each():
    facts, documents = shown("containers")
    rows = collections.Counter((packet["dev"], packet["netns"], packet["outcome"])
                               for packet in documents["tx"]["packets"] if packet["len"] == 375)
    assert rows == {("eth0", int(facts[f"{name}.inode"]), "freed"): int(facts["stacked.tx"])
                    for name in ("host", "stacked")}


def test_stats_of_many_devices_fit_a_screen():
    text, = crash.run(dump("containers"), ["netdev_times stats"])
    assert len(text.splitlines()) < 30 and "eth0 (host)" in text


def test_nothing_passes_for_forwarded():
    packets = received(shown("shaped-veths")[1])
    assert len(packets) > 1000
    assert [packet for packet in packets if packet["end"] == "forwarded"] == []


@pytest.mark.parametrize("qdisc", QDISCS)
def test_sent_packets_are_as_tc_counts_them(qdisc):
    facts, documents = shown("shaped-veths")
    packets = [packet for packet in documents["tx"]["packets"] + documents["tx"]["unqueued"]
               if packet["dev"] == qdisc]
    sent = [packet for packet in packets if packet["outcome"] in ("freed", "end_not_seen")]
    assert len(sent) == int(facts[f"{qdisc}.sent"])


def test_drops_are_as_tc_counts_them_and_none_is_put_down_to_a_received_packet():
    facts, documents = shown("shaped-veths")
    counts = collections.Counter()
    for drop in documents["drops"]["drops"]:
        if drop["reason"] == "QDISC_DROP" or "cake" in drop["symbol"]:
            assert drop["direction"] != "rx"
            # Only cake has segments, whose device no event names.
            counts[drop["dev"] or "cake"] += drop["count"]
    assert counts["cake"] and counts["netem"]
    assert counts == collections.Counter({name: int(facts[f"{name}.dropped"]) for name in QDISCS})


def test_no_ack_takes_a_later_packets_free():
    acks = [packet for packet in shown("shaped-veths")[1]["tx"]["packets"]
            if packet["dev"].endswith("-far") and packet["len"] <= LONGEST_ACK_FRAME]
    assert len(acks) > 500
    assert max(packet["driver_ns"] or 0 for packet in acks) < 50_000_000
