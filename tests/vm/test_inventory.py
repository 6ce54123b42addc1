# SPDX-License-Identifier: GPL-2.0-or-later
"""`summary`, `sockets`, `counters` and `state` against ss, nstat, ip and date in the guest."""
import datetime
import functools
import json
import re

import pytest

from rig import dump
from support import crash

pytestmark = pytest.mark.matrix

NAMESPACES = ("host", "peer", "lossy", "far")
# Nothing retransmits in these, so their counters stand still until the dump.
QUIET = ("host", "peer")
# LACP goes on over these.
CHATTY = ("l0", "l1", "bond1", "lacp")
VIEWS = ("summary", "sockets", "counters", "state")
FILTERS = ("port=6004", "dst=10.6.0.0/16", "src=fd00::1", "dst=10.0.0.2 port=5006", "netns=host",
           "dev=eth0 netns=host")
IP_COUNTERS = {
    "rx_bytes": "rx.bytes", "rx_packets": "rx.packets", "rx_errors": "rx.errors",
    "rx_dropped": "rx.dropped", "multicast": "rx.multicast", "rx_over_errors": "rx.over_errors",
    "rx_missed_errors": "rx.missed_errors", "tx_bytes": "tx.bytes", "tx_packets": "tx.packets",
    "tx_errors": "tx.errors", "tx_dropped": "tx.dropped", "collisions": "tx.collisions",
    "tx_carrier_errors": "tx.carrier_errors"}
OFFLOADS = {"rx": "rx-checksumming", "tx": "tx-checksumming", "sg": "scatter-gather",
            "tso": "tcp-segmentation-offload", "gso": "generic-segmentation-offload",
            "gro": "generic-receive-offload", "lro": "large-receive-offload",
            "rxvlan": "rx-vlan-offload", "txvlan": "tx-vlan-offload", "ntuple": "ntuple-filters",
            "rxhash": "receive-hashing"}


class Guest:
    def __init__(self, suite):
        self.made = dump("inventory", kernel=suite)
        self.facts = self.made.facts
        words = [*VIEWS, *(f"{view} json" for view in VIEWS),
                 *(f"sockets {words} json" for words in FILTERS),
                 f"sockets pid={self.facts['client.pid']} json"]
        self.shown = dict(zip(words, crash.run(self.made, [f"netdev_times {w}" for w in words])))
        self.summary = self.document("summary")["summary"]
        # Linux 5.10 has no BTF for its modules.
        self.has_module_types = suite != "bullseye"

    def document(self, words):
        return crash.parse(self.shown[f"{words} json"])

    def saved(self, name):
        return (self.made.results / name).read_text()

    def ip(self, namespace, what):
        return json.loads(self.saved(f"{namespace}.{what}"))

    def within(self, namespace, items):
        return [item for item in items if item["netns"] == int(self.facts[f"{namespace}.inode"])]

    def devices(self, namespace):
        return {device["name"]: device
                for device in self.within(namespace, self.document("state")["devices"])}

    def ago(self, fact):
        return float(self.summary["dump_time"]) - float(self.facts[fact])


guest_of = functools.cache(Guest)


@pytest.fixture
def guest(suite):
    return guest_of(suite)


def endpoint(text):
    address, port = text.rsplit(":", 1)
    return address.strip("[]").replace("*", "::"), int(port.replace("*", "0"))


def ss_rows(guest, namespace):
    rows = {}
    for line in guest.saved(f"{namespace}.ss").splitlines():
        protocol, state, recv_q, send_q, local, peer, *rest = line.split()
        rows[protocol, *endpoint(local), *endpoint(peer)] = \
            (state, int(recv_q), int(send_q), " ".join(rest))
    return rows


def key_of(socket):
    return tuple(socket[key] for key in ("protocol", "src", "sport", "dst", "dport"))


def our_rows(guest, namespace):
    return {key_of(socket): socket
            for socket in guest.within(namespace, guest.document("sockets")["sockets"])}


def number_in(text, name):
    found = re.search(rf"\b{name}(\d+)", text)
    return int(found[1]) if found else 0


def test_nothing_is_taken_for_damage(guest):
    assert [guest.document(view)["warnings"] for view in VIEWS] == [[]] * len(VIEWS)


def test_host_and_date(guest):
    summary = guest.summary
    assert (summary["host"], summary["kernel"], summary["arch"]) == \
        ("web-07", guest.facts["release"], "x86_64")
    assert "sysrq triggered crash" in summary["panic"]
    date = datetime.datetime.fromisoformat(summary["date"])
    assert date.utcoffset() == datetime.timedelta(0)
    assert date.timestamp() == pytest.approx(int(guest.facts["date"]) + guest.ago("date.at"), abs=3)
    assert summary["uptime_ns"] / 1e9 == pytest.approx(float(guest.facts["panic_time"]), abs=3)
    assert len(guest.shown["summary"].splitlines()) <= 60


