# SPDX-License-Identifier: GPL-2.0-or-later
"""Whose packets a ticket holds, against what the guest sent and the kernel's own trace text."""
import re

import pytest

from recorder.guests import record, skb_offsets, trace_of
from rig import dump
from rig.cache import call
from support import crash, tshark

AFTER = "from after the hang"


def recorded(scenario):
    return record(scenario, offsets=skb_offsets("bookworm"))


def ticket(made, folder, *commands):
    return crash.run(made, [f"netdev_times {words}" for words in (f"case {folder}", *commands)])


@pytest.mark.parametrize("scenario, source", [("secrets", "ring and qdisc"),
                                              ("after-hang", "trace")])
def test_the_capture_holds_the_packets_that_were_sent_into_the_hang(scenario, source, tmp_path):
    made = recorded(scenario)
    said, = ticket(made, tmp_path)
    count = int(made.facts["stuck"])
    assert f"hang.pcapng: {count} packets of the hang, from the {source}, headers only" in said
    packets = tshark.read(tmp_path / "hang.pcapng")
    assert [(packet["udp.srcport"], packet["frame.cap_len"]) for packet in packets] == [
        (["7000"], ["42"])] * count
    queued = [(time, *re.search(r"skbaddr=(?:0x)?(\w+) len=(\d+)", text).groups())
              for time, event, text in trace_of(made)
              if event == "net_dev_queue" and time > float(made.facts["fault_time"])][:count]
    start = float(packets[0]["frame.time_epoch"][0]) - queued[0][0]
    for packet, (time, skb, length) in zip(packets, queued):
        assert f"skb 0x{skb}" in packet["frame.comment"][0] and packet["frame.len"] == [length]
        assert float(packet["frame.time_epoch"][0]) - start == pytest.approx(time, abs=1e-5)


def test_what_waits_after_the_hang_says_so(tmp_path):
    said, rings, stuck = ticket(recorded("after-hang"), tmp_path, "rings dev=eth0", "stuck")
    assert AFTER in re.search(r"stuck.pcapng: .*", said)[0] and AFTER in rings and AFTER in stuck
    assert AFTER in (tmp_path / "report.html").read_text()
    assert AFTER in call("capinfos", "-k", tmp_path / "stuck.pcapng")
    healthy = [packet for packet in tshark.read(tmp_path / "stuck.pcapng")
               if packet["frame.interface_name"] == ["eth0"]]
    assert healthy and all(packet["tcp.dstport"] == ["5001"] and AFTER in packet["frame.comment"][0]
                           for packet in healthy)


def test_what_waits_in_the_hang_does_not(tmp_path):
    assert AFTER not in "".join(ticket(recorded("secrets"), tmp_path, "rings", "stuck"))


@pytest.mark.parametrize("scenario, why", [("fault-cleared", "but not their headers"),
                                           ("fault-peer-silent", "no packet of the hang waits")])
def test_without_the_packets_it_says_why_and_writes_none(scenario, why, tmp_path):
    said, = ticket(dump(scenario), tmp_path)
    assert why in re.search(r"(?m)^no \S+/hang.pcapng: .*", said)[0]
    assert not (tmp_path / "hang.pcapng").exists()


def test_a_firewalls_drops_are_not_hidden_by_a_filter_on_their_port():
    made = recorded("secrets")
    count = int(made.facts["firewall_drops"])
    assert count == sum("NETFILTER_DROP" in text for _, _, text in trace_of(made))
    for text in crash.run(made, [f"netdev_times {view} port=5432"
                                 for view in ("drops", "tx", "stats")]):
        assert re.search(rf"could not be matched to a flow.* {count} NETFILTER_DROP", text)
        assert "no drop matches" not in text


def test_the_recorders_own_filter_is_no_warning_until_it_hides_what_was_asked_for(tmp_path):
    *usual, other = ticket(recorded("after-hang"), tmp_path, "rx", "tx", "drops", "stats",
                           "diagnose", "tx dev=eth0", "tx dev=lo")
    assert not [text for text in usual if "warning" in text]
    assert "left out the packets of: lo" in other


def test_the_vendor_gets_the_model_that_the_kernel_logged(tmp_path):
    made = dump("tx-hang", tracing=0)
    ticket(made, tmp_path)
    log, = crash.run(made, ["log"], extend=False)
    assert "machine " + re.search(r"Hardware name: (.*)", log)[1] in " ".join(
        (tmp_path / "vendor.txt").read_text().split())
