# SPDX-License-Identifier: GPL-2.0-or-later
"""Time the first look at a host with 1,300 devices, 100 namespaces and 10,000 sockets."""
import argparse
import statistics
import sys
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path[:1] = [str(TESTS), str(TESTS / "vm")]

from bench.measure import Stopwatch, Table  # noqa: E402
from rig import dump  # noqa: E402
from rig.cache import cached, call, digest  # noqa: E402

VIEWS = ("summary", "diagnose")
MB = 1 << 20


def time_view(watch, view):
    run = watch.time(f"netdev_times {view}")
    text = run.output.read_text()
    if "no sign of a hang" not in text or (view == "summary" and
                                           f"{watch.facts['tcp']} TCP" not in text):
        sys.exit(f"{view} did not do its work:\n{text}")
    return run


def beside_crash(table, watch, rounds):
    """Returns a line with the median seconds."""
    start = watch.seconds_so_far()
    first, theirs, later = {view: [] for view in VIEWS}, [], []
    for _ in range(rounds):
        for view in VIEWS:
            first[view].append(time_view(watch, view))
        theirs.append(watch.time("foreach net -s").seconds)
    # From here on, each fork has the types that this command looks up.
    watch.ask("netdev_times diagnose")
    for _ in range(rounds):
        later.append((time_view(watch, "diagnose").seconds, watch.time("foreach net -s").seconds))
    table.row("large host, first diagnose: times foreach net -s",
              [run.seconds / other for run, other in zip(first["diagnose"], theirs)], most=4)
    table.row("large host, later diagnose: times foreach net -s",
              [ours / other for ours, other in later], most=1.5)
    for view, runs in first.items():
        table.row(f"large host, {view}: % of crash's start",
                  [100 * run.seconds / start for run in runs], most=10)
        table.row(f"large host, {view}: MB", [run.memory / MB for run in runs], most=64)
    seconds = {"crash's start": [start], "foreach net -s": theirs,
               **{view: [run.seconds for run in runs] for view, runs in first.items()}}
    return "large host, CPU seconds: " + ", ".join(
        f"{name} {statistics.median(values):.2f}" for name, values in seconds.items())


def tenfold(table, small, large, rounds):
    for view in VIEWS:
        table.row(f"100,000 sockets, {view}: times as long as 10,000",
                  [time_view(large, view).seconds / time_view(small, view).seconds
                   for _ in range(rounds)], most=10)


def crowded_server():
    source = TESTS / "bench/crowd.c"
    program = cached(f"guest/crowd-{digest(source)}", lambda folder: call(
        "gcc", "-O2", "-static", "-pthread", "-o", folder / "crowd", source)) / "crowd"
    return dump("crowded-server", files={"/bin/crowd": program})


def unread_sockets(table, watch):
    run = watch.time("netdev_times diagnose")
    text = run.output.read_text()
    if (watch.facts["threads"], watch.facts["udp"]) != ("1000", "20000") or \
            "not reading" not in text:
        sys.exit(f"diagnose did not do its work:\n{watch.facts}\n{text}")
    table.row("20,000 unread sockets, 1,000 threads, diagnose: MB", [run.memory / MB], most=128)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where stopwatch.so is")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--short", action="store_true", help="leave out the 100,000 sockets")
    options = parser.parse_args()
    library = options.folder / "stopwatch.so"
    made = dump("large-host")
    crowded = None if options.short else dump("large-host", sockets=100_000, timeout=10000)

    table = Table()
    with Stopwatch(made, library) as watch:
        note = beside_crash(table, watch, options.rounds)
    with Stopwatch(crowded_server(), library) as watch:
        unread_sockets(table, watch)
    if crowded:
        with Stopwatch(made, library) as small, Stopwatch(crowded, library) as large:
            tenfold(table, small, large, options.rounds)
    print(note)
    sys.exit(table.missed)


if __name__ == "__main__":
    main()
