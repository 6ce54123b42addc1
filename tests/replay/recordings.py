# SPDX-License-Identifier: GPL-2.0-or-later
"""Make, store and run recordings. docs/replays.md describes them."""
import dataclasses
import functools
import hashlib
import json
import lzma
import os
import re
import struct
import subprocess
import threading
from pathlib import Path

from rig import chroots
from rig.cache import CHECKOUT, call, digest
from support import crash

STORE = Path(__file__).with_name("recordings")
BUILD = Path(os.environ.get("NETDEV_TIMES_BUILD", CHECKOUT / "build"))
UNPACKED = os.environ.get("NETDEV_TIMES_RECORDINGS")
EXIT_NOT_RECORDED = 3
PACKED_GRAIN = 64

VIEWS = ("diagnose", "summary", "sockets", "state", "timeline")
COMMANDS = (*VIEWS, *(f"{view} json" for view in VIEWS), "diagnose explain", "state all")
# For a case whose facts have the rings as its device had them.
RING_COMMANDS = ("rings dev=eth0 json", "stuck dev=eth0 all json")

# Each source of evidence, and the symbols without which it cannot be found.
SOURCES = {
    "log": "prb,log_buf",
    "trace": "global_trace,ftrace_trace_arrays",
    "module types": "btf_modules",
    "sockets": "tcp_hashinfo,udp_table",
    "tasks": "init_task",
    "interrupts": "irq_desc_tree,sparse_irqs,irq_desc",
    "neighbours": "arp_tbl,nd_tbl",
    "rtnl": "rtnl_mutex",
}

# The magic number, the version and the header's length.
BTF_HEADER = re.compile(rb"\x9f\xeb\x01\x00\x18\x00\x00\x00")
SMALLEST_SHARED = 8192
# A recording starts with the addresses of symbols, which differ from boot to boot.
BOOT_MARK_SIZE = 1024
BOOTS_LOCK = threading.Lock()


def name_of(case):
    return case.replace(" ", "+")


def is_fault(facts):
    return "clear" not in facts.get("verdict", "clear").split("|")


@dataclasses.dataclass(frozen=True)
class Recording:
    """An unpacked recording, with the facts that its guest wrote in a file beside it."""
    path: Path

    @property
    def facts_file(self):
        return self.path.with_name(f"{self.path.name}.facts")

    @property
    def guest_facts(self):
        return json.loads(self.facts_file.read_text())

    def try_run(self, command):
        return subprocess.run([BUILD / "replay/replay", self.path, *command.split()],
                              capture_output=True, text=True)

    def run(self, command):
        done = self.try_run(command)
        assert not done.returncode, f"{self.path.name}: {command}:\n{done.stderr}{done.stdout}"
        return done.stdout


def commands_for(facts):
    mutations = [f"hide={symbols} diagnose json" for symbols in SOURCES.values()]
    why = [f"why {facts['why']} json", "routes json"] if "why" in facts else []
    rings = RING_COMMANDS if "rings" in facts else []
    return [*COMMANDS, *why, *rings, *(mutations if is_fault(facts) else [])]


@functools.cache
def recorder_for(suite):
    """Another suite's crash needs one that is built in its chroot."""
    if suite in chroots.HOST_KERNELS:
        return BUILD / "replay/recorder.so"
    build = CHECKOUT / f"build/{suite}-recorder"
    make = ["env", "-u", "MAKEFLAGS", "make", "-C", CHECKOUT, f"BUILD={build}", "CFLAGS=-O0",
            "LTO=", build / "replay/recorder.so"]
    call(*chroots.command(suite, make, [CHECKOUT]))
    return build / "replay/recorder.so"


def record(made, guest_facts, commands, path, grain, afterwards=()):
    """Run the commands in crash, and keep what they read. Returns the outputs of `afterwards`."""
    partial = Recording(path.with_name(f"{path.name}.partial"))
    loading = crash.loading_modules(made)
    outputs = crash.run(
        crash.without_lines(made),
        [*loading, *(f"record_run {grain} {command}" for command in commands),
         f"record_save {partial.path}", *afterwards],
        options=["--no_kmem_cache"], extend=recorder_for(made.kernel),
        folders=[path.parent])[len(loading):]
    if (replayed := partial.run(commands[0])) != outputs[0]:
        raise RuntimeError(f"crash printed\n{outputs[0]}\nand the replay\n{replayed}")
    Recording(path).facts_file.write_text(json.dumps(guest_facts, indent=1))
    partial.path.rename(path)
    return outputs[len(commands) + 1:]


