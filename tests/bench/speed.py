# SPDX-License-Identifier: GPL-2.0-or-later
"""usage: speed.py FOLDER

Time the views on real dumps beside trace-cmd, perf's script and the floor. FOLDER holds
stopwatch.so. Exits with 1 if a target is missed.
"""
import os
import resource
import signal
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
ROUNDS_WHEN_SLOW = 3
VIEWS = ("rx tx", "stats", "diagnose")
TIMES_TRACE_CMD = {"rx tx": 10, "stats": 15, "diagnose": 15}
MOST_GROWTH = 1.1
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


def measure(made, stopwatch, folder, rounds, last):
    """The least CPU time and the most memory of each command. The commands take turns."""
    commands = {"floor": "floor", **{view: f"netdev_times {view}" for view in VIEWS}}
    lines = [f"stopwatch {folder}/{name.replace(' ', '')} {command}"
             for name, command in commands.items()]
    outputs = crash.run(made, [f"extend {stopwatch}", *lines * rounds, last], timeout=3600)[1:-1]
    readings = {name: [text.split() for text in outputs[at::len(lines)]]
                for at, name in enumerate(commands)}
    count, size = map(int, (folder / "floor").read_text().split())
    if count != int(made.facts["events"]):
        sys.exit(f"the floor walked {count} events, and the kernel counted {made.facts['events']}")
    for name, word in (("rxtx", b" queued: "), ("stats", b"p99.9"), ("diagnose", b"VERDICT")):
        if subprocess.run(["grep", "-qF", word, folder / name]).returncode:
            sys.exit(f"{name} did not do its work")
    seconds = {name: min(float(cpu) for cpu, _, _ in rows) for name, rows in readings.items()}
    memory = {name: max(int(kb) << 10 for _, _, kb in rows) for name, rows in readings.items()}
    return Result(count, size, seconds, memory)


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


def targets(results):
    """Each as whether it holds, and what was reached."""
    seconds = results["2M ELF"].seconds
    for view in VIEWS:
        ratio = seconds["trace-cmd report"] / seconds[view]
        yield (ratio >= TIMES_TRACE_CMD[view], f"{view}: {ratio:.1f} times as fast as trace-cmd "
               f"report (at least {TIMES_TRACE_CMD[view]})")
    for small, large in TENFOLD:
        for view in VIEWS:
            growth = (results[large].seconds[view] / results[large].events /
                      (results[small].seconds[view] / results[small].events))
            yield (growth <= MOST_GROWTH, f"{view}, {large}: ten times the events take "
                   f"{10 * growth:.1f} times as long (at most {10 * MOST_GROWTH:.0f})")
    for title, result in results.items():
        most, limit = max(result.memory.values()), 32 * MB + result.buffer_bytes / 4
        yield most <= limit, f"{title}: {most / MB:.0f} MB of memory (at most {limit / MB:.0f})"


def main():
    stopwatch = Path(sys.argv[1], "stopwatch.so")
    made = {title: dump("flood", text=0, **params) for title, params in DUMPS.items()}
    results = {}
    print(f"best of several runs; load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} CPUs")
    for title in DUMPS:
        with tempfile.TemporaryDirectory(dir=stopwatch.parent) as name:
            folder = Path(name)
            files = folder / "trace.dat", folder / "text"
            result = results[title] = measure(
                made[title], stopwatch, folder,
                ROUNDS_WHEN_SLOW if title.startswith("20M") else ROUNDS,
                f"netdev_times export out={files[0]}" if title in COMPARED else "sys")
            if title in COMPARED:
                result.seconds["trace-cmd report"] = min(trace_cmd_seconds(*files)
                                                         for _ in range(ROUNDS_WHEN_SLOW))
            if title == "2M ELF":
                result.seconds["perf's script"] = perf_seconds(*files)
            show(title, result)
    print()
    verdicts = list(targets(results))
    for holds, text in verdicts:
        print("met   " if holds else "MISSED", text)
    sys.exit(not all(holds for holds, _ in verdicts))


if __name__ == "__main__":
    main()
