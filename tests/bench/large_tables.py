# SPDX-License-Identifier: GPL-2.0-or-later
"""Time `why` and `diagnose` on a host with 100,000 routes and 10,000 rules."""
import argparse
import sys
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path[:1] = [str(TESTS), str(TESTS / "vm")]

from bench.measure import Stopwatch, Table  # noqa: E402
from rig import dump  # noqa: E402

COMMANDS = ("why 198.51.100.7:80 netns=host", "diagnose")


def seconds(watch, command, rules):
    run = watch.time(f"netdev_times {command}")
    if f"rule {rules}: ip daddr 198.51.100.7" not in " ".join(run.output.read_text().split()):
        sys.exit(f"{command} did not do its work:\n{run.output.read_text()}")
    return run.seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where stopwatch.so is")
    parser.add_argument("--rounds", type=int, default=7)
    options, _ = parser.parse_known_args()
    library = options.folder / "stopwatch.so"
    dumps = dump("large-tables"), dump("large-tables", routes=100_000)
    table = Table()
    with Stopwatch(dumps[0], library) as small, Stopwatch(dumps[1], library) as large:
        start = large.seconds_so_far()
        for command in COMMANDS:
            view = command.split()[0]
            pairs = [(seconds(large, command, 10_000), seconds(small, command, 1000))
                     for _ in range(options.rounds)]
            table.row(f"large tables, {view}: % of crash's start",
                      [100 * long / start for long, _ in pairs], most=10)
            table.row(f"large tables, {view}: times as long as a tenth",
                      [long / short for long, short in pairs], most=10)
    sys.exit(table.missed)


if __name__ == "__main__":
    main()