def _large_btfs(data):
    """Where each begins and ends. One that was not read whole is cut short by its entry's end."""
    end = data.index(b"\n") + 1
    while end < len(data):
        start = data.index(b"\n", end) + 1
        end = start + int(data[end:start].split()[0])
        while match := BTF_HEADER.search(data, start, end - 16):
            size = 24 + sum(struct.unpack_from("<II", data, match.start() + 16))
            is_wanted = SMALLEST_SHARED <= size <= end - match.start()
            start = match.start() + (size if is_wanted else 1)
            if is_wanted:
                yield match.start(), start


def _packed_after_boot(name, data, store):
    """The dumps of one boot are much alike, and those of one kernel share its types. So each is
    compressed as a sequel of the first.

    Their streams then begin with the same bytes, which are kept once. Returns the file that has
    those, how many they are and how much they hold; and the rest of the stream.
    """
    boot = digest(re.sub(r"\+at=[^+]*", "", name), data[:BOOT_MARK_SIZE]) if "+at=" in name else \
        digest(re.search(rb"target.release\n(.*?)\0", data)[1])
    file = store / f"boots/{boot}.lzma"
    with BOOTS_LOCK:
        if not file.exists():
            file.parent.mkdir(exist_ok=True)
            file.write_bytes(lzma.compress(data, lzma.FORMAT_ALONE))
    first = lzma.decompress(start := file.read_bytes())
    stream = lzma.compress(first + data, lzma.FORMAT_ALONE)
    common = len(os.path.commonprefix([start, stream]))
    return [file.name, common, len(first)], stream[common:]


def pack(recording, store=STORE):
    """Compress it into the store. Each BTF is kept there once, for all recordings that hold it."""
    data, rest, shared, end = recording.path.read_bytes(), b"", [], 0
    (store / "btf").mkdir(parents=True, exist_ok=True)
    for start, btf_end in _large_btfs(data):
        rest += data[end:start]
        btf, end = data[start:btf_end], btf_end
        file = store / f"btf/{hashlib.sha256(btf).hexdigest()[:16]}.xz"
        if not file.exists():
            file.write_bytes(lzma.compress(btf))
        shared.append([len(rest), file.name])
    header, rest = {"facts": recording.guest_facts, "btf": shared}, rest + data[end:]
    header["boot"], rest = _packed_after_boot(recording.path.name, rest, store)
    packed = store / f"{recording.path.name}.xz"
    packed.write_bytes(lzma.compress(json.dumps(header).encode() + b"\n" + rest))
    return packed


def _open_packed(file):
    header, _, rest = lzma.decompress(file.read_bytes()).partition(b"\n")
    return json.loads(header), rest


@functools.cache
def _btf(file):
    return lzma.decompress(file.read_bytes())


def unpack(name, folder, store=STORE):
    assert (store / f"{name}.xz").exists(), f"{name} has no recording; run tests/replay/record"
    header, rest = _open_packed(store / f"{name}.xz")
    boot, common, skipped = header["boot"]
    rest = lzma.decompress((store / "boots" / boot).read_bytes()[:common] + rest)[skipped:]
    recording, start = Recording(folder / name), 0
    with open(recording.path, "wb") as file:
        for end, btf in header["btf"]:
            file.write(rest[start:end] + _btf(store / "btf" / btf))
            start = end
        file.write(rest[start:])
    recording.facts_file.write_text(json.dumps(header["facts"], indent=1))
    return recording


def of_case(case, scratch):
    """From the store, or from the folder of `record --into` that the environment names."""
    if UNPACKED:
        return Recording(Path(UNPACKED, name_of(case)))
    return unpack(name_of(case), scratch)


def prune(names, store=STORE):
    """Delete the recordings of other cases, and the shared files that no recording needs."""
    needed = set()
    for file in store.glob("*.xz"):
        if file.stem in names:
            header, _ = _open_packed(file)
            needed |= {*(btf for _, btf in header["btf"]), header["boot"][0]}
        else:
            file.unlink()
    for file in store.glob("*/*"):
        if file.name not in needed:
            file.unlink()
