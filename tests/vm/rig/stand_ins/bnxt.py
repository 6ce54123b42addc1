# SPDX-License-Identifier: GPL-2.0-or-later
"""Broadcom's NetXtreme: a BCM57414, whose chip the driver calls P4, and a BCM57508, or P5."""
import itertools
import struct

from .nic import PAGE, Completions, Nic, Pages, Queue, Work, contiguous

TRIGGER, RESPONSE_SIZE, NO_RING, NOT_SUPPORTED = 0x100, 256, 0xffff, 0xffff
VER_GET, FUNC_QCAPS, FUNC_QCFG, FUNC_CFG, PORT_PHY_QCFG = 0x0, 0x15, 0x16, 0x17, 0x27
PORT_PHY_QCAPS, QUEUE_QPORTCFG, RING_ALLOC, RING_FREE = 0x2a, 0x30, 0x50, 0x51
RING_GRP_ALLOC, FUNC_RESOURCE_QCAPS = 0x60, 0x190
# These also make a VNIC, an RSS context, a filter and a context for statistics.
ALLOCATING = (RING_ALLOC, RING_GRP_ALLOC, 0x40, 0x70, 0x90, 0xb0)
# The limits of coalescing, which the driver would divide by, and the backing store.
REFUSED = (0x54, 0x192)
# For each resource: its bit in FUNC_CFG's enables, its place there, and its place in FUNC_QCFG.
RESERVED = ((0x4, 32, 24), (0x8, 34, 26), (0x10, 36, 28), (0x20, 38, 30), (0x80, 42, 34),
            (0x100, 44, 70), (0x80000, 46, 64), (0x200000, 18, 72))
CMPL, TX, RX, RX_AGG, NQ = 0, 1, 2, 4, 5
TX_L2, RX_L2, RX_AGG_CMP, HWRM_DONE, CQ_NOTIFICATION = 0, 17, 18, 0x20, 0x30
NO_CMPL, LSO, SPEED_25GB, LIMIT = 0x80, 0x20, 0x100, 16


