# SPDX-License-Identifier: GPL-2.0-or-later
"""What i40e, iavf and ice share: the admin queue, the descriptors and the interrupt control."""
import struct
from dataclasses import dataclass

from .nic import Nic, Queue, Work, bits, contiguous

DESCRIPTOR = struct.Struct("<HHHHII16s")
DONE_AND_COMPLETE, HAS_BUFFER = 3, 0x1000
INTENA, SWINT_TRIG, INTENA_MSK = 1, 4, 1 << 31
CONTEXT, DESC_DONE, EOP, RS, TSO = 1, 0xf, 0x10, 0x20, 0x10
DD_AND_EOF = 3
QENA_REQ, QENA_STAT = 1, 4

GET_VERSION, FUNCTION_CAPS, DEVICE_CAPS, MAC_READ = 0x1, 0xa, 0xb, 0x107
GET_SWITCH_CONFIG, GET_LINK_STATUS = 0x200, 0x607
LINK_UP_WITH_MEDIA = 0xc1
GLNVM_ULD, GLNVM_FLA, FLA_LOCKED = 0xb6008, 0xb6108, 0x40
# The valid functions, VSIs, RSS table, receive and transmit queues, and vectors.
CAPABILITIES = ((0x5, 0xf, 0), (0x17, 64, 0), (0x40, 512, 6), (0x41, 16, 0), (0x42, 16, 0),
                (0x43, 8, 0))


@dataclass(frozen=True)
class AdminRegisters:
    low: int
    high: int
    length: int
    head: int
    tail: int


@dataclass
class Command:
    """What a model changes in `params` and `buffer` goes back to the driver."""
    opcode: int
    cookie: int
    params: bytearray
    buffer: bytearray

    def reply(self, layout, *values, at=0):
        struct.pack_into(layout, self.params, at, *values)

    def fill(self, layout, *values, at=0):
        struct.pack_into(layout, self.buffer, at, *values)


def index_at(offset, first, count=16):
    """Which of an array of registers this is, or None."""
    return (offset - first) // 4 if first <= offset < first + 4 * count else None


class Intel(Nic):
    atq = AdminRegisters(0x80000, 0x80100, 0x80200, 0x80300, 0x80400)
    # The first of each array of registers, and the vector that the first control is for.
    tx_tails = rx_tails = controls = first_controlled = None

    def answer(self, command):
        raise NotImplementedError

    def written(self, bar, offset, data):
        value = self.get(offset)
        if offset == self.atq.tail:
            self._run_commands()
        elif (number := index_at(offset, self.tx_tails)) in self.tx:
            self.transmit(self.tx[number], value)
        elif (index := index_at(offset, self.controls)) is not None:
            self.control(index + self.first_controlled, value)

    def control(self, vector, value):
        if value & SWINT_TRIG:
            self.causes.add(vector)
        if not value & INTENA_MSK:
            self.unmasked.discard(vector)
        if value & INTENA or vector in self.unmasked:
            self.unmask(vector)

    def next_admin_entry(self, registers):
        """Its address and the head that follows it, or None if the driver has posted no more."""
        head, size = self.get(registers.head), self.get(registers.length) & 0x3ff
        if not size or head == self.get(registers.tail):
            return None
        return (self.get(registers.high) << 32 | self.get(registers.low)) + 32 * head, \
            (head + 1) % size

    def buffer_of(self, entry):
        high, low = self.unpack("<II", entry + 24)
        return high << 32 | low

    def _run_commands(self):
        while found := self.next_admin_entry(self.atq):
            entry, head = found
            flags, opcode, size, _, cookie, low, params = DESCRIPTOR.unpack(self.read(entry, 32))
            buffer = self.buffer_of(entry) if flags & HAS_BUFFER else 0
            command = Command(opcode, cookie, bytearray(params),
                              bytearray(self.read(buffer, size if buffer else 0)))
            self.answer(command)
            self.write(buffer, command.buffer)
            self.write(entry, DESCRIPTOR.pack(flags | DONE_AND_COMPLETE, opcode, size, 0, cookie,
                                              low, command.params))
            self.put(self.atq.head, head)

    def start_tx(self, number, base, size, **more):
        self.tx[number] = Queue(number, size, ring=contiguous(base, size, 16), **more)

    def start_rx(self, number, base, size, stride=32):
        self.rx[number] = Queue(number, size, ring=contiguous(base, size, stride))

    def fetch(self, queue, at):
        packet, mss = b"", 0
        while True:
            address, word = self.unpack("<QQ", last := queue.ring[at])
            at = (at + 1) % queue.size
            if word & 0xf == CONTEXT:
                mss = word >> 50 if word & TSO else 0
                continue
            packet += self.read(address, word >> 34 & 0x3fff)
            if word & EOP:
                return Work([packet], at, mss, word & RS, last)

    def report(self, queue, work):
        self.memory[work.cookie + 8] |= DESC_DONE
        self.raise_cause(self.vector_of(queue))

    def written_back(self, frame):
        """The first 16 bytes of a receive descriptor."""
        return struct.pack("<QQ", 0, len(frame) << 38 | DD_AND_EOF)

    def deliver(self, queue, frame):
        if queue.head == self.get(self.rx_tails + 4 * queue.number):
            return False
        entry, queue.head = queue.ring[queue.head], (queue.head + 1) % queue.size
        self.write(self.unpack("<Q", entry)[0], frame)
        self.publish(entry, self.written_back(frame), 8, 8)
        self.raise_cause(self.vector_of(queue))
        return True


class PhysicalFunction(Intel):
    pfgen_ctrl = rx_enables = rx_causes = None

    def __init__(self, number):
        super().__init__(number)
        self.put(GLNVM_ULD, 0x7ff)
        self.put(GLNVM_FLA, FLA_LOCKED)

    def rx_context(self, number):
        raise NotImplementedError

    def vector_of(self, queue):
        """The drivers give the two queues of a pair the same one."""
        return self.get(self.rx_causes + 4 * queue.number) & 0xff

    def written(self, bar, offset, data):
        if offset == self.pfgen_ctrl:
            self.reset()
            self.put(offset, 0)
        elif (number := index_at(offset, self.rx_enables)) is not None:
            self.rx.pop(number, None)
            if self.acknowledge(offset):
                context = self.rx_context(number)
                self.start_rx(number, 128 * bits(context, 32, 57), bits(context, 89, 13),
                              16 << bits(context, 116, 1))
        else:
            super().written(bar, offset, data)

    def acknowledge(self, offset):
        """Whether the driver has asked to enable the queue."""
        is_wanted = self.get(offset) & QENA_REQ
        self.put(offset, (QENA_REQ | QENA_STAT) * is_wanted)
        return is_wanted

    def answer(self, command):
        if command.opcode in (FUNCTION_CAPS, DEVICE_CAPS):
            command.reply("<I", len(CAPABILITIES), at=4)
            for index, capability in enumerate(CAPABILITIES):
                command.fill("<H2xII20x", *capability, at=32 * index)
