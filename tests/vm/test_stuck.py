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

MARK = b"PRIVATE"
UDP_HEADERS = 14 + 20 + 8
# Where each sender's packets wait, and how many bytes of headers they have there.
PLACES = {
    "ipv6": ("ring", UDP_HEADERS + 20), "tagged": ("ring", UDP_HEADERS + 4),
    "in-vxlan": ("ring", 2 * UDP_HEADERS + 8), "in-geneve": ("ring", 2 * UDP_HEADERS + 8),
    "for-tap": ("ring", UDP_HEADERS), "unresolved": ("neighbour", UDP_HEADERS - 14),
    **{name: ("qdisc", UDP_HEADERS) for name in
       ("pfifo_fast", "fq_codel", "segments", "fq", "sfq", "netem", "tbf", "htb",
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
    loading = [f"mod -s {path.stem} {path}" for path in made.vmlinux.parent.rglob("debug/**/*.ko")
               if suite == "bullseye" and path.stem in MODULES]
    outputs = crash.run(made, loading + [f"netdev_times {words}" for words in commands.values()])
    outputs = dict(zip(commands, outputs[len(loading):]))
    return Run(made, crash.parse(outputs["json"])["stuck"], outputs, {**files, "folder": folder})


def sent_by(found, name):
    """The sender's pid, count, size and port, and the packets that are put down to its name."""
    return (*map(int, found.made.facts[f"sender.{name}"].split()),
            [item for item in found.stuck if item["comm"] == name])


@pytest.mark.parametrize("name", PLACES)
@pytest.mark.matrix
def test_each_program_has_exactly_its_packets(suite, name):
    pid, count, size, port, packets = sent_by(run(suite), name)
    where, headers = PLACES[name]
    assert [(item["where"], item["pid"], item["len"], (item["inner_flow"] or item["flow"])["dport"])
            for item in packets] == [(where, pid, size + headers, port)] * count


@pytest.mark.matrix
def test_counts_are_those_of_tc(suite):
    found = run(suite)
    qdiscs = json.loads((found.made.results / "qdiscs").read_text())
    counts = collections.Counter(item["place"] for item in found.stuck
                                 if (item["where"], item["dev"]) == ("qdisc", "eth0"))
    root, = (qdisc for qdisc in qdiscs if qdisc.get("root"))
    assert sum(counts.values()) == root["qlen"]
    for qdisc in qdiscs:
        if qdisc["kind"] in ("pfifo_fast", "fq_codel", "fq", "sfq", "netem"):
            assert counts[f"{qdisc['kind']} {qdisc['handle']}"] == qdisc["qlen"] > 0
    assert crash.parse(found.outputs["json"])["stuck_is_complete"]


@pytest.mark.matrix
def test_tcp_ping_and_the_unread_socket(suite):
    found = run(suite)
    owners = collections.defaultdict(set)
    for item in found.stuck:
        if item["flow"]:
            owners[item["where"], item["flow"]["protocol"]].add(item["pid"])
    assert owners["ring", "tcp"] == {int(found.made.facts["tcp_writer"])}
    assert owners["ring", "icmp"] == {int(found.made.facts["ping"])}
    assert owners["socket", "udp"] == {int(found.made.facts["socket_reader"])}


@pytest.mark.matrix
def test_a_filter_reaches_into_a_tunnel(suite):
    found = run(suite)
    assert crash.parse(found.outputs["inner"])["stuck"] == sent_by(found, "in-vxlan")[-1]


@pytest.mark.matrix
def test_ages_are_those_of_the_guests_clock(suite):
    found = run(suite)
    facts = found.made.facts
    ages = [item["age_ns"] / 1e9 for item in sent_by(found, "fq_codel")[-1]]
    least = float(facts["panic_time"]) - float(facts["fq_codel_time"])
    most = float(facts["panic_time"]) - float(facts["fault_time"])
    assert ages == sorted(ages, reverse=True) and least - 0.2 < ages[-1] and ages[0] < most
    assert {item["age_ns"] for item in sent_by(found, "netem")[-1]} == {None}


@pytest.mark.matrix
def test_tshark_agrees(suite):
    found = run(suite)
    packets = tshark.read(found.files["x.pcapng"])
    tshark.assert_same(packets, found.stuck)
    made_at = found.made.vmcore.stat().st_mtime
    assert all(made_at - 3600 < float(packet["frame.time_epoch"][0]) < time.time()
               for packet in packets)


@pytest.mark.matrix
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


@pytest.mark.matrix
def test_the_capture_says_what_was_left_to_the_device(suite):
    found = run(suite)
    comments = [packet["frame.comment"][0] for packet in tshark.read(found.files["x.pcapng"])]
    assert sum(comment.endswith("checksum PARTIAL; gso_size 1000") for comment in comments) == 2


@pytest.mark.matrix
def test_no_payload_leaks(suite):
    found = run(suite)
    texts = [found.files[name].read_bytes() for name in ("x.pcapng", "x.html")]
    for text in texts + [output.encode() for output in found.outputs.values()]:
        assert MARK not in text and MARK.hex().encode() not in text
    assert b"htb-direct" in texts[1] and MARK in found.files["payload.pcapng"].read_bytes()


@pytest.fixture(scope="module")
def unowned():
    made = dump("stuck-unowned")
    return made.facts, *crash.documents(made, "stuck", "rings dev=eth0", "diagnose dev=eth0")


def test_an_skb_with_no_socket_is_owned_by_its_port(unowned):
    facts, stuck, rings, _ = unowned
    in_ring = [item for item in stuck["stuck"] if item["dev"] == "eth0"]
    assert {item["owner_by"] for item in in_ring} == {"port"}
    assert [item["pid"] for item in in_ring if item["flow"]["dport"] == 9] == [
        int(facts["udp_sender"])] * 5
    assert (in_ring[0]["flow"]["protocol"], in_ring[0]["pid"]) == ("tcp", int(facts["tcp_writer"]))
    assert [ring["outstanding"] for ring in rings["rings"] if ring["direction"] == "tx"] == [
        len(in_ring)]


def test_a_veths_ring_has_what_its_napi_did_not_take(unowned):
    assert [(item["where"], item["flow"]["dst"]) for item in unowned[1]["stuck"]
            if item["dev"] == "veth1"] == [("ring", "10.0.1.2")] * 7


def test_tcps_stamp_dates_a_ring_that_never_fills(unowned):
    facts, _, _, diagnosis = unowned
    finding, = (item for item in diagnosis["findings"] if item["class"] == "tx-not-completing")
    assert float(facts["fault_time"]) < float(finding["since"]) < float(facts["panic_time"]) - 2
    assert f"sent by {facts['tcp_writer']}:tcp-writer" in json.dumps(finding["evidence"])
