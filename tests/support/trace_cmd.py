# SPDX-License-Identifier: GPL-2.0-or-later
"""An exported trace.dat as trace-cmd reads it."""
import collections
import re
import subprocess

from . import trace_text

LINE = re.compile(r" *(.*?)-(\d+) +\[(\d+)\] +([\d.]+): (\w+): *(.*)")
# An address in a module, where crash was started without their symbols.
NO_SYMBOL = ("0xffffffffc", "no_symbol")


def report(path, *options):
    done = subprocess.run(["trace-cmd", "report", "-t", *options, path], capture_output=True,
                          text=True, errors="replace", timeout=600, check=True)
    return done.stdout


def read(path, *options):
    """Its events as trace_text.Line, with times in nanoseconds. -R gives the fields' own names."""
    lines = []
    for found in filter(None, map(LINE.fullmatch, report(path, *options).splitlines())):
        comm, pid, cpu, time, name, rest = found.groups()
        poll = trace_text.POLL.search(rest)
        fields = poll.groupdict() if poll else dict(trace_text.FIELD.findall(rest))
        lines.append(trace_text.Line(comm, int(pid), int(cpu), time, name, fields))
    return lines


def nanoseconds(time):
    whole, _, fraction = time.partition(".")
    return int(whole + fraction.ljust(9, "0"))


def assert_same_events(dat, kernel_text, has_modules=True):
    """Record for record on each CPU, with every field as the kernel printed it."""
    def plain(value):
        # trace-cmd writes 0x before a pointer, and no size after a symbol's offset.
        return value.replace("(nil)", "0").removeprefix("0x").split("/")[0].lstrip("0")

    ours, theirs = collections.defaultdict(list), collections.defaultdict(list)
    for line in read(dat, "-N", "-O", "offset"):
        ours[line.cpu].append(line)
    for line in trace_text.read(kernel_text):
        theirs[line.cpu].append(line)
    assert theirs, "the kernel's text is empty"
    assert {cpu: len(ours[cpu]) for cpu in ours} == {cpu: len(theirs[cpu]) for cpu in theirs}
    for cpu in theirs:
        for exported, logged in zip(ours[cpu], theirs[cpu]):
            time = trace_text.as_printed({"time": exported.time}) if "." in logged.time \
                else exported.time
            assert (exported.name, time, exported.pid) == (logged.name, logged.time, logged.pid)
            assert logged.comm in ("<...>", exported.comm)
            if not has_modules and exported.fields.get("location", "").startswith(NO_SYMBOL):
                del exported.fields["location"], logged.fields["location"]
            if logged.name != "print":
                assert {key: plain(value) for key, value in exported.fields.items()} == \
                    {key: plain(value) for key, value in logged.fields.items()}, (exported, logged)
