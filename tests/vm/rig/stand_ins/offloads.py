# SPDX-License-Identifier: GPL-2.0-or-later
"""Checksums and TSO, for IPv4."""
import struct

IP, TCP, UDP = 14, 6, 17
FIN_AND_PSH = 0x09


def ones_sum(data):
    return int.from_bytes(data + b"\0" * (len(data) % 2), "big") % 0xffff or 0xffff


def _transport(frame):
    """Where the TCP or UDP header of a whole datagram starts, or None."""
    if frame[12:14] != b"\x08\x00" or frame[IP + 9] not in (TCP, UDP) or \
            int.from_bytes(frame[IP + 6:IP + 8], "big") & 0x3fff:
        return None
    return IP + 4 * (frame[IP] & 0xf)


def port_of(frame):
    """The destination port, or 0."""
    start = _transport(frame)
    return int.from_bytes(frame[start + 2:start + 4], "big") if start else 0


def _with_checksums(frame, start):
    protocol = frame[IP + 9]
    end = IP + int.from_bytes(frame[IP + 2:IP + 4], "big")
    pseudo = frame[IP + 12:IP + 20] + struct.pack(">HH", protocol, end - start)
    for at, before, first, last in ((IP + 10, b"", IP, start),
                                    (start + (16 if protocol == TCP else 6), pseudo, start, end)):
        frame[at:at + 2] = b"\0\0"
        struct.pack_into(">H", frame, at, 0xffff - ones_sum(before + frame[first:last]))
    return bytes(frame)


def on_the_wire(packet, mss):
    """The frames that a packet becomes."""
    if not (start := _transport(packet)):
        return [packet]
    if not mss:
        return [_with_checksums(bytearray(packet), start)]
    payload, frames = start + 4 * (packet[start + 12] >> 4), []
    identity, = struct.unpack_from(">H", packet, IP + 4)
    sequence, = struct.unpack_from(">I", packet, start + 4)
    for at in range(payload, len(packet), mss):
        frame = bytearray(packet[:payload] + packet[at:at + mss])
        struct.pack_into(">HH", frame, IP + 2, len(frame) - IP, (identity + len(frames)) % 2**16)
        struct.pack_into(">I", frame, start + 4, (sequence + at - payload) % 2**32)
        if at + mss < len(packet):
            frame[start + 13] &= ~FIN_AND_PSH
        frames.append(_with_checksums(frame, start))
    return frames
