# SPDX-License-Identifier: GPL-2.0-or-later
"""What Wireshark makes of a capture."""
from rig.cache import call

FIELDS = ("frame.interface_name", "frame.len", "frame.cap_len", "frame.time_epoch",
          "frame.comment", "frame.protocols", "ip.src", "ip.dst", "ipv6.src", "ipv6.dst",
          "udp.srcport", "udp.dstport", "tcp.srcport", "tcp.dstport", "udp.payload",
          "_ws.malformed")


def read(path):
    """A dict for each packet, with a list for each field: a tunnel has two of some."""
    text = call("tshark", "-n", "-r", path, "-T", "fields", "-E", "aggregator=|",
                *(f"-e{field}" for field in FIELDS))
    return [{field: value.split("|") if value else []
             for field, value in zip(FIELDS, line.split("\t"))} for line in text.splitlines()]


def flows(packet):
    """The outer flow and any inner one, as `stuck json` has them."""
    ip = "ip" if packet["ip.src"] else "ipv6"
    layers = [name for name in packet["frame.protocols"][0].split(":")
              if name in ("udp", "tcp", "icmp", "icmpv6")]
    ports = {name: zip(packet[f"{name}.srcport"], packet[f"{name}.dstport"])
             for name in ("udp", "tcp")}
    found = []
    for source, destination, protocol in zip(packet[f"{ip}.src"], packet[f"{ip}.dst"], layers):
        sport, dport = map(int, next(ports[protocol])) if protocol in ports else (None, None)
        found.append({"src": source, "dst": destination, "protocol": protocol, "sport": sport,
                      "dport": dport})
    return found


def assert_same(captured, listed):
    """The capture has the packets of `stuck json`, in their order."""
    assert len(captured) == len(listed)
    for packet, item in zip(captured, listed):
        assert not packet["_ws.malformed"], packet
        assert packet["frame.interface_name"] == [item["dev"]]
        assert flows(packet) == [flow for flow in (item["flow"], item["inner_flow"]) if flow]
        # The skb of a received packet no longer counts the headers that the stack has read.
        if item["where"] not in ("backlog", "socket"):
            assert packet["frame.len"] == [str(item["len"])]
        comment, = packet["frame.comment"]
        assert f"skb {item['skbaddr']}" in comment and item["where"] in comment
        assert (f"{item['pid']}:{item['comm']}" if item["pid"] else "process unknown") in comment
