# SPDX-License-Identifier: GPL-2.0-or-later
"""Overwrite members of kernel structures in a copy of a dump, finding them by gdb's types."""
import re

from . import crash
from .patch import PAGE, Patched, physical


def locate(dump, expressions, modules=()):
    """For each name, the virtual and the physical address that gdb's expression points to."""
    loading = [f"mod -s {module} {dump.module(module)}" for module in modules]
    asked = [f"p/x (unsigned long)({text})" for text in expressions.values()]
    outputs = crash.run(dump, loading + asked, extend=False)[len(loading):]
    assert all("= 0x" in text for text in outputs), outputs
    virtual = [int(re.search(r"= (0x\w+)", text)[1], 16) for text in outputs]
    return dict(zip(expressions, zip(virtual, physical(dump, virtual))))


def word(value):
    return value.to_bytes(8, "little")


def zeroed_page(place):
    return place[1] & -PAGE, bytes(PAGE)


def overwritten(dump, path, address, data):
    copy = Patched(dump)
    assert copy.read(address, len(data)) != data, "that is what the dump holds already"
    copy.write(address, data)
    return copy.save(path)
