# SPDX-License-Identifier: GPL-2.0-or-later
"""Damage a copy of a real kdump file, as bad memory, a filter or a full disk would."""
import dataclasses
import re
import struct
import zlib

from rig.cache import call

from . import crash

PAGE = 4096
DESCRIPTOR = struct.Struct("<qIIQ")  # file offset, size, compression flags, page flags
ZLIB = 1
BLOCK_COUNTS_AT = 428  # in the header: block size, sub-header blocks, bitmap blocks


def physical(dump, addresses):
    """The physical address of each kernel virtual address, from one run of crash."""
    outputs = crash.run(dump, [f"vtop -k {address:x}" for address in addresses], extend=False)
    return [int(re.search(r"PHYSICAL\s+\w+\s+([0-9a-f]+) ", text)[1], 16) for text in outputs]


def write_kdump(dump, path, compression):
    """Filter and compress one of QEMU's ELF dumps, as kdump would have."""
    copy = path.with_suffix(".elf")
    call("cp", "--sparse=always", "--no-preserve=mode", dump.vmcore, copy)
    with open(copy, "r+b") as file:
        # makedumpfile wants the program headers where QEMU puts the section headers.
        header = bytearray(file.read(64))
        table, = struct.unpack_from("<Q", header, 32)
        size, count = struct.unpack_from("<HH", header, 54)
        file.seek(table)
        programs = file.read(size * count)
        struct.pack_into("<QQ", header, 32, len(header), 0)
        header[60:] = bytes(4)
        file.seek(0)
        file.write(header + programs)
    call("makedumpfile", compression, "-d", 31, copy, path)
    copy.unlink()


class Patched:
    """A kdump held in memory. It takes physical addresses; save() makes it a dump again.

    Pages must be stored plain or with zlib, as in the samples and with the rig's compress="-c".
    """

    def __init__(self, dump):
        self.dump = dump
        self.data = bytearray(dump.vmcore.read_bytes())
        block, sub_header, bitmaps = struct.unpack_from("<iiI", self.data, BLOCK_COUNTS_AT)
        if not self.data.startswith(b"KDUMP   ") or block != PAGE:
            raise ValueError(f"{dump.vmcore} is not an x86_64 kdump file")
        # The second of two bitmaps marks the pages present. Each has a descriptor, in order.
        self.bitmap = (1 + sub_header) * PAGE + bitmaps * PAGE // 2
        self.descriptors = (1 + sub_header + bitmaps) * PAGE

    def read(self, address, size):
        return b"".join(self._page(frame)[start:end] for frame, start, end in _spans(address, size))

    def write(self, address, data):
        for frame, start, end in _spans(address, len(data)):
            page = self._page(frame)
            page[start:end], data = data[:end - start], data[end - start:]
            self._append(frame, page)

    def exclude(self, address):
        """Leave the page out, as makedumpfile's filter does."""
        frame = address // PAGE
        at, end = self._descriptor(frame), self._descriptors_end()
        self.data[at:end] = self.data[at + DESCRIPTOR.size:end] + bytes(DESCRIPTOR.size)
        self.data[self.bitmap + frame // 8] &= ~(1 << frame % 8)

    def truncate(self, addresses):
        """Cut the file short so that just these pages are lost. Do this last."""
        length = len(self.data)
        for address in addresses:
            self._append(address // PAGE, self._page(address // PAGE))
        del self.data[length:]

    def frames(self):
        """The number of each page in the dump."""
        bits = self.data[self.bitmap:self.descriptors]
        return [at * 8 + bit for at, byte in enumerate(bits) if byte
                for bit in range(8) if byte >> bit & 1]

    def save(self, path):
        path.write_bytes(self.data)
        return dataclasses.replace(self.dump, vmcore=path)

    def _present(self):
        return int.from_bytes(self.data[self.bitmap:self.descriptors], "little")

    def _descriptors_end(self):
        return self.descriptors + self._present().bit_count() * DESCRIPTOR.size

    def _descriptor(self, frame):
        present = self._present()
        if not present >> frame & 1:
            raise KeyError(f"page {frame * PAGE:#x} is not in the dump")
        return self.descriptors + (present & ((1 << frame) - 1)).bit_count() * DESCRIPTOR.size

    def _page(self, frame):
        offset, size, flags, _ = DESCRIPTOR.unpack_from(self.data, self._descriptor(frame))
        if flags not in (0, ZLIB):
            raise ValueError("the dump is compressed with something other than zlib")
        stored = self.data[offset:offset + size]
        return bytearray(zlib.decompress(stored)) if flags else stored

    def _append(self, frame, page):
        DESCRIPTOR.pack_into(self.data, self._descriptor(frame), len(self.data), PAGE, 0, 0)
        self.data += page


def _spans(address, size):
    end = address + size
    for frame in range(address // PAGE, (end + PAGE - 1) // PAGE):
        yield frame, max(address - frame * PAGE, 0), min(end - frame * PAGE, PAGE)
