# SPDX-License-Identifier: GPL-2.0-or-later
"""TCP's details in the charts, against the guest's own count and Wireshark's reading."""
import struct

import pytest

from recorder.guests import record, skb_offsets, trace_of, views
from rig.cache import call


@pytest.fixture(scope="module")
def made():
    return record("names", offsets=skb_offsets("bookworm"))


def wiresharks_reading(made, path):
    """Of the headers that the kernel's own text has for what eth0 sent to port 5001."""
    with path.open("wb") as capture:
        capture.write(struct.pack("<IHHiIII", 0xa1b2c3d4, 2, 4, 0, 0, 88, 1))
        for time, event, text in trace_of(made):
            if event == "tx_header":
                fields = {name: int(value, 0) for name, _, value in
                          (word.partition("=") for word in text.split()) if name[1:].isdigit()
                          or name == "len"}
                saved = struct.pack("<11Q", *(fields[f"w{word}"] for word in range(11)))
                saved = saved[:fields["len"]]
                capture.write(struct.pack("<4I", int(time), int(time % 1 * 1e6), len(saved),
                                          fields["len"]) + saved)
    text = call("tshark", "-n", "-r", path, "-Y", "tcp.dstport == 5001", "-T", "fields",
                "-etcp.seq_raw", "-etcp.ack_raw", "-etcp.len", "-etcp.flags.syn",
                "-etcp.analysis.retransmission")
    return [line.split("\t") for line in text.splitlines()]


def test_segments_are_those_that_wireshark_reads(made, tmp_path):
    sent, received = views(made, "tx dst=*:5001", "rx dst=*:5001").values()
    ours = [packet["tcp"] for packet in sorted(sent["packets"], key=lambda p: float(p["time"]))]
    assert [(tcp["seq"], tcp["ack"], tcp["len"], "SYN" in tcp["flags"], tcp["retransmission"])
            for tcp in ours] == [
        (int(seq), int(ack), int(length), syn in ("1", "True"), bool(again))
        for seq, ack, length, syn, again in wiresharks_reading(made, tmp_path / "sent.pcap")]
    assert sum(tcp["retransmission"] for tcp in ours) == int(made.facts["retransmitted"]) > 0
    assert [packet["tcp"] for run in received["runs"] for packet in run["packets"]
            if packet["tcp"]] == ours


def test_events_takes_a_port(made):
    sent, listed = views(made, "tx port=5001", "events port=5001").values()
    names = [event["name"] for event in listed["events"]]
    assert names.count("net_dev_queue") == names.count("tx_header") == len(sent["packets"]) > 0
    assert all("5001" in event["headers"][-1] for event in listed["events"] if "headers" in event)
