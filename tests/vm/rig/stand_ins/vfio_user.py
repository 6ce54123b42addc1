# SPDX-License-Identifier: GPL-2.0-or-later
"""A PCI function at the server's end of the vfio-user protocol."""
import mmap
import os
import socket
import struct

HEADER = struct.Struct("<HHIII")
VERSION, DMA_MAP, DMA_UNMAP, GET_INFO, REGION_INFO = 1, 2, 3, 4, 5
IRQ_INFO, SET_IRQS, REGION_READ, REGION_WRITE = 7, 8, 9, 10
IS_REPLY, NO_REPLY = 1, 0x10
CONFIG, MSIX = 7, 2
# QEMU keeps the MSI-X table, which so gets a BAR of its own.
MSIX_BAR, VECTORS = 5, 8
# The guest reads here how many of its orders have been carried out.
ORDERS_DONE = 0xf0


class Function:
    """A subclass names its `ids` and the sizes of its `bars`, whose registers read back."""
    ids, revision, bars = (0, 0), 1, {}

    def __init__(self):
        sizes = {**self.bars, MSIX_BAR: 0x2000, CONFIG: 256}
        self.regions = {index: mmap.mmap(-1, size) for index, size in sizes.items()}
        self.memory, self.eventfds, self.undelivered = None, {}, set()
        config = self.regions[CONFIG]
        struct.pack_into("<HHHHBBH", config, 0, *self.ids, 0, 0x10, self.revision, 0, 0x200)
        config[0x34] = 0x40
        # The capabilities: power management, MSI-X, and an endpoint with 16 lanes of 8 GT/s.
        struct.pack_into("<BBHH", config, 0x40, 0x01, 0x50, 3, 8)
        struct.pack_into("<BBHII", config, 0x50, 0x11, 0x60, VECTORS - 1, MSIX_BAR,
                         0x1000 | MSIX_BAR)
        struct.pack_into("<BBHIHHIHH", config, 0x60, 0x10, 0, 2, 0, 0, 0, 0x103, 0, 0x103)

    def written(self, bar, offset, data):
        raise NotImplementedError

    def get(self, offset, layout="<I"):
        return struct.unpack_from(layout, self.regions[0], offset)[0]

    def put(self, offset, value, layout="<I"):
        struct.pack_into(layout, self.regions[0], offset, value)

    def read(self, address, size):
        return self.memory[address:address + size]

    def unpack(self, layout, address):
        return struct.unpack_from(layout, self.memory, address)

    def write(self, address, data):
        self.memory[address:address + len(data)] = data

    def publish(self, address, data, at, width=1):
        """The guest runs meanwhile, so the bytes that make an entry valid are written last."""
        self.write(address, data[:at])
        self.write(address + at + width, data[at + width:])
        self.write(address + at, data[at:at + width])

    def interrupt(self, vector):
        if vector in self.eventfds:
            os.eventfd_write(self.eventfds[vector], 1)
        else:
            self.undelivered.add(vector)

    def count_order(self):
        self.regions[CONFIG][ORDERS_DONE] += 1

    def close(self):
        self._set_eventfds(0, VECTORS, [])
        if self.memory:
            self.memory.close()

    def serve(self, connection):
        """Answer one message. False once QEMU has gone."""
        try:
            # File descriptors come with a header, so no more than that may be read with them.
            header, fds, _, _ = socket.recv_fds(connection, HEADER.size, VECTORS)
            if not header:
                return False
            number, command, size, flags, _ = HEADER.unpack(header)
            size -= HEADER.size
            reply = self._reply(command, connection.recv(size, socket.MSG_WAITALL) if size else b"",
                                fds)
            if not flags & NO_REPLY:
                connection.sendall(
                    HEADER.pack(number, command, HEADER.size + len(reply), IS_REPLY, 0) + reply)
        except ConnectionError:
            return False
        return True

    def _reply(self, command, body, fds):
        if command in (REGION_READ, REGION_WRITE):
            offset, index, size = struct.unpack_from("<QII", body)
            if command == REGION_READ:
                return body + self.regions[index][offset:offset + size]
            if index != CONFIG or offset == 4:
                self.regions[index][offset:offset + size] = body[16:]
            if index in self.bars:
                self.written(index, offset, body[16:])
            return body[:16]
        if command == VERSION:
            return b'\0\0\0\0{"capabilities": {"max_msg_fds": %d}}\0' % VECTORS
        if command == GET_INFO:
            return struct.pack("<IIII", len(body), 3, 9, 5).ljust(len(body), b"\0")
        if command == REGION_INFO:
            index, = struct.unpack_from("<I", body, 8)
            size = len(self.regions.get(index, b""))
            return struct.pack("<IIIIQQ", 32, 3 if size else 0, index, 0, size, 0)
        if command == IRQ_INFO:
            index, = struct.unpack_from("<I", body, 8)
            return struct.pack("<IIII", 16, 1, index, VECTORS if index == MSIX else 0)
        if command == SET_IRQS:
            index, start, count = struct.unpack_from("<III", body, 8)
            if index == MSIX:
                self._set_eventfds(start, count or VECTORS, fds)
        elif command == DMA_MAP and fds:
            # A small guest's memory is one file, in which an address is its own offset.
            self.memory = self.memory or mmap.mmap(fds[0], 0)
            os.close(fds[0])
        return body if command == DMA_UNMAP else b""

    def _set_eventfds(self, start, count, fds):
        for vector in self.eventfds.keys() & range(start, start + count):
            os.close(self.eventfds.pop(vector))
        self.eventfds.update(enumerate(fds, start))
        for vector in self.undelivered & self.eventfds.keys():
            self.undelivered.remove(vector)
            self.interrupt(vector)
