# SPDX-License-Identifier: GPL-2.0-or-later
"""Amazon's ENA, without offloads, RSS or descriptors in its own memory."""
import struct

from .nic import QUEUES, Completions, Nic, Queue, Work, contiguous

CONTROLLER_VERSION, CAPS, AQ_BASE, AQ_CAPS, ACQ_BASE, AQ_DB = 0x4, 0x8, 0x10, 0x18, 0x20, 0x2c
AENQ_CAPS, AENQ_BASE, AENQ_HEAD_DB, INTR_MASK, DEV_CTL, DEV_STS = 0x34, 0x38, 0x40, 0x4c, 0x54, 0x58
# The device chooses where these are.
DOORBELLS, UNMASKS = 0x1000, 0x2000
READY, RESET_IN_PROGRESS = 1, 8
CREATE_SQ, DESTROY_SQ, CREATE_CQ, GET_FEATURE = 1, 2, 3, 8
FEATURES = ATTRIBUTES, MAX_QUEUES_NUM, OFFLOADS, MTU, AENQ_CONFIG, HOST_ATTR = 1, 2, 11, 14, 26, 28
LINK_CHANGE, KEEP_ALIVE = 0, 4
META_DESC, FIRST, LAST = 1 << 23, 1 << 26, 1 << 27
ADDRESS = (1 << 48) - 1
DEPTH = 1024


class Ena(Nic):
    # Revision 1 tells the driver to read registers directly, and not by DMA.
    ids, revision, bars = (0x1d0f, 0xec20), 1, {0: 0x4000}

    def reset(self):
        super().reset()
        self.admin = self.events = None
        self.cqs, self.sqs = [], []
        self.put(CONTROLLER_VERSION, 1)
        self.put(CAPS, 48 << 8 | 10 << 1)
        self.put(DEV_STS, READY)

    def written(self, bar, offset, data):
        value = self.get(offset)
        if offset >= UNMASKS:
            if value & 1 << 30:
                self.unmask((offset - UNMASKS) // 4)
        elif offset >= DOORBELLS:
            queue = self.sqs[(offset - DOORBELLS) // 4]
            queue.tail = value
            if queue.is_tx:
                self.transmit(queue, value)
        elif offset == DEV_CTL:
            self.reset()
            self.put(DEV_STS, READY | RESET_IN_PROGRESS * (value & 1))
        elif offset == AQ_DB:
            self._run_commands(value)
        elif offset == AENQ_HEAD_DB and not self.events:
            self.events = Completions(self, self._ring(AENQ_BASE, AENQ_CAPS), 4, 1)
            self._event(LINK_CHANGE, 1)

    def tick(self):
        if self.events:
            self._event(KEEP_ALIVE, self.missed)

    def _ring(self, base, caps):
        return contiguous(self.get(base, "<Q"), self.get(caps, "<H"), 64)

    def _event(self, group, value):
        self.events.post(struct.pack("<H14xQ", group, value))
        self.interrupt(0)

    def _run_commands(self, tail):
        self.admin = self.admin or Completions(self, self._ring(ACQ_BASE, AQ_CAPS), 3, 1)
        while (self.admin.produced - tail) % 2**16:
            command = self.read(self._ring(AQ_BASE, AQ_CAPS)[self.admin.produced], 64)
            self.admin.post(command[:2] + bytes(6) + self._answer(command))
        if not self.get(INTR_MASK):
            self.interrupt(0)

    def _answer(self, command):
        if command[2] == GET_FEATURE:
            features = sum(1 << feature for feature in FEATURES)
            return {ATTRIBUTES: struct.pack("<8xI4xII6s2xI", features, 48, 48, self.mac, 1500),
                    MAX_QUEUES_NUM: struct.pack("<IIII8xIHH", QUEUES, DEPTH, QUEUES, DEPTH, 128, 17,
                                                17),
                    AENQ_CONFIG: struct.pack("<I", 1 << LINK_CHANGE | 1 << KEEP_ALIVE),
                    }.get(command[17], b"")
        if command[2] == CREATE_CQ:
            words, depth, vector, base = struct.unpack_from("<BHIQ", command, 5)
            entries = contiguous(base & ADDRESS, depth, 4 * (words & 0x1f))
            self.cqs.append((Completions(self, entries, 3, 1), vector))
            return struct.pack("<HH8xI", len(self.cqs) - 1, depth, UNMASKS + 4 * vector)
        if command[2] == CREATE_SQ:
            identity, cq_index, depth, base = struct.unpack_from("<B3xHHQ", command, 4)
            cq, vector = self.cqs[cq_index]
            queue = Queue(vector - 1, depth, ring=contiguous(base & ADDRESS, depth, 16), cq=cq,
                          vector=vector, is_tx=identity >> 5 == 1)
            (self.tx if queue.is_tx else self.rx)[queue.number] = queue
            self.sqs.append(queue)
            return struct.pack("<H2xI", len(self.sqs) - 1, DOORBELLS + 4 * (len(self.sqs) - 1))
        if command[2] == DESTROY_SQ:
            queue = self.sqs[struct.unpack_from("<H", command, 4)[0]]
            del (self.tx if queue.is_tx else self.rx)[queue.number]
        return b""

    def fetch(self, queue, at):
        packet, request = b"", None
        while True:
            control, meta, address = self.unpack("<IIQ", queue.ring[at])
            at = (at + 1) % 2**16
            if control & META_DESC:
                continue
            if request is None:
                request = (control >> 16 & 0x3f) << 10 | meta >> 22
            packet += self.read(address & ADDRESS, control & 0xffff)
            if control & LAST:
                return Work([packet], at, cookie=request)

    def report(self, queue, work):
        queue.cq.post(struct.pack("<H", work.cookie))
        self.raise_cause(queue.vector)

    def tx_indexes(self, queue):
        """The driver counts packets, and not descriptors."""
        return {"reported": queue.cq.produced, "tail": queue.sent + len([*self.held(queue)])}

    def deliver(self, queue, frame):
        if queue.head == queue.tail:
            return False
        request, address = self.unpack("<4xH2xQ", queue.ring[queue.head])
        queue.head = (queue.head + 1) % 2**16
        self.write(address & ADDRESS, frame)
        queue.cq.post(struct.pack("<IHH", FIRST | LAST, len(frame), request))
        self.raise_cause(queue.vector)
        return True
