# SPDX-License-Identifier: GPL-2.0-or-later
"""Run real crash, with the extension loaded, on a sample or on a dump from the rig."""
import dataclasses
import functools
import json
import os
import subprocess
from pathlib import Path

from rig import Dump, chroots
from rig.cache import CACHE, CHECKOUT, cached, call, digest
from rig.foreign import MACHINES

SAMPLES = CHECKOUT / "build/samples"

# This command prints one line that nothing else prints, and leaves gdb alone.
SEPARATOR_COMMAND = "btop 7e57ab1e000"
SEPARATOR = "7e57ab1e000: 7e57ab1e\n"
SEPARATOR_WITH_64K_PAGES = "7e57ab1e000: 7e57ab1\n"

# forky's crash does not know its own kernel's module and slab layouts yet.
SUITE_OPTIONS = {"forky": ["--no_modules", "--no_kmem_cache"]}


@functools.cache
def sample(name):
    """The committed dump "healthy" or "tx-hang"."""
    call("make", "-C", CHECKOUT, "-f", "tests/vm/vm.mk", "unpack-samples")
    return Dump("sample", SAMPLES / "vmlinux", SAMPLES / f"{name}.vmcore",
                SAMPLES / f"{name}.results")


@functools.cache
def extension(suite="bookworm"):
    """The extension for a suite's crash: the checkout's own, or one built in the chroot."""
    if suite in chroots.HOST_KERNELS:
        return Path(os.environ.get("NETDEV_TIMES_SO", CHECKOUT / "netdev_times.so"))
    build = CHECKOUT / "build" / suite
    library = build / "netdev_times.so"
    if suite in MACHINES:
        call("env", "-u", "MAKEFLAGS", *MACHINES[suite].make(build), library)
        return library
    make = ["env", "-u", "MAKEFLAGS", "make", "-C", CHECKOUT, f"BUILD={build}", f"SO={library}",
            library]
    call(*chroots.command(suite, make, [CHECKOUT]))
    return library


def without_lines(dump):
    """gdb spends half of crash's start on the names of source files, which no view needs."""
    key = digest(str(dump.vmlinux), dump.vmlinux.stat().st_mtime)
    folder = cached(f"kernels/without-lines-{key}", lambda folder: call(
        "objcopy", "--remove-section=.debug_line", "--remove-section=.debug_loc*",
        "--remove-section=.rela*", dump.vmlinux, folder / "vmlinux"))
    return dataclasses.replace(dump, vmlinux=folder / "vmlinux")


def loading_modules(dump):
    """The commands that a kernel needs first if its modules have no BTF, as those of 5.10."""
    return [f"mod -S {dump.vmlinux.parent}/usr/lib/debug"] * (dump.kernel == "bullseye")


def argv(dump, options=(), suite=None, folders=()):
    """The command line that opens a dump in its own suite's crash, or in that of `suite`.

    A chroot sees the checkout, the cache, the dump's and its kernel's folders, and `folders`.
    """
    suite = suite or dump.kernel
    words = ["crash", "--no_crashrc", *SUITE_OPTIONS.get(suite, []), *options,
             str(dump.vmlinux), str(dump.vmcore)]
    if suite in chroots.HOST_KERNELS:
        return words
    if suite in MACHINES:
        return [*MACHINES[suite].runner, str(MACHINES[suite].find("crash")), *words[1:]]
    return chroots.command(suite, words, [CHECKOUT, CACHE, dump.vmlinux.parent, dump.vmcore.parent,
                                          *folders])


def run(dump, commands, *, options=(), extend=True, suite=None, folders=(), timeout=300,
        memory_mb=4096):
    """Start crash once and return each command's output, error messages included.

    extend is True for the suite's extension, False for none, or the path of another.
    timeout (seconds) and memory_mb (address space) cap the whole session.
    """
    library = extension(suite or dump.kernel) if extend is True else extend
    loading = [f"extend {library}"] if library else []
    script = "".join(f"{SEPARATOR_COMMAND}\n{command}\n"
                     for command in [*loading, *commands, "quit"])
    done = subprocess.run(
        ["prlimit", f"--as={memory_mb << 20}", "--core=0",
         *argv(dump, ["-s", *options], suite, folders)],
        input=script.encode(), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=timeout)
    # Decoded here, as text mode would hide a stray carriage return.
    text = done.stdout.decode(errors="surrogateescape")
    outputs = text.replace(SEPARATOR_WITH_64K_PAGES, SEPARATOR).split(SEPARATOR)[1:-1]
    if done.returncode or len(outputs) != len(loading) + len(commands):
        raise RuntimeError(f"crash ended early, with status {done.returncode}:\n{text[-3000:]}")
    if extend is True and "shared object loaded" not in outputs[0] and outputs[0].strip():
        raise RuntimeError(f"crash did not load the extension:\n{outputs[0]}")
    return outputs[len(loading):]


def parse(output):
    """A JSON document; anything else fails with what crash printed."""
    assert output.startswith("{"), output[:2000]
    return json.loads(output)


def documents(dump, *commands):
    """The JSON of each netdev_times command, from one run of crash."""
    return [parse(output) for output in run(dump, [f"netdev_times {c} json" for c in commands])]
