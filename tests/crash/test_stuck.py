# SPDX-License-Identifier: GPL-2.0-or-later
"""`stuck` and the capture on the hang sample, against the kernel's trace text, tc and tshark."""
import collections
import re

import pytest

from support import crash, tshark

UDP_HEADERS = 14 + 20 + 8


@pytest.fixture(scope="module")
def hang():
    return crash.sample("tx-hang")


@pytest.fixture(scope="module")
def sent(hang):
    """The pid and skb of each packet that was queued after the transmitter stopped."""
    found = re.findall(r"sender-(\d+) .* net_dev_queue: dev=eth0 skbaddr=(?:0x)?(\w+)",
                       hang.trace.read_text())
    return [(int(pid), f"0x{skb}") for pid, skb in found[-int(hang.facts["stuck"]):]]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("captures")


@pytest.fixture(scope="module")
def shown(hang, sent, folder):
    pid, skb = sent[10]
    commands = {
        "text": "stuck", "json": "stuck json", "all": "stuck all", "tx": "tx json",
        "one": f"stuck skb={skb}", "other port": "stuck port=10 json",
        "filters": f"stuck eth0 queue=0 pid={pid} src=10.0.0.0/24 dst=10.0.0.2 port=9 json",
        "headers": f"export out={folder}/headers.pcapng",
        "payload": f"export {folder}/payload.pcapng payload port=9",
        "nothing": f"export {folder}/nothing.pcapng dev=peer0",
        "window": f"export {folder}/x.pcapng last=1s", "html": f"export {folder}/x.html payload",
    }
    return dict(zip(commands, crash.run(hang, [f"netdev_times {c}" for c in commands.values()])))


def test_the_packets_are_those_that_the_kernel_traced(hang, sent, shown):
    document = crash.parse(shown["json"])
    stuck = document["stuck"]
    assert document["stuck_is_complete"] and document["warnings"] == []
    assert [(item["pid"], item["skbaddr"]) for item in stuck] == sent
    assert collections.Counter(item["where"] for item in stuck) == {
        "ring": int(hang.facts["in_driver"]), "qdisc": int(hang.facts["backlog"])}
    assert {(item["comm"], item["len"], item["flow"]["dst"], item["flow"]["dport"])
            for item in stuck} == {("sender", UDP_HEADERS + 200, "10.0.0.2", 9)}


def test_the_text_has_the_first_packet_in_full(sent, shown):
    pid, skb = sent[0]
    assert f"first packet in eth0 ring tx-0\n  skb {skb}, {pid}:sender" in shown["text"]
    assert "ethernet 52:54:00:00:00:01 > 52:54:00:00:00:02, type 0x0800" in shown["text"]
    assert "checksum PARTIAL, from byte 34, offset 6" in shown["text"]
    assert all(skb in shown["all"] for _, skb in sent)


def test_filters(sent, shown):
    assert len(crash.parse(shown["filters"])["stuck"]) == len(sent)
    assert crash.parse(shown["other port"])["stuck"] == []
    assert shown["one"].startswith("1 packet ") and f"skb {sent[10][1]}" in shown["one"]
    assert shown["window"] == "netdev_times: last= does not apply to a .pcapng file\n"
    assert shown["html"] == "netdev_times: payload applies only to a .pcapng or .dat file\n"


def test_tx_names_the_first_packet(sent, shown):
    group = crash.parse(shown["tx"])["unfinished"][0]["in_driver"]
    assert (group["first_pid"], group["first_comm"]) == (sent[0][0], "sender")
    assert group["first"]["flow"] == crash.parse(shown["json"])["stuck"][0]["flow"]


@pytest.mark.parametrize("name, captured", [("headers", UDP_HEADERS),
                                            ("payload", UDP_HEADERS + 200)])
def test_tshark_reads_the_capture(shown, folder, name, captured):
    packets = tshark.read(folder / f"{name}.pcapng")
    tshark.assert_same(packets, crash.parse(shown["json"])["stuck"])
    assert {int(packet["frame.cap_len"][0]) for packet in packets} == {captured}


def test_each_packet_has_the_time_at_which_the_kernel_queued_it(hang, sent, shown, folder):
    queued = re.findall(r"sender-.* ([\d.]+): net_dev_queue:", hang.trace.read_text())[-len(sent):]
    times = [float(packet["frame.time_epoch"][0])
             for packet in tshark.read(folder / "headers.pcapng")]
    assert [time - times[0] for time in times] == pytest.approx(
        [float(time) - float(queued[0]) for time in queued], abs=1e-5)
    # The first is as old as the driver's own stamp says, so the others' ages follow from it.
    ages = [item["age_ns"] / 1e9 for item in crash.parse(shown["json"])["stuck"]]
    assert [ages[0] - age for age in ages] == pytest.approx(
        [time - times[0] for time in times], abs=0.05)


def test_a_capture_of_nothing_is_still_one(shown, folder):
    assert "0 waiting packets" in shown["nothing"]
    assert tshark.read(folder / "nothing.pcapng") == []
