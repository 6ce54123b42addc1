# SPDX-License-Identifier: GPL-2.0-or-later
"""Checksums and TSO, for IPv4 and IPv6, behind a VLAN tag too."""
import struct
from collections import namedtuple

TCP, UDP = 6, 17
FIN_AND_PSH = 0x09
IPV4, IPV6, VLAN = b"\x08\x00", b"\x86\xdd", b"\x81\x00"

# Where the IP header and the TCP or UDP header start.
Headers = namedtuple("Headers", "is_ipv4 protocol ip transport")


def ones_sum(data):
    return int.from_bytes(data + b"\0" * (len(data) % 2), "big") % 0xffff or 0xffff


def ip_offset(frame):
    return 18 if frame[12:14] == VLAN else 14


def _headers(frame):
    """Those of a whole TCP or UDP datagram, or None."""
    ip = ip_offset(frame)
    kind = frame[ip - 2:ip]
    if kind == IPV6 and frame[ip + 6] in (TCP, UDP):
        return Headers(False, frame[ip + 6], ip, ip + 40)
    if kind == IPV4 and frame[ip + 9] in (TCP, UDP) and \
            not int.from_bytes(frame[ip + 6:ip + 8], "big") & 0x3fff:
        return Headers(True, frame[ip + 9], ip, ip + 4 * (frame[ip] & 0xf))
    return None


def port_of(frame):
    """The destination port, or 0."""
    at = _headers(frame)
    return int.from_bytes(frame[at.transport + 2:at.transport + 4], "big") if at else 0


def _set_checksum(frame, place, before, first, last):
    frame[place:place + 2] = b"\0\0"
    struct.pack_into(">H", frame, place, 0xffff - ones_sum(before + frame[first:last]) or 0xffff)


def _with_checksums(frame, at):
    if at.is_ipv4:
        end = at.ip + int.from_bytes(frame[at.ip + 2:at.ip + 4], "big")
        addresses = frame[at.ip + 12:at.ip + 20]
        _set_checksum(frame, at.ip + 10, b"", at.ip, at.transport)
    else:
        end = at.transport + int.from_bytes(frame[at.ip + 4:at.ip + 6], "big")
        addresses = frame[at.ip + 8:at.transport]
    _set_checksum(frame, at.transport + (16 if at.protocol == TCP else 6),
                  addresses + struct.pack(">HH", at.protocol, end - at.transport), at.transport,
                  end)
    return bytes(frame)


def on_the_wire(packet, mss):
    """The frames that a packet becomes."""
    if not (at := _headers(packet)):
        return [packet]
    if not mss:
        return [_with_checksums(bytearray(packet), at)]
    payload, frames = at.transport + 4 * (packet[at.transport + 12] >> 4), []
    identity, = struct.unpack_from(">H", packet, at.ip + 4)
    sequence, = struct.unpack_from(">I", packet, at.transport + 4)
    for start in range(payload, len(packet), mss):
        frame = bytearray(packet[:payload] + packet[start:start + mss])
        if at.is_ipv4:
            struct.pack_into(">HH", frame, at.ip + 2, len(frame) - at.ip,
                             (identity + len(frames)) % 2**16)
        else:
            struct.pack_into(">H", frame, at.ip + 4, len(frame) - at.transport)
        struct.pack_into(">I", frame, at.transport + 4, (sequence + start - payload) % 2**32)
        if start + mss < len(packet):
            frame[at.transport + 13] &= ~FIN_AND_PSH
        frames.append(_with_checksums(frame, at))
    return frames