@pytest.mark.parametrize("namespace", NAMESPACES)
def test_sockets_are_those_of_ss(guest, namespace):
    ours, theirs = our_rows(guest, namespace), ss_rows(guest, namespace)
    # TIME_WAIT and requests may expire in the moment before the dump.
    assert set(ours) <= set(theirs)
    assert {theirs[key][0] for key in set(theirs) - set(ours)} <= {"TIME-WAIT", "SYN-RECV"}
    for key, socket in ours.items():
        state, recv_q, send_q, rest = theirs[key]
        assert (socket["state"], socket["recv_q"]) == (state, recv_q), key
        assert socket["send_q"] >= send_q if socket["comm"] == "replica" else \
            socket["send_q"] == send_q, key
        assert {(holder["comm"], str(holder["pid"]), str(holder["fd"]))
                for holder in socket["holders"]} == \
            set(re.findall(r'\("([^"]+)",pid=(\d+),fd=(\d+)\)', rest)), key


@pytest.mark.parametrize("namespace", QUIET)
def test_details_are_those_of_ss(guest, namespace):
    theirs = ss_rows(guest, namespace)
    connected = 0
    for key, socket in our_rows(guest, namespace).items():
        rest, tcp = theirs[key][3], socket["tcp"]
        if socket["kind"] in ("time-wait", "request"):
            continue
        memory = {name: number_in(rest, rf"(?<=[(,]){name}") for name in "r rb tb f w d".split()}
        assert [socket[name] for name in ("rmem", "rcvbuf", "sndbuf", "drops", "memory")] == \
            [*(memory[name] for name in ("r", "rb", "tb", "d")),
             memory["r"] + memory["f"] + memory["w"]], key
        if socket["state"] == "LISTEN" or not tcp:
            continue
        connected += 1
        for name in ("mss", "pmtu", "cwnd", "bytes_acked", "bytes_received", "segs_in", "segs_out",
                     "unacked", "notsent", "snd_wnd"):
            assert tcp[name] == number_in(rest, f"{name}:"), (key, name)
        assert tcp["congestion_control"] in rest.split()
        assert tcp["rto_ns"] // 10**6 == number_in(rest, "rto:")
        assert tcp["rtt_ns"] / 1e6 == pytest.approx(float(re.search(r"\brtt:([\d.]+)", rest)[1]),
                                                    rel=1e-4)
        delays = [tcp[f"{name}_ns"] / 1e6 - number_in(rest, f"{name}:")
                  for name in ("lastsnd", "lastrcv", "lastack")]
        assert 0 < min(delays) and max(delays) - min(delays) < 1, key
    assert connected >= 36


def test_troubled_sockets_come_first_and_the_rest_is_folded(guest):
    sockets = guest.document("sockets")["sockets"]
    troubled = [socket for socket in sockets if socket["trouble"]]
    assert sockets[:len(troubled)] == troubled
    assert {(socket["comm"], socket["trouble"]) for socket in troubled} >= {
        ("replica", "retransmitting"), ("httpd", "accept-queue-full"), ("stopped", "receive-full"),
        (None, "zero-window")}
    assert not {"client", "sink", "idle"} & {socket["comm"] for socket in troubled}
    text = guest.shown["sockets"]
    assert len(re.findall(r"(?m)^(?:tcp|udp) ", text)) == len(troubled)
    assert re.search(r"(?m)^ +30 tcp ESTAB +client$", text)


def test_how_long_sockets_have_waited(guest):
    sockets = guest.within("lossy", guest.document("sockets")["sockets"])
    theirs = ss_rows(guest, "lossy")
    silent = [socket for socket in sockets if socket["comm"] == "replica"]
    assert len(silent) == 3
    for socket in silent:
        assert 0 <= socket["backoff"] - number_in(theirs[key_of(socket)][3], "backoff:") <= 1
        assert socket["retransmits"] == socket["backoff"] >= 3
        for name in ("retransmitting_ns", "lastack_ns"):
            assert socket["tcp"][name] / 1e9 == pytest.approx(guest.ago("silent.since"), abs=4)
    listener, = (socket for socket in sockets if socket["comm"] == "httpd")
    assert listener["tcp"]["oldest_unaccepted_ns"] / 1e9 == \
        pytest.approx(guest.ago("unaccepted.since"), abs=4)


def test_sockets_without_a_process(guest):
    kinds = {(socket["kind"], min(socket["sport"], socket["dport"] or 65536))
             for socket in guest.document("sockets")["sockets"]}
    assert kinds >= {("kernel", 4789), ("orphan", 6003), ("unaccepted", 80), ("request", 81)}


