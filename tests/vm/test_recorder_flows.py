# SPDX-License-Identifier: GPL-2.0-or-later
"""Address probes and filters, against packets that we built and sent."""
import collections
import functools
import re
import struct
import tempfile
from pathlib import Path

import pytest

from recorder import flows
from recorder.guests import RECORDER, output, record, skb_offsets, trace_of, views
from support import crash

FILTERS = [
    "src=192.0.2.1", "dst=192.0.2.1", "src=192.0.2.0/24", "dst=192.0.2.0/24", "src=192.0.2.4/30",
    "dst=198.51.100.7", "src=198.51.100.8/31", "dst=198.51.100.17", "src=0.0.0.0/0",
    "src=10.0.0.1", "dst=10.7.0.0/16", "src=2001:db8:a::a", "dst=2001:db8:a::/48",
    "src=2001:db8:b::c/126", "dst=::/0", "dst=fd00::1", "src=fd00::/8", "port=9",
    f"port={flows.DECOY_PORT}", *(f"port={1000 + number}" for number in range(len(flows.RAW))),
    "port=2000", "src=192.0.2.0/24 port=2003", "src=192.0.2.1 dst=198.51.100.2"]

# e1000 takes a VLAN tag off in hardware; virtio leaves it in the frame.
nics = pytest.mark.parametrize("nic", ["e1000", "virtio"])


@functools.cache
def sent(suite, nic, script=None):
    with tempfile.TemporaryDirectory() as folder:
        send, recorder = Path(folder, "send"), Path(folder, "recorder")
        send.write_text(flows.script())
        recorder.write_text(script or RECORDER.read_text())
        return record("flows", suite, recorder, {"/send": send}, nic=nic,
                      offsets="" if script else skb_offsets(suite))


def packets_in(document):
    if document["view"] == "tx":
        return document["packets"]
    return [packet for run in document["runs"] for packet in run["packets"]]


def known_packets(direction, document):
    """(flow sent, packet shown) for eth0, without the link's own small control packets."""
    pairs = [(flows.by_length(direction, packet["len"]), packet) for packet in packets_in(document)
             if packet["dev"] == "eth0"]
    return [(flow, packet) for flow, packet in pairs if flow]


def hides_headers(made, direction):
    """5.10's virtio_net leaves a long packet's headers outside the linear part."""
    return (made.kernel, made.facts["driver"], direction) == ("bullseye", "virtio_net", "rx")


def assert_flows_are_shown(made):
    shown = views(made, "tx", "rx")
    for direction, expected in flows.FLOWS.items():
        pairs = known_packets(direction, shown[direction])
        assert collections.Counter(flow.name for flow, _ in pairs) == {
            flow.name: flows.COPIES for flow in expected}
        for flow, packet in pairs:
            read = packet["flow"] or {}
            sport = read.get("sport") if flow.sport is flows.ANY else flow.sport
            for key, value in zip(("src", "dst", "sport", "dport"),
                                  (flow.src, flow.dst, sport, flow.dport)):
                assert read.get(key) == value or (
                    read.get(key) is None and hides_headers(made, direction)), (direction, flow)


@nics
@pytest.mark.matrix
def test_probes_save_the_bytes_that_were_sent(suite, nic):
    seen = collections.Counter()
    trace = trace_of(sent(suite, nic))
    traced = "".join(text + "\n" for _, event, text in trace
                     if event in ("net_dev_queue", "netif_receive_skb"))
    for direction, text in [(event[:2], text) for _, event, text in trace if "_header" in event]:
        fields = {key: int(value, 0) for key, value in re.findall(r" (\w+)=(\w+)", text)}
        flow = flows.by_length(direction, fields["len"])
        if not (flow and flow.frame and "{skbaddr:x} len={len}\n".format(**fields) in traced):
            continue
        saved = struct.pack("<11Q", *(fields[f"w{word}"] for word in range(11)))
        linear = min(len(saved), fields["len"] - fields["data_len"])
        # A kprobe also sees the peer's packets, which have the same lengths.
        seen[direction, flow.name] += saved[:linear] == flow.frame[-fields["len"]:][:linear]
    assert +seen == {(direction, flow.name): flows.COPIES
                     for direction, expected in flows.FLOWS.items()
                     for flow in expected if flow.frame}


@nics
@pytest.mark.matrix
def test_packets_show_their_flow(suite, nic):
    assert_flows_are_shown(sent(suite, nic))


@nics
@pytest.mark.matrix
def test_each_filter_selects_exactly_its_packets(suite, nic):
    shown = views(sent(suite, nic),
                  *(f"{direction} {options}" for direction in flows.FLOWS for options in FILTERS))
    for command, document in shown.items():
        direction, *options = command.split()
        selected = collections.Counter(flow.name for flow, _ in known_packets(direction, document))
        expected = {flow.name: flows.COPIES for flow in flows.FLOWS[direction]
                    if all(map(flow.matches, options))}
        if hides_headers(sent(suite, nic), direction) and selected != expected:
            assert selected.items() < expected.items(), command
            assert any("not known" in text for text in document["warnings"]), command
        else:
            assert selected == expected, command


@pytest.mark.matrix
def test_script_from_arm_records_addresses(suite):
    script, = crash.run(sent(suite, "e1000"), ["netdev_times arm dev=eth0 addresses"])
    assert script.isascii() and script.endswith(RECORDER.read_text().split("\n", 1)[1])
    made = sent(suite, "e1000", script)
    status, text = output(made, "other-release")
    assert status != 0 and "0.0.0-other" in text
    assert (made.results / "instances").read_text() == ""
    assert [output(made, name)[0] for name in ("status", "stop", "freeze")] == [0, 0, 0]
    assert_flows_are_shown(made)
