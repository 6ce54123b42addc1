# SPDX-License-Identifier: GPL-2.0-or-later
"""How the time and memory of the trace's views grow. Exits with 1 if a target is missed."""
import argparse
import os
import statistics
import subprocess
import sys
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path[:1] = [str(TESTS), str(TESTS / "vm")]

from bench.measure import Stopwatch, Table  # noqa: E402
from rig import dump  # noqa: E402

PROOF_OF_WORK = {"rx tx": " queued: ", "stats": "p99.9", "diagnose": "VERDICT"}
MAX_GROWTH = 11
MB = 1 << 20


def time_view(watch, view, file="output"):
    run = watch.time(f"netdev_times {view}", file)
    if subprocess.run(["grep", "-qF", PROOF_OF_WORK[view], run.output]).returncode:
        sys.exit(f"{view} did not do its work")
    return run


def time_floor(watch):
    """The seconds that reading and walking the pages takes, and their bytes."""
    run = watch.time("floor")
    events, size = map(int, run.output.read_text().split())
    if events != int(watch.facts["events"]):
        sys.exit(f"the floor walked {events} events, the kernel counted {watch.facts['events']}")
    return run.seconds, size


def memory_row(table, title, watch, runs):
    """These dumps have next to no packets in flight, so none are allowed for."""
    allowed = 64 + min(time_floor(watch)[1] / MB, 1024)
    table.row(f"{title}, MB of the view that takes most", [max(run.memory for run in runs) / MB],
              most=allowed)


def tenfold(table, small, large, rounds):
    """Each long run is held against ten short ones just before it.

    The best short run would not do: it fits into a quiet moment of the machine, and a long one
    does not. Each has a file of its own, so that together they fill as much page cache.
    """
    scale = 10 * int(small.facts["events"]) / int(large.facts["events"])
    runs = []
    for view in PROOF_OF_WORK:
        growths = []
        for _ in range(rounds):
            short = statistics.mean(time_view(small, view, str(i)).seconds for i in range(10))
            runs.append(time_view(large, view))
            growths.append(scale * runs[-1].seconds / short)
        table.row(f"20M events, {view}: times as long as 2M", growths, most=MAX_GROWTH)
    memory_row(table, "20M events", large, runs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where stopwatch.so is")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--short", action="store_true", help="leave out the 20 million events")
    options = parser.parse_args()
    library = options.folder / "stopwatch.so"
    made = dump("flood", text=0, format="elf")
    long = None if options.short else dump("flood", text=0, format="elf", events=20_000_000,
                                           memory=2048, timeout=10000)

    print(f"{options.rounds} rounds; load average {os.getloadavg()[0]:.1f}, {os.cpu_count()} CPUs")
    table = Table()
    with Stopwatch(made, library) as watch:
        memory_row(table, "2M events", watch, [time_view(watch, view) for view in PROOF_OF_WORK])
    if long:
        with Stopwatch(made, library) as small, Stopwatch(long, library) as large:
            tenfold(table, small, large, options.rounds)
    sys.exit(table.missed)


if __name__ == "__main__":
    main()
