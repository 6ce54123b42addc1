# SPDX-License-Identifier: GPL-2.0-or-later
"""usage: speed.py FOLDER

Time the views on real dumps beside trace-cmd, perf's script and the floor. FOLDER holds
stopwatch.so. Exits with 1 if a target is missed.
"""
import os
import resource
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import namedtuple
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path[:1] = [str(TESTS), str(TESTS / "vm")]

from rig import dump  # noqa: E402
from support import crash, perf_script, trace_cmd  # noqa: E402

ROUNDS = 7
VIEWS = ("rx tx", "stats", "diagnose")
COMMANDS = {"floor": "floor", **{view: f"netdev_times {view}" for view in VIEWS}}
PROOF_OF_WORK = {"rx tx": " queued: ", "stats": "p99.9", "diagnose": "VERDICT"}
TIMES_TRACE_CMD = {"rx tx": 10, "stats": 15, "diagnose": 15}
MOST_GROWTH = 11
MB = 1 << 20
PERF_CPU_SECONDS = 120

LARGE = {"events": 20_000_000, "memory": 2048, "timeout": 10000}
DUMPS = {
    "2M ELF": {"format": "elf"},
    "2M kdump": {},
    "20M ELF": {"format": "elf", **LARGE},
    "2M no frees": {"format": "elf", "frees": 0},
    "20M no frees": {"format": "elf", "frees": 0, **LARGE},
}
COMPARED = ("2M ELF", "2M kdump")
TENFOLD = (("2M ELF", "20M ELF"), ("2M no frees", "20M no frees"))

Result = namedtuple("Result", "events buffer_bytes seconds memory")


