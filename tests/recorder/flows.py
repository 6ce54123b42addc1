# SPDX-License-Identifier: GPL-2.0-or-later
"""Packets with known flows. Each kind has a frame size of its own, which names it in a trace."""
import struct
from dataclasses import dataclass
from ipaddress import ip_address, ip_network

COPIES = 3
SIZE_STEP = 40
TCP, UDP, ICMP = 6, 17, 1
IPV4, IPV6, VLAN, QINQ = 0x0800, 0x86DD, 0x8100, 0x88A8
# The scenario has this VLAN, so the NICs do not filter it out.
VLAN_ID = 7
HERE_MAC, PEER_MAC = "525400000001", "525400000002"
# Whoever takes filler or options for a transport header finds port 7777 there.
DECOY_PORT = 7777
DECOY = struct.pack("!H", DECOY_PORT)
ANY = object()


@dataclass(frozen=True)
class Flow:
    name: str
    size: int
    src: str | None = None
    dst: str | None = None
    sport: object = None
    dport: int | None = None
    frame: bytes = b""
    command: str = ""

    def matches(self, option):
        key, value = option.split("=")
        if key == "port":
            return int(value) in (self.sport, self.dport)
        address = getattr(self, key)
        return address is not None and ip_address(address) in ip_network(value)


def _ipv4(src, dst, protocol, size, options=b"", fragment=0):
    header = struct.pack("!BBHHHBBH", 0x45 + len(options) // 4, 0, size, 1, fragment, 64, protocol,
                         0) + ip_address(src).packed + ip_address(dst).packed + options
    checksum = -sum(struct.unpack(f"!{len(header) // 2}H", header)) % 0xFFFF
    return header[:10] + struct.pack("!H", checksum) + header[12:]


def _ipv6(src, dst, protocol, size, extensions=()):
    kinds = [kind for kind, _ in extensions] + [protocol]
    return (struct.pack("!IHBB", 6 << 28, size - 40, kinds[0], 64)
            + ip_address(src).packed + ip_address(dst).packed
            + b"".join(bytes([after]) + rest for after, (_, rest) in zip(kinds[1:], extensions)))


def _fragment6(offset):
    return 44, struct.pack("!BHI", 0, offset | 1, 1)


def _options6(kind, size):
    return kind, bytes([size // 8 - 1, 1, size - 4]) + bytes(size - 4)


# name, IP version, whether the ports can be read, and what is unusual
RAW = [
    ("udp4", 4, True, {}),
    ("tcp4", 4, True, {"protocol": TCP}),
    ("icmp4", 4, False, {"protocol": ICMP}),
    ("options4", 4, True, {"options": b"\x1e\x04" + DECOY}),
    ("longest-options4", 4, True, {"options": b"\x1e\x28" + DECOY * 19}),
    ("first-fragment4", 4, True, {"fragment": 0x2000}),
    ("later-fragment4", 4, False, {"fragment": 0x0100}),
    ("vlan4", 4, True, {"tags": [VLAN]}),
    ("qinq4", 4, True, {"tags": [QINQ, VLAN]}),
    ("udp6", 6, True, {}),
    ("tcp6", 6, True, {"protocol": TCP}),
    ("vlan6", 6, True, {"tags": [VLAN]}),
    ("options6", 6, True, {"extensions": [_options6(0, 8), _options6(60, 8)]}),
    ("ports-out-of-reach6", 6, False, {"extensions": [_options6(60, 96)]}),
    ("first-fragment6", 6, True, {"extensions": [_fragment6(0)]}),
    ("later-fragment6", 6, False, {"extensions": [_fragment6(1024)]}),
    # These carry a perfect IPv4 header under another ethertype.
    ("not-ip", 4, False, {"ethertype": 0x88B5}),
    ("not-ip-in-vlan", 4, False, {"ethertype": 0x88B5, "tags": [VLAN]}),
]


def _raw(number, outgoing, name, version, has_ports, protocol=UDP, tags=(), ethertype=None,
         **unusual):
    size = _size(number)
    ends = [(f"192.0.2.{number + 1}", 1000 + number), (f"198.51.100.{number + 1}", 2000 + number)]
    if version == 6:
        ends = [(f"2001:db8:{side}::{number + 1:x}", port) for side, (_, port) in zip("ab", ends)]
    (src, sport), (dst, dport) = ends if outgoing else ends[::-1]
    frame = bytes.fromhex(PEER_MAC + HERE_MAC if outgoing else HERE_MAC + PEER_MAC)
    frame += b"".join(struct.pack("!HH", tag, VLAN_ID) for tag in tags)
    frame += struct.pack("!H", ethertype or (IPV4 if version == 4 else IPV6))
    frame += (_ipv4 if version == 4 else _ipv6)(src, dst, protocol, size - len(frame), **unusual)
    frame += struct.pack("!HH", sport, dport) if has_ports else b""
    frame = (frame + DECOY * size)[:size]
    command = f"raw dev={'eth0' if outgoing else 'peer0'} hex={frame.hex()}"
    return Flow(name, size, *((None, None) if ethertype else (src, dst)),
                *((sport, dport) if has_ports else (None, None)), frame, command)


def _socket(number, outgoing, name, here, peer):
    src, dst = (here, peer) if outgoing else (peer, here)
    payload = _size(number) - (62 if ":" in here else 42)
    return Flow(name, _size(number), src, dst, ANY, 9,
                command=f"udp-send to={dst} port=9 size={payload}")


def _size(number):
    return 300 + number * SIZE_STEP


def _flows(outgoing):
    sockets = [("socket4", "10.0.0.1", "10.0.0.2"), ("socket6", "fd00::1", "fd00::2"),
               ("socket-on-vlan", "10.7.0.1", "10.7.0.2")]
    return ([_raw(number, outgoing, *row[:3], **row[3]) for number, row in enumerate(RAW)]
            + [_socket(number, outgoing, *row) for number, row in enumerate(sockets, len(RAW))])


FLOWS = {"tx": _flows(True), "rx": _flows(False)}


def by_length(direction, length):
    """The flow of a traced skb, whose link-level headers may be gone; None for background noise."""
    return next((flow for flow in FLOWS[direction]
                 if flow.size - SIZE_STEP < length <= flow.size), None)


def script():
    """What the guest runs to send them all."""
    return "".join(f"{prefix}traffic {flow.command} count={COPIES} gap=3000\n"
                   for direction, prefix in (("tx", ""), ("rx", "in_peer "))
                   for flow in FLOWS[direction])
