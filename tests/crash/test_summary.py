# SPDX-License-Identifier: GPL-2.0-or-later
"""`summary`, `sockets` and `counters` on the samples, against crash's own commands and the
traffic that the scenario sent; and with their tables damaged."""
import datetime
import functools
import re

import pytest

from support import crash
from support.patch import PAGE, Patched, physical

VIEWS = ("summary", "sockets", "counters")
WILD = (0xdead000000000100).to_bytes(8, "little")
OWN_COMMANDS = ("sys", "net", "net -a", "foreach net -s", "p/x tcp_hashinfo.ehash",
                "p/x &tcp_hashinfo.ehash_mask", "p/x &arp_tbl.nht",
                "p/x &init_net.mib.udp_statistics", "p/d &((struct sock_common *)0)->skc_node")


@functools.cache
def shown():
    words = [*VIEWS, *(f"{view} json" for view in VIEWS), "sockets all",
             "sockets port=9 netns=host", "sockets dst=10.0.0.0/8 json", "sockets dst=192.0.2.1",
             "counters eth0 json"]
    outputs = crash.run(crash.sample("healthy"),
                        [*(f"netdev_times {text}" for text in words), *OWN_COMMANDS])
    return dict(zip([*words, *OWN_COMMANDS], outputs))


def document(words):
    return crash.parse(shown()[f"{words} json"])[words.split()[0]]


def printed(command):
    return int(shown()[command].split()[-1], 0)


def test_host_and_date_are_those_of_sys():
    summary = document("summary")
    system = dict(re.findall(r"(?m)^ *([A-Z]+): (.*)", shown()["sys"]))
    assert [summary[key] for key in ("host", "kernel", "arch", "panic")] == \
        [system["NODENAME"], system["RELEASE"], system["MACHINE"].split()[0],
         system["PANIC"].strip('"')]
    # crash prints the date in the local time zone.
    words = system["DATE"].split()
    date = datetime.datetime.strptime(" ".join(words[1:4] + words[-1:]), "%b %d %H:%M:%S %Y")
    assert datetime.datetime.fromisoformat(summary["date"]).timestamp() == \
        pytest.approx(date.timestamp(), abs=1)
    assert summary["uptime_ns"] / 1e9 == \
        pytest.approx(float(crash.sample("healthy").facts["panic_time"]), abs=1)
    assert summary["verdict"] == "clear" and len(shown()["summary"].splitlines()) <= 60


def test_addresses_and_neighbours_are_those_of_net():
    summary = document("summary")
    devices = {device["name"]: device for device in summary["devices"]}
    address, = re.findall(r"(?m)^\w+ +eth0 +([\d.]+)", shown()["net"])
    assert devices["eth0"]["addresses"][0] == f"{address}/24"
    assert (devices["eth0"]["mac"], devices["eth0"]["mtu"]) == ("52:54:00:00:00:01", 1500)
    theirs = re.findall(r"(?m)^(\w+) +([\d.]+) +\w+ +\S+ +(\w+) +(\w+)", shown()["net -a"])
    assert len(theirs) >= 2 and sorted(theirs) == sorted(
        (item["address"][2:], item["ip"], item["dev"], item["state"])
        for item in summary["neighbours"] if ":" not in item["ip"])


def test_what_the_debug_info_lacks_is_unknown():
    """The sample's vmlinux has no types for the routing trie or for IPv6 addresses."""
    summary = document("summary")
    eth0, = (device for device in summary["devices"] if device["name"] == "eth0")
    assert summary["default_routes"] is None and not eth0["addresses_complete"]
    assert re.search(r"(?m)^routes +unknown: ", shown()["summary"])


def test_open_sockets_are_those_of_net():
    theirs = re.findall(r'PID: (\d+) .*COMMAND: "(.*)"\nFD .*\n *\d+ +\w+ +(\w+) INET6:DGRAM',
                        shown()["foreach net -s"])
    assert len(theirs) == 2 and sorted(theirs) == sorted(
        (str(socket["pid"]), socket["comm"], socket["address"][2:])
        for socket in document("sockets") if socket["protocol"] == "udp")


