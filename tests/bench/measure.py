# SPDX-License-Identifier: GPL-2.0-or-later
"""What the benchmarks share: the vmlinux as shipped, a stopwatch in crash, and the table."""
import dataclasses
import statistics
import subprocess
import sys
import tempfile
from collections import namedtuple
from pathlib import Path

from rig.cache import cached, call, digest
from support import crash

Run = namedtuple("Run", "seconds memory output")


def as_shipped(made):
    """The dump with a vmlinux that lacks the rig's gdb index, as a customer's does."""
    folder = cached(f"kernels/{made.kernel}-as-shipped-{digest(made.vmlinux.stat().st_mtime)}",
                    lambda folder: call("objcopy", "--remove-section=.gdb_index", made.vmlinux,
                                        folder / "vmlinux"))
    return dataclasses.replace(made, vmlinux=folder / "vmlinux")


class Stopwatch:
    """A crash that stays open on one dump, so that dumps can take turns at being measured."""

    def __init__(self, made, library):
        self.files = tempfile.TemporaryDirectory(dir=library.parent)
        self.facts = made.facts
        self.crash = subprocess.Popen(crash.argv(as_shipped(made), ["-s"]), text=True,
                                      stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                      stderr=subprocess.STDOUT)
        self.ask(f"extend {crash.extension()}")
        self.ask(f"extend {library}")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.crash.communicate("quit\n")
        self.files.cleanup()

    def ask(self, command):
        print(command, crash.SEPARATOR_COMMAND, sep="\n", file=self.crash.stdin, flush=True)
        lines = []
        while (line := self.crash.stdout.readline()) != crash.SEPARATOR:
            if not line:
                sys.exit(f"crash ended at {command}:\n{''.join(lines)}")
            lines.append(line)
        return "".join(lines)

    def seconds_so_far(self):
        """crash's own CPU time, which is that of its start until ask() has run a view."""
        return int(Path(f"/proc/{self.crash.pid}/schedstat").read_text().split()[0]) / 1e9

    def time(self, command, file="output"):
        """Runs it in a fork, which knows only what earlier calls of ask() have left in crash."""
        output = Path(self.files.name, file)
        cpu, _, kilobytes = self.ask(f"stopwatch {output} {command}").split()
        return Run(float(cpu), int(kilobytes) << 10, output)


class Table:
    """Each row has a figure from every round. Their median is held against the target."""

    def __init__(self):
        self.missed = False
        print(f"{'':54}{'median':>8}{'range':>16}  target", flush=True)

    def row(self, work, figures, least=None, most=None):
        middle, low, high = statistics.median(figures), min(figures), max(figures)
        target = f"at least {least:.4g}" if least else f"at most {most:.4g}"
        met = middle >= least if least else middle <= most
        self.missed |= not met
        verdict = "met" if met else "MISSED"
        print(f"{work:54}{middle:8.1f}{f'{low:.1f} to {high:.1f}':>16}  {target:14}{verdict}",
              flush=True)