def test_filters(guest):
    def found(words):
        return guest.document(f"sockets {words}")["sockets"]

    assert len(found("port=6004")) == 30 + 30 + 1
    assert [socket["comm"] for socket in found("dst=10.6.0.0/16")] == ["replica"] * 3
    assert {socket["sport"] for socket in found("src=fd00::1")} >= {5006}
    assert [socket["dst"] for socket in found("dst=10.0.0.2 port=5006")] == ["::ffff:10.0.0.2"]
    assert {key_of(socket) for socket in found("netns=host")} == set(our_rows(guest, "host"))
    assert found("dev=eth0 netns=host") == found("netns=host")
    assert [(socket["comm"], socket["dev"], socket["gateway"])
            for socket in found(f"pid={guest.facts['client.pid']}")] == \
        [("client", "eth0", None)] * 30


@pytest.mark.parametrize("namespace", QUIET)
def test_counters_are_those_of_nstat(guest, namespace):
    ours, = guest.within(namespace, guest.document("counters")["counters"]["namespaces"])
    rows = re.findall(r"(?m)^((?:Ip|Tcp|Udp(?!Lite))\w+) +(\d+)", guest.saved(f"{namespace}.nstat"))
    theirs = {name: int(count) for name, count in rows}
    assert len(theirs) > 200 and ours["counters"] == theirs


@pytest.mark.parametrize("namespace", QUIET)
def test_counters_are_those_of_ip(guest, namespace):
    ours = {device["dev"]: device for device in
            guest.within(namespace, guest.document("counters")["counters"]["devices"])}
    for link in guest.ip(namespace, "links"):
        device = ours[link["ifname"]]
        for name, path in IP_COUNTERS.items():
            way, key = path.split(".")
            theirs = link["stats64"][way][key]
            if device[name] is None:
                assert not guest.has_module_types and "mod -s" in device["problem"], device
            else:
                assert device[name] >= theirs if link["ifname"] in CHATTY else \
                    device[name] == theirs, (link["ifname"], name)


@pytest.mark.parametrize("namespace", NAMESPACES)
def test_links_are_those_of_ip(guest, namespace):
    ours = guest.devices(namespace)
    for link in guest.ip(namespace, "links"):
        device = ours[link["ifname"]]
        assert [device[key] for key in ("mac", "mtu", "operstate", "carrier_changes")] == \
            [link["address"], link["mtu"], link["operstate"],
             link["stats64"]["tx"]["carrier_changes"]], link["ifname"]
        if link.get("linkinfo", {}).get("info_kind") == "vlan":
            assert device["vlan_id"] == link["linkinfo"]["info_data"]["id"]
    for link in guest.ip(namespace, "addresses"):
        assert sorted(ours[link["ifname"]]["addresses"]) == \
            sorted(f"{item['local']}/{item['prefixlen']}" for item in link["addr_info"])


def test_offloads_are_those_of_ethtool(guest):
    assert set(guest.devices("host")["eth0"]["offloads"]) == \
        {name for name, long in OFFLOADS.items() if f"\n{long}: on" in guest.saved("features")}


def test_bonds_are_as_ip_has_them(guest):
    ours = guest.devices("host")
    links = {link["ifname"]: link.get("linkinfo") for link in guest.ip("host", "links")}
    if not guest.has_module_types:
        assert "mod -s bonding" in ours["bond0"]["bond"]["problem"]
        assert [(port["dev"], port["link_up"]) for port in ours["bond0"]["bond"]["ports"]] == \
            [("a0", None), ("a1", None)]
        return
    for name in ("bond0", "bond1"):
        bond, theirs = ours[name]["bond"], links[name]["info_data"]
        lacp = theirs.get("ad_info", {})
        assert [bond[key] for key in ("mode", "active_port", "min_links")] == \
            [theirs["mode"], theirs.get("active_slave"), theirs["min_links"]]
        assert [bond[key] for key in ("aggregator", "aggregator_ports", "partner")] == \
            [lacp.get(key) for key in ("aggregator", "num_ports", "partner_mac")]
        assert len(bond["ports"]) == 2
        for port in bond["ports"]:
            slave = links[port["dev"]]["info_slave_data"]
            assert (port["link_up"], port["active"], port["link_failures"]) == \
                (slave["mii_status"] == "UP", slave["state"] == "ACTIVE",
                 slave["link_failure_count"])
            assert [port[key] for key in ("aggregator", "actor_state", "partner_state")] == \
                [slave.get(f"ad_{key}") for key in
                 ("aggregator_id", "actor_oper_port_state", "partner_oper_port_state")]
    team = ours["team0"]["bond"]
    assert (team["mode"], team["active_port"]) == \
        ("activebackup", json.loads(guest.saved("team"))["runner"]["active_port"])
    assert re.search(r"(?m)^ +br0 +bridge, up, 10.4.0.1/24, 10.4.0.9/24\n"
                     r" +bond0 +bond active-backup, up\n"
                     r" +a0 +veth, NO CARRIER, not active\n +a1 +veth, up, active\n"
                     r" +br0.42 +vlan 42 on br0, up, 10.42.0.1/24\n", guest.shown["summary"])