def trace_cmd_seconds(dat, output):
    output.unlink(missing_ok=True)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with open(output, "w") as file:
        subprocess.run(["trace-cmd", "report", dat], stdout=file, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def perf_seconds(dat, output):
    """The script alone, with the events decoded beforehand; None if it runs out of time."""
    def give_up(*_):
        raise TimeoutError

    script = perf_script.load()
    prepared = list(perf_script.calls(script, trace_cmd.read(dat, "-R")))
    signal.signal(signal.SIGPROF, give_up)
    signal.setitimer(signal.ITIMER_PROF, PERF_CPU_SECONDS)
    began = time.process_time()
    try:
        with open(output, "w") as file:
            perf_script.play(script, prepared, [], file)
        return time.process_time() - began
    except TimeoutError:
        return None
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


class Stopwatch:
    """A crash that stays open on one dump, so that dumps can take turns at being measured."""

    def __init__(self, made, library):
        self.files = tempfile.TemporaryDirectory(dir=library.parent)
        self.events = int(made.facts["events"])
        self.seconds = {name: [] for name in COMMANDS}
        self.memory = dict.fromkeys(COMMANDS, 0)
        self.buffer_bytes = None
        self.crash = subprocess.Popen(crash.argv(made, ["-s"]), text=True, stdin=subprocess.PIPE,
                                      stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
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

    def check_output(self, name, file):
        if name != "floor":
            if subprocess.run(["grep", "-qF", PROOF_OF_WORK[name], file]).returncode:
                sys.exit(f"{name} did not do its work")
            return
        count, self.buffer_bytes = map(int, file.read_text().split())
        if count != self.events:
            sys.exit(f"the floor walked {count} events, and the kernel counted {self.events}")

    def time(self, name, repeats=1):
        """CPU seconds an event.

        Each repeat has a file of its own, so that together they fill as much page cache as one
        long run. Like trace-cmd's, a file is removed only just before it is written again.
        """
        files = [Path(self.files.name, f"{name.replace(' ', '')}{i}") for i in range(repeats)]
        for file in files:
            cpu, _, kilobytes = self.ask(f"stopwatch {file} {COMMANDS[name]}").split()
            self.seconds[name].append(float(cpu))
            self.memory[name] = max(self.memory[name], int(kilobytes) << 10)
        self.check_output(name, files[0])
        return statistics.mean(self.seconds[name][-repeats:]) / self.events

    def result(self):
        return Result(self.events, self.buffer_bytes,
                      {name: min(runs) for name, runs in self.seconds.items()}, self.memory)


def beside_other_tools(watch, with_perf):
    dat, text = Path(watch.files.name, "trace.dat"), Path(watch.files.name, "text")
    watch.ask(f"netdev_times export out={dat}")
    reports = []
    for _ in range(ROUNDS):
        for name in COMMANDS:
            watch.time(name)
        reports.append(trace_cmd_seconds(dat, text))
    result = watch.result()
    result.seconds["trace-cmd report"] = min(reports)
    if with_perf:
        result.seconds["perf's script"] = perf_seconds(dat, text)
    return result


def growth(small, large):
    """How many times as long ten times the events take.

    Each long run is held against ten short ones just before it. The best short run would not do:
    it fits into a quiet moment of the machine, and a long one does not.
    """
    ratios = {name: [] for name in COMMANDS}
    for _ in range(ROUNDS):
        for name in COMMANDS:
            before = small.time(name, repeats=10)
            ratios[name].append(10 * large.time(name) / before)
    return {name: statistics.median(found) for name, found in ratios.items()}


def show(title, result):
    seconds = result.seconds
    print(f"\n{title}: {result.events:,} events in {result.buffer_bytes / MB:.0f} MB")
    print(f"  {'':18}{'CPU s':>8}{'ns/event':>10}{'x floor':>9}{'trace-cmd / it':>16}{'MB':>7}")
    for name, cpu in seconds.items():
        if cpu is None:
            print(f"  {name:18} given up after {PERF_CPU_SECONDS} s")
            continue
        faster = f"{seconds['trace-cmd report'] / cpu:.1f}" if "trace-cmd report" in seconds else ""
        memory = f"{result.memory[name] / MB:.1f}" if name in VIEWS else ""
        print(f"  {name:18}{cpu:8.3f}{cpu / result.events * 1e9:10.0f}"
              f"{cpu / seconds['floor']:9.1f}{faster:>16}{memory:>7}", flush=True)


def targets(results, growths):
    """Each as whether it holds, and what was reached."""
    seconds = results["2M ELF"].seconds
    for view in VIEWS:
        ratio = seconds["trace-cmd report"] / seconds[view]
        yield (ratio >= TIMES_TRACE_CMD[view], f"{view}: {ratio:.1f} times as fast as trace-cmd "
               f"report (at least {TIMES_TRACE_CMD[view]})")
    for title, times in growths.items():
        for view in VIEWS:
            yield (times[view] <= MOST_GROWTH,
                   f"{view}, {title}: ten times the events take {times[view]:.1f} times as long "
                   f"(at most {MOST_GROWTH}; the floor takes {times['floor']:.1f})")
    for title, result in results.items():
        most, limit = max(result.memory.values()), 32 * MB + result.buffer_bytes / 4
        yield most <= limit, f"{title}: {most / MB:.0f} MB of memory (at most {limit / MB:.0f})"


def main():
    library = Path(sys.argv[1], "stopwatch.so")
    made = {title: dump("flood", text=0, **params) for title, params in DUMPS.items()}
    results, growths = {}, {}
    print(f"best of several runs; load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} CPUs")
    for title in COMPARED:
        with Stopwatch(made[title], library) as watch:
            results[title] = beside_other_tools(watch, with_perf=title == "2M ELF")
        show(title, results[title])
    for few, many in TENFOLD:
        with Stopwatch(made[few], library) as small, Stopwatch(made[many], library) as large:
            growths[many] = growth(small, large)
        for title, watch in ((few, small), (many, large)):
            if title not in results:
                results[title] = watch.result()
                show(title, results[title])
    print()
    verdicts = list(targets(results, growths))
    for holds, text in verdicts:
        print("met   " if holds else "MISSED", text)
    sys.exit(not all(holds for holds, _ in verdicts))


if __name__ == "__main__":
    main()
