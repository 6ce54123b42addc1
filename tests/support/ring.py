# SPDX-License-Identifier: GPL-2.0-or-later
"""Where the parts of a sample's top ring buffer lie, found without the extension."""
import functools
import re
from dataclasses import dataclass

from . import crash, patch

PAGE_HEADER = 16
# In this kernel's struct buffer_page.
NEXT, PREV, ENTRIES, DATA = 0, 8, 32, 48
RING = "global_trace.array_buffer.buffer"
DIRECT_MAP = 0xffff888000000000
KERNEL_TEXT = 0xffffffff80000000


@dataclass(frozen=True)
class Page:
    node: int
    data: int
    first: int  # how many of its CPU's events come before it
    events: int


@functools.cache
def evaluate(name, *expressions):
    """What gdb makes of each C expression in the sample, as a number."""
    commands = [f"p/x (unsigned long)({expression})" for expression in expressions]
    outputs = crash.run(crash.sample(name), commands, extend=False)
    return [int(re.search(r"0x\w+", output)[0], 16) for output in outputs]


class Sample(patch.Patched):
    """A copy of a sample to damage, by virtual address. `pages` are those of CPU 1."""

    def __init__(self, name):
        super().__init__(crash.sample(name))
        (self.phys_base, self.cpu_count, self.log_buffer, self.cpu_table, self.cpu_ring,
         self.page_count, head, self.saved_names) = evaluate(
            name, "phys_base", "&nr_cpu_ids", "&__log_buf", f"&{RING}.buffers",
            f"{RING}.buffers[1]", f"&{RING}.buffers[1].nr_pages", f"{RING}.buffers[1].head_page",
            "&savedcmd.saved_cmdlines")
        self.pages = []
        node, first = head, 0
        for _ in range(self.get(self.page_count)):
            page = Page(node, self.get(node + DATA), first, self.get(node + ENTRIES) & 0xfffff)
            self.pages.append(page)
            node, first = self.get(node + NEXT) & ~3, first + page.events

    def physical(self, address):
        if address >= KERNEL_TEXT:
            return address - KERNEL_TEXT + self.phys_base
        return address - DIRECT_MAP

    def get(self, address, size=8):
        return int.from_bytes(self.read(self.physical(address), size), "little")

    def put(self, address, value, size=8):
        self.write(self.physical(address), value.to_bytes(size, "little", signed=value < 0))

    def replace(self, address, size, old, new):
        found = self.read(self.physical(address), size)
        self.write(self.physical(address), found.replace(old, new))

    def records(self, page):
        """The address of each event's header on the page."""
        at, found = page.data + PAGE_HEADER, []
        while len(found) < page.events:
            kind = self.get(at, 4) & 31
            if kind <= 28:
                found.append(at)
            at += 8 if kind > 29 else 4 + (self.get(at + 4, 4) if kind in (0, 29) else 4 * kind)
        return found

    def multiply(self, cpus):
        """Give each of that many CPUs the events of CPU 1, which makes any command a long one."""
        table = self.log_buffer + (64 << 10)
        self.write(self.physical(table), self.cpu_ring.to_bytes(8, "little") * cpus)
        self.put(self.cpu_table, table)
        self.put(self.cpu_count, cpus, 4)
