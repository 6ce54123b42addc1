# SPDX-License-Identifier: GPL-2.0-or-later
"""What all stand-ins share: queues, interrupts, faults, and the truth about them."""
import types
from dataclasses import dataclass

from . import offloads
from .vfio_user import Function

QUEUES = 2
PAGE = 4096
FAULTS = ("none", "tx-dead", "irq-withheld", "rx-dead", "completion-lost")


class Queue(types.SimpleNamespace):
    """The driver has posted up to `tail`. The device is at `head`, and told it `reported`.

    `number` is that of the stack's queue, or None. Each model adds the members that it needs.
    """

    def __init__(self, number, size, **more):
        super().__init__(number=number, size=size, tail=0, head=0, reported=0, sent=0,
                         unannounced=[], **more)


@dataclass
class Work:
    """What the descriptors before `end` ask for."""
    packets: list
    end: int
    mss: int = 0
    wants_report: bool = True
    cookie: object = None


class Pages:
    """A ring whose entries are spread over pages."""

    def __init__(self, pages, size, stride, page_size=PAGE):
        self.pages, self.size, self.stride, self.page_size = pages, size, stride, page_size

    def __getitem__(self, index):
        page, offset = divmod(index % self.size * self.stride, self.page_size)
        return self.pages[page] + offset


class Completions:
    """A ring that the device fills. Once armed, it calls `notify` as soon as an entry is unread."""

    def __init__(self, nic, entries, flag_at, first_flag, notify=None):
        self.nic, self.entries, self.notify = nic, entries, notify
        self.flag_at, self.first_flag = flag_at, first_flag
        self.produced, self.armed = 0, False

    def post(self, *entries):
        """Bit 0 of each one's byte `flag_at` changes with every lap."""
        for entry in entries:
            entry = bytearray(entry.ljust(self.entries.stride, b"\0"))
            entry[self.flag_at] |= (self.first_flag + self.produced // self.entries.size) & 1
            self.nic.publish(self.entries[self.produced], entry, self.flag_at)
            self.produced += 1
        if self.armed:
            self.armed = False
            self.notify()

    def arm(self, consumer):
        self.armed = not (self.produced - consumer) % self.entries.size
        if not self.armed:
            self.notify()


def contiguous(base, size, stride):
    return Pages([base], size, stride, size * stride)


def bits(data, first, width):
    """Of a little-endian context."""
    return int.from_bytes(data, "little") >> first & (1 << width) - 1


class Nic(Function):
    """A model has fetch(), report() and deliver(), and keeps `tx` and `rx` by queue number."""

    def __init__(self, number):
        super().__init__()
        self.mac = bytes((0x52, 0x54, 0, 0, 0, number))
        self.peer, self.missed = None, 0
        # Faults are kept by number, so that they outlast the driver's reset.
        self.faults, self.withheld = {}, set()
        self.reset()

    def reset(self):
        self.tx, self.rx, self.unmasked, self.causes = {}, {}, set(), set()

    def tick(self):
        """Called twice a second."""

    def fetch(self, queue, at):
        """The Work that starts at this index. It must change nothing for a packet."""
        raise NotImplementedError

    def report(self, queue, work):
        """Tell the driver that the work is done."""
        raise NotImplementedError

    def deliver(self, queue, frame):
        """False if the queue has no buffer."""
        raise NotImplementedError

    def vector_of(self, queue):
        return queue.vector

    def set_fault(self, fault, number):
        if fault not in FAULTS:
            raise RuntimeError(f"a stand-in has no fault {fault}")
        self.faults[number] = fault
        withheld, self.withheld = self.withheld, set()
        for vector in withheld:
            self.interrupt(vector)
        for queue in (*self.tx.values(), *self.rx.values()):
            queue.unannounced = []
        for queue in self.tx.values():
            self.transmit(queue, queue.tail)

    def _has(self, queue, fault):
        return self.faults.get(queue.number) == fault

    def interrupt(self, vector):
        if any(self._has(queue, "irq-withheld") and self.vector_of(queue) == vector
               for queue in (*self.tx.values(), *self.rx.values())):
            self.withheld.add(vector)
        else:
            super().interrupt(vector)

    def raise_cause(self, vector):
        """For a vector that masks itself when it fires."""
        if vector in self.unmasked:
            self.unmasked.remove(vector)
            self.causes.discard(vector)
            self.interrupt(vector)
        else:
            self.causes.add(vector)

    def unmask(self, vector):
        self.unmasked.add(vector)
        if vector in self.causes:
            self.raise_cause(vector)

    def transmit(self, queue, tail):
        queue.tail = tail
        while queue.head != queue.tail and not self._has(queue, "tx-dead"):
            work = self.fetch(queue, queue.head)
            queue.head = work.end
            for packet in work.packets:
                queue.sent += 1
                self._passed(queue, packet)
                for frame in offloads.on_the_wire(packet, work.mss):
                    self.peer.receive(frame.ljust(60, b"\0"))
            if work.wants_report and self._has(queue, "completion-lost"):
                self.faults[queue.number] = "none"
                queue.unannounced += map(offloads.port_of, work.packets)
            elif work.wants_report:
                queue.reported = queue.head
                self.report(queue, work)

    def receive(self, frame):
        """The destination port chooses the queue."""
        queue = self.rx.get(offloads.port_of(frame) % len(self.rx)) if self.rx else None
        if not queue or self._has(queue, "rx-dead") or not self.deliver(queue, frame):
            self.missed += 1
        else:
            self._passed(queue, frame)

    def _passed(self, queue, packet):
        if self._has(queue, "irq-withheld"):
            queue.unannounced.append(offloads.port_of(packet))

    def held(self, queue):
        at = queue.head
        while at != queue.tail:
            work = self.fetch(queue, at)
            yield from work.packets
            at = work.end

    def tx_indexes(self, queue):
        """As the driver counts them."""
        return {"reported": queue.reported, "tail": queue.tail}

    def truth(self):
        """Each ring as the device has it, with the destination ports of some packets.

        It has not sent those in `held`. For those in `unannounced` it has withheld the interrupt,
        or lost the completion.
        """
        return [*({"direction": "tx", "queue": number, "size": queue.size, **self.tx_indexes(queue),
                   "held": [*map(offloads.port_of, self.held(queue))],
                   "unannounced": queue.unannounced}
                  for number, queue in self.tx.items() if number < QUEUES),
                *({"direction": "rx", "queue": number, "size": queue.size, "reported": queue.head,
                   "unannounced": queue.unannounced} for number, queue in self.rx.items())]