def test_sockets_are_folded_unless_asked_for():
    def rows(words):
        return len(re.findall(r"(?m)^(?:tcp|udp) ", shown()[words]))

    assert [rows(words) for words in ("sockets", "sockets all", "sockets port=9 netns=host",
                                      "sockets dst=192.0.2.1")] == [0, 4, 1, 0]
    # The scenario closed one connection in each direction.
    assert [(socket["state"], socket["dport"], socket["pid"])
            for socket in document("sockets dst=10.0.0.0/8")] == [("TIME-WAIT", 5001, None)] * 2


def test_counters_have_the_scenarios_traffic():
    facts = crash.sample("healthy").facts
    (host,), (eth0,) = (document("counters eth0")[key] for key in ("namespaces", "devices"))
    assert [host["counters"][name] for name in (
        "UdpOutDatagrams", "UdpInDatagrams", "Udp6OutDatagrams", "TcpActiveOpens",
        "TcpPassiveOpens")] == [int(facts["datagrams_each_way"])] * 2 + [10, 1, 1]
    assert min(eth0["rx_bytes"], eth0["tx_bytes"]) > int(facts["tcp_bytes_each_way"])


@functools.cache
def places():
    sock = next(int(socket["address"], 16) for socket in document("sockets")
                if socket["comm"] == "sink")
    virtual = {"sock": sock, "ehash": printed("p/x tcp_hashinfo.ehash"),
               "node": sock + printed("p/d &((struct sock_common *)0)->skc_node"),
               "mask": printed("p/x &tcp_hashinfo.ehash_mask"), "nht": printed("p/x &arp_tbl.nht"),
               "mib": printed("p/x &init_net.mib.udp_statistics")}
    return virtual, dict(zip(virtual, physical(crash.sample("healthy"), virtual.values())))


def damaged(damage, path):
    dump = Patched(crash.sample("healthy"))
    damage(dump, places()[1])
    text, *documents = crash.run(dump.save(path / "vmcore"), [
        "netdev_times summary", *(f"netdev_times {view} json" for view in VIEWS)], timeout=60)
    assert len(text.splitlines()) <= 60
    return dict(zip(VIEWS, map(crash.parse, documents)))


SOCKET_DAMAGE = {
    "socket zeroed": lambda dump, at: dump.write(at["sock"], bytes(1024)),
    "socket excluded": lambda dump, at: dump.exclude(at["sock"]),
    "chain loops": lambda dump, at: dump.write(at["node"],
                                               places()[0]["node"].to_bytes(8, "little")),
    "chain is wild": lambda dump, at: dump.write(at["node"], WILD),
    "buckets zeroed": lambda dump, at: dump.write(at["ehash"], bytes(PAGE)),
    "absurd table size": lambda dump, at: dump.write(at["mask"], b"\xff" * 4),
}


@pytest.mark.parametrize("damage", SOCKET_DAMAGE)
def test_damaged_sockets_are_named_and_never_clear(damage, tmp_path):
    documents = damaged(SOCKET_DAMAGE[damage], tmp_path)
    assert documents["summary"]["summary"]["verdict"] == "unknown"
    assert re.search(r"socket.* is damaged", " ".join(documents["sockets"]["warnings"]))
    addresses = [socket["address"] for socket in documents["sockets"]["sockets"]]
    assert addresses and len(addresses) == len(set(addresses))


def test_lost_tables_are_unknown_and_not_zero(tmp_path):
    documents = damaged(lambda dump, at: [dump.write(at[name], WILD) for name in ("nht", "mib")],
                        tmp_path)
    assert re.search(r"arp_tbl .* is damaged", " ".join(documents["summary"]["warnings"]))
    host, = (item["counters"] for item in documents["counters"]["counters"]["namespaces"]
             if item["host"])
    assert (host["UdpInDatagrams"], host["TcpActiveOpens"]) == (None, 1)
