# SPDX-License-Identifier: GPL-2.0-or-later
"""Numbered packets of known programs, behind a dead transmitter, in a filtered kdump."""
import collections
import functools
import json
import tempfile
import time
from pathlib import Path

import pytest

from rig import dump
from rig.cache import CACHE
from support import crash, tshark

pytestmark = pytest.mark.matrix

MARK = b"PRIVATE"
UDP_HEADERS = 14 + 20 + 8
# Where each sender's packets wait, and how many bytes of headers they have there.
PLACES = {
    "ipv6": ("ring", UDP_HEADERS + 20), "tagged": ("ring", UDP_HEADERS + 4),
    "in-vxlan": ("ring", 2 * UDP_HEADERS + 8), "in-geneve": ("ring", 2 * UDP_HEADERS + 8),
    "for-tap": ("ring", UDP_HEADERS), "unresolved": ("neighbour", UDP_HEADERS - 14),
    **{name: ("qdisc", UDP_HEADERS) for name in
       ("pfifo_fast", "fq_codel", "fq_codel-gso", "fq", "sfq", "netem", "tbf", "htb",
        "htb-direct")},
}
MODULES = ("virtio_ring", "tun", "sch_fq_codel", "sch_fq", "sch_sfq", "sch_netem", "sch_htb")

Run = collections.namedtuple("Run", "made stuck outputs files")


@functools.cache
def run(suite):
    made = dump("stuck-everywhere", kernel=suite)
    folder = tempfile.TemporaryDirectory(dir=CACHE)
    files = {name: Path(folder.name, name) for name in ("x.pcapng", "payload.pcapng", "x.html")}
    commands = {"json": "stuck json", "all": "stuck all", "text": "stuck",
                "inner": "stuck port=1003 json", "diagnose": "diagnose",
                **{name: f"export out={path}{' payload' * ('payload' in name)}"
                   for name, path in files.items()}}
    # bullseye's modules have no BTF.
    loading = [f"mod -s {name} {made.module(name)}" for name in MODULES if suite == "bullseye"]
    outputs = crash.run(made, loading + [f"netdev_times {words}" for words in commands.values()])
    outputs = dict(zip(commands, outputs[len(loading):]))
    return Run(made, crash.parse(outputs["json"])["stuck"], outputs, {**files, "folder": folder})


def sent_by(found, name):
    """The sender's pid, count, size and port, and the packets that are put down to its name."""
    return (*map(int, found.made.facts[f"sender.{name}"].split()),
            [item for item in found.stuck if item["comm"] == name])


@pytest.mark.parametrize("name", PLACES)
def test_each_program_has_exactly_its_packets(suite, name):
    pid, count, size, port, packets = sent_by(run(suite), name)
    where, headers = PLACES[name]
    assert [(item["where"], item["pid"], item["len"], (item["inner_flow"] or item["flow"])["dport"])
            for item in packets] == [(where, pid, size + headers, port)] * count


def test_counts_are_those_of_tc(suite):
    found = run(suite)
    qdiscs = json.loads((found.made.results / "qdiscs").read_text())
    counts = collections.Counter(item["place"] for item in found.stuck if item["where"] == "qdisc")
    root, = (qdisc for qdisc in qdiscs if qdisc.get("root"))
    assert sum(counts.values()) == root["qlen"]
    for qdisc in qdiscs:
        if qdisc["kind"] in ("pfifo_fast", "fq_codel", "fq", "sfq", "netem"):
            assert counts[f"{qdisc['kind']} {qdisc['handle']}"] == qdisc["qlen"] > 0
    assert crash.parse(found.outputs["json"])["stuck_is_complete"]


def test_tcp_ping_and_the_unread_socket(suite):
    found = run(suite)
    owners = collections.defaultdict(set)
    for item in found.stuck:
        if item["flow"]:
            owners[item["where"], item["flow"]["protocol"]].add(item["pid"])
    assert owners["ring", "tcp"] == {int(found.made.facts["tcp_writer"])}
    assert owners["ring", "icmp"] == {int(found.made.facts["ping"])}
    assert owners["socket", "udp"] == {int(found.made.facts["socket_reader"])}


def test_a_filter_reaches_into_a_tunnel(suite):
    found = run(suite)
    assert crash.parse(found.outputs["inner"])["stuck"] == sent_by(found, "in-vxlan")[-1]


def test_ages_are_those_of_the_guests_clock(suite):
    found = run(suite)
    facts = found.made.facts
    ages = [item["age_ns"] / 1e9 for item in sent_by(found, "fq_codel")[-1]]
    least = float(facts["panic_time"]) - float(facts["fq_codel_time"])
    most = float(facts["panic_time"]) - float(facts["fault_time"])
    assert ages == sorted(ages, reverse=True) and least - 0.2 < ages[-1] and ages[0] < most
    assert {item["age_ns"] for item in sent_by(found, "netem")[-1]} == {None}


def test_tshark_agrees(suite):
    found = run(suite)
    packets = tshark.read(found.files["x.pcapng"])
    tshark.assert_same(packets, found.stuck)
    made_at = found.made.vmcore.stat().st_mtime
    assert all(made_at - 3600 < float(packet["frame.time_epoch"][0]) < time.time()
               for packet in packets)


def test_payloads_are_whole_and_in_order(suite):
    found = run(suite)
    packets = tshark.read(found.files["payload.pcapng"])
    assert all(packet["frame.cap_len"] == packet["frame.len"] for packet in packets)
    for name in [*PLACES, "filler"]:
        _, count, size, _, _ = sent_by(found, name)
        payloads = [bytes.fromhex(packet["udp.payload"][-1])
                    for packet, item in zip(packets, found.stuck) if item["comm"] == name]
        if name == "netem":
            payloads.sort()
        assert payloads == [((MARK + b"%06d" % number).ljust(20, b"\0") * (size // 20))
                            .ljust(size, b"\0") for number in range(count)], name


def test_no_payload_leaks(suite):
    found = run(suite)
    texts = [found.files[name].read_bytes() for name in ("x.pcapng", "x.html")]
    for text in texts + [output.encode() for output in found.outputs.values()]:
        assert MARK not in text and MARK.hex().encode() not in text
    assert b"fq_codel-gso" in texts[1] and MARK in found.files["payload.pcapng"].read_bytes()