class Bnxt(Nic):
    """Hardware GRO is on, so most of a frame belongs in the aggregation ring."""
    ids, bars = (0x14e4, 0x16d7), {0: 0x10000, 2: 0x100000, 4: 0x2000}
    can_push = True

    def reset(self):
        super().reset()
        self.numbers = itertools.count(1)
        self.rings, self.by_logical_id, self.reserved = {}, {}, bytearray(RESPONSE_SIZE - 1)

    def written(self, bar, offset, data):
        if bar == 2:
            self.ring_doorbell(offset, data)
        elif bar == 0 and offset == TRIGGER:
            self._run_request(self.regions[0][:TRIGGER])

    def ring_doorbell(self, offset, data):
        # A push goes on to write the packet, which is in memory too.
        if offset % 0x80:
            return
        value = int.from_bytes(data[:4], "little")
        kind = {0: TX, 1: RX, 2: CMPL, 4: TX}[value >> 28]
        if ring := self.by_logical_id.get((kind, offset // 0x80)):
            self.advance(ring, value & 0xffffff, is_armed=not value & 1 << 27)

    def advance(self, ring, index, is_armed):
        if isinstance(ring, Completions):
            ring.armed = False
            if is_armed:
                ring.arm(index)
        elif ring.kind == TX:
            self.transmit(ring, index % ring.size)
        else:
            ring.tail = index % ring.size

    def _run_request(self, request):
        kind, ring, sequence, address = struct.unpack_from("<HHH2xQ", request)
        response = bytearray(self._answer(kind, request).ljust(RESPONSE_SIZE - 1, b"\0") + b"\1")
        struct.pack_into("<4H", response, 0, NOT_SUPPORTED * (kind in REFUSED), kind, sequence,
                         RESPONSE_SIZE)
        self.publish(address, response, 6, 2)
        if ring != NO_RING:
            self.rings[ring].post(struct.pack("<HH", HWRM_DONE, sequence))

    def _answer(self, kind, request):
        if kind in ALLOCATING:
            number = next(self.numbers)
            if kind == RING_ALLOC:
                self._allocate(request, number)
            elif kind == RING_GRP_ALLOC:
                cq, rx, aggregation = map(self.rings.get, struct.unpack_from("<3H", request, 16))
                self.start_rx(rx, cq, aggregation)
            return struct.pack("<8xI", number)
        if kind == RING_FREE:
            ring = self.rings.pop(struct.unpack_from("<H", request, 18)[0])
            for table in (self.tx, self.rx, self.by_logical_id):
                for key in [key for key, other in table.items() if other is ring]:
                    del table[key]
        elif kind == FUNC_CFG:
            enables, = struct.unpack_from("<I", request, 24)
            for bit, source, target in RESERVED:
                if enables & bit:
                    self.reserved[target:target + 2] = request[source:source + 2]
        return {
            VER_GET: struct.pack("<8x3BxB99xH4xHHH4x4HH", 1, 10, 2, 218, self.ids[1], 128, PAGE,
                                 5000, 1, 10, 2, 0, 218),
            FUNC_QCAPS: struct.pack("<8xHHI6s6H4xH32xI", 1, 0, self.can_push, self.mac,
                                    *[LIMIT] * 8),
            FUNC_RESOURCE_QCAPS: struct.pack("<10xH2x16H", 8, *[1, LIMIT] * 8),
            FUNC_QCFG: bytes(self.reserved),
            QUEUE_QPORTCFG: struct.pack("8xB", 1),
            PORT_PHY_QCAPS: struct.pack("<9xBHH", 1, SPEED_25GB, SPEED_25GB),
            PORT_PHY_QCFG: struct.pack("<8xBxHBxHH36xB", 2, 250, 1, SPEED_25GB, 250, 1),
        }.get(kind, b"")

    def _allocate(self, request, number):
        kind, table, depth, size, logical_id, cq, nq, handle = struct.unpack_from(
            "<20xB3xQ5xB2xIHH6xH24xQ", request)
        entries = contiguous(table, size, 16) if not depth else Pages(
            [page & -PAGE for page in self.unpack(f"<{size * 16 // PAGE}Q", table)], size, 16)
        if kind in (CMPL, NQ):
            ring = Completions(self, entries, 8, 1, lambda: self.interrupt(logical_id))
            ring.vector = logical_id
            if kind == CMPL:
                self.attach(ring, nq, handle)
        else:
            ring = Queue(logical_id, size, ring=entries, kind=kind)
        if kind == TX:
            ring.cq, ring.vector = self.rings[cq], self.rings[cq].vector
            self.tx[logical_id] = ring
        self.rings[number] = self.by_logical_id[kind, logical_id] = ring

    def attach(self, cq, nq, handle):
        """Here a completion ring interrupts by itself."""

    def start_rx(self, queue, cq, aggregation):
        queue.cq, queue.vector, queue.aggregation = cq, cq.vector, aggregation
        self.rx[queue.number] = queue

    def fetch(self, queue, at):
        flags, opaque = self.unpack("<II", queue.ring[at])
        more_flags, mss = self.unpack("<II", queue.ring[at + 1])
        count = flags >> 8 & 0x1f or 32
        buffers = (self.unpack("<2xH4xQ", queue.ring[at + nth]) for nth in range(count) if nth != 1)
        return Work([b"".join(self.read(address, size) for size, address in buffers)],
                    (at + count) % queue.size, mss & 0x7fff if more_flags & LSO else 0,
                    not flags & NO_CMPL, opaque)

    def report(self, queue, work):
        queue.cq.post(struct.pack("<II", TX_L2, work.cookie))

    def _fill(self, queue, data):
        size, opaque, address = self.unpack("<2xHIQ", queue.ring[queue.head])
        queue.head = (queue.head + 1) % queue.size
        self.write(address, data[:size])
        return min(size, len(data)), opaque

    def deliver(self, queue, frame):
        if any(ring and ring.head == ring.tail for ring in (queue, queue.aggregation)):
            return False
        size, opaque = self._fill(queue, frame)
        rest = [struct.pack("<HHI", RX_AGG_CMP, *self._fill(queue.aggregation, frame[size:]))] \
            if size < len(frame) else []
        queue.cq.post(struct.pack("<HHII", RX_L2, size, opaque, len(rest) << 1), b"", *rest)
        return True


class BnxtP5(Bnxt):
    """Each ring has a completion ring of its own, and a notification queue is above those."""
    ids = (0x14e4, 0x1750)
    can_push = False

    def ring_doorbell(self, offset, data):
        value, = struct.unpack("<Q", data)
        if ring := self.rings.get(value >> 32 & 0xfffff):
            # CQ_ARMALL and NQ_ARM
            self.advance(ring, value & 0xffffff, is_armed=value >> 60 in (0x6, 0xb))

    def attach(self, cq, nq, handle):
        above = self.rings[nq]
        cq.notify = lambda: above.post(struct.pack("<H2xI4xI", CQ_NOTIFICATION, handle % 2**32,
                                                   handle >> 32))
        # The driver allocates a receive ring just before its completion ring.
        last = self.rings[max(self.rings)]
        if isinstance(last, Queue) and last.kind == RX:
            self.start_rx(last, cq, None)
