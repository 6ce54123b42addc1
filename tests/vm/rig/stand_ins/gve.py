# SPDX-License-Identifier: GPL-2.0-or-later
"""Google's gVNIC, with queues in the GQI format and raw addresses. Everything is big-endian."""
import struct

from .nic import PAGE, QUEUES, Nic, Queue, Work, contiguous

DEVICE_STATUS, MAX_TX_QUEUES, MAX_RX_QUEUES, ADMINQ_PFN, ADMINQ_DOORBELL, ADMINQ_EVENTS = \
    0, 8, 12, 16, 20, 24
DESCRIBE_DEVICE, CONFIGURE_RESOURCES = 1, 2
CREATE_TX, CREATE_RX, DESTROY_TX, DESTROY_RX = 5, 6, 7, 8
LINK_UP, PASSED, GQI_RDA, IRQ_MASK = 4, 1, 2, 1 << 30
TSO, SEGMENT, METADATA = 1, 2, 3
# The device chooses the doorbells. Those of the vectors come first.
TX_DOORBELLS, RX_DOORBELLS = 16, 32
DEPTH, RX_PAD = 512, 2


class Gve(Nic):
    ids, revision, bars = (0x1ae0, 0x42), 0, {0: PAGE, 2: PAGE}

    def reset(self):
        super().reset()
        self.counters = 0
        for register, value in ((DEVICE_STATUS, LINK_UP), (MAX_TX_QUEUES, QUEUES),
                                (MAX_RX_QUEUES, QUEUES), (ADMINQ_EVENTS, 0)):
            self.put(register, value, ">I")

    def written(self, bar, offset, data):
        value, index = int.from_bytes(data, "big"), offset // 4
        if bar == 0:
            if offset == ADMINQ_PFN:
                self.reset()
            elif offset == ADMINQ_DOORBELL:
                self._run_commands(value)
        elif index - RX_DOORBELLS in self.rx:
            self.rx[index - RX_DOORBELLS].tail = value
        elif index - TX_DOORBELLS in self.tx:
            self.transmit(self.tx[index - TX_DOORBELLS], value)
        elif value & IRQ_MASK:
            self.unmasked.discard(index)
        else:
            self.unmask(index)

    def _run_commands(self, tail):
        ring = contiguous(PAGE * self.get(ADMINQ_PFN, ">I"), PAGE // 64, 64)
        for at in range(self.get(ADMINQ_EVENTS, ">I"), tail):
            self._run(self.unpack(">I", ring[at])[0], ring[at] + 8)
            self.write(ring[at] + 4, struct.pack(">I", PASSED))
        self.put(ADMINQ_EVENTS, tail, ">I")

    def _run(self, opcode, command):
        if opcode == DESCRIBE_DEVICE:
            self.write(self.unpack(">Q", command)[0], struct.pack(
                ">Q2x7H6sHH6xHH8x", 1 << 16, DEPTH, DEPTH, QUEUES, 1500, 2 * QUEUES, DEPTH, DEPTH,
                self.mac, 1, 52, GQI_RDA, 4))
        elif opcode == CONFIGURE_RESOURCES:
            self.counters, doorbells, count, stride = self.unpack(">QQ4xII", command)
            for vector in range(count):
                self.write(doorbells + stride * vector, struct.pack(">I", vector))
        elif opcode == CREATE_TX:
            number, resources, base, vector = self.unpack(">I4xQQ4xI", command)
            self.tx[number] = Queue(number, DEPTH, ring=contiguous(base, DEPTH, 16), vector=vector)
            self.write(resources, struct.pack(">II", TX_DOORBELLS + number, number))
            self._count(self.tx[number])
        elif opcode == CREATE_RX:
            number, vector, resources, base, buffers = self.unpack(">I8xIQQQ", command)
            self.rx[number] = Queue(number, DEPTH, ring=contiguous(base, DEPTH, 64), vector=vector,
                                    buffers=contiguous(buffers, DEPTH, 8))
            self.write(resources, struct.pack(">II", RX_DOORBELLS + number, QUEUES + number))
        elif opcode in (DESTROY_TX, DESTROY_RX):
            (self.tx if opcode == DESTROY_TX else self.rx).pop(self.unpack(">I", command)[0], None)

    def fetch(self, queue, at):
        first, count = self.unpack("B2xB", queue.ring[at])
        packet, mss = b"", 0
        for index in range(at, at + count):
            kind, value, size, address = self.unpack(">B3xHHQ", queue.ring[index])
            if kind >> 4 == SEGMENT and first >> 4 == TSO:
                mss = value
            if kind >> 4 != METADATA:
                packet += self.read(address, size)
        return Work([packet], at + count, mss)

    def _count(self, queue):
        self.write(self.counters + 4 * queue.number, struct.pack(">I", queue.head))

    def report(self, queue, work):
        self._count(queue)
        self.raise_cause(queue.vector)

    def deliver(self, queue, frame):
        if queue.head == queue.tail:
            return False
        self.write(self.unpack(">Q", queue.buffers[queue.head])[0] + RX_PAD, frame)
        self.publish(queue.ring[queue.head],
                     struct.pack(">60xHH", RX_PAD + len(frame), queue.head % 7 + 1), 63)
        queue.head += 1
        self.raise_cause(queue.vector)
        return True