@pytest.mark.parametrize("namespace", NAMESPACES)
def test_default_routes_are_those_of_ip(guest, namespace):
    theirs = [(version, hop["gateway"], hop["dev"], int(route.get("table", 254)),
               route.get("metric", 0))
              for version in (4, 6) for route in guest.ip(namespace, f"routes{version}")
              if route["dst"] == "default" for hop in route.get("nexthops", [route])]
    assert sorted(tuple(route[key] for key in ("ip_version", "gateway", "dev", "table", "metric"))
                  for route in guest.within(namespace, guest.summary["default_routes"])) == \
        sorted(theirs)
    assert namespace != "host" or len(theirs) == 6


def test_neighbours_are_those_of_ip(guest):
    ours = {(item["ip"], item["dev"]): item
            for item in guest.within("host", guest.summary["neighbours"])}
    theirs = {(item["dst"], item["dev"]): item["state"][0]
              for item in guest.ip("host", "neighbours")}
    assert set(ours) == set(theirs)
    for key, state in theirs.items():
        assert ours[key]["state"] in ((state, "STALE") if state == "REACHABLE" else (state,)), key
    assert {ip for (ip, _), item in ours.items() if item["gateway"]} == \
        {"10.0.0.2", "10.4.0.2", "10.42.0.2", "10.0.0.77", "fd00::2", "fd00::77"}
    assert ours["10.0.0.78", "eth0"]["state"] == "FAILED"


def test_limits_are_the_kernels(guest):
    sysctl = {name: [int(word) for word in value.split()]
              for name, value in re.findall(r"(?m)^(\S+) = (.*)", guest.saved("sysctl"))}
    host = int(guest.facts["host.inode"])
    limits = {(limit["sysctl"], limit["unit"]): limit for limit in guest.summary["limits"]
              if limit["netns"] in (None, host)}
    by_name = {name: limit for (name, _), limit in limits.items()}
    count, = sysctl.pop("net.netfilter.nf_conntrack_count")
    assert {name: by_name[name]["limit"] for name in sysctl} == \
        {name: values[-1] for name, values in sysctl.items()}
    # Entries expire, and none is added.
    assert count - 15 <= by_name["net.netfilter.nf_conntrack_max"]["used"] <= count
    orphans, tcp, udp = map(int, re.search(r"orphan (\d+).* mem (\d+)\nUDP:.* mem (\d+)",
                                           guest.saved("sockstat")).groups())
    assert by_name["net.ipv4.tcp_max_orphans"]["used"] == orphans >= 2
    assert by_name["net.ipv4.udp_mem"]["used"] == udp
    assert by_name["net.ipv4.tcp_mem"]["used"] == pytest.approx(tcp, abs=8)
    assert by_name["net.ipv4.tcp_mem"]["comm"] == "hoarder"
    ports = {unit: (limit["used"], limit["limit"], limit["comm"])
             for (name, unit), limit in limits.items() if "port_range" in name}
    assert ports == {"ports towards 10.0.0.2:6004": (31, 90, "client"),
                     "bound TCP ports": (1, 90, "idle"), "UDP ports": (4, 90, "resolver")}


def test_who_should_read_a_tap_and_an_nfqueue(guest):
    taps, queues = guest.devices("host")["vnet0"]["tap_queues"], guest.summary["nfqueues"]
    if not guest.has_module_types:
        assert (taps, queues) == (None, None)
        assert "mod -s tun" in guest.shown["state"]
        assert "mod -s nfnetlink_queue" in guest.shown["summary"]
        return
    (tap,), (queue,) = taps, queues
    assert [holder["pid"] for holder in tap["holders"]] == [int(guest.facts["tap.pid"])]
    assert len(tap["vhost_workers"]) == 1
    number, portid, queued, _, _, *drops, _, _ = map(int, guest.saved("nfqueue").split())
    assert [queue[key] for key in ("queue", "portid", "queued", "limit")] == \
        [number, portid, queued, 5]
    assert [queue["dropped"], queue["user_dropped"]] == drops
    assert [holder["pid"] for holder in queue["holders"]] == [int(guest.facts["nfqueue.pid"])]
