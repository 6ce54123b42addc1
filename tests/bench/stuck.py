# SPDX-License-Identifier: GPL-2.0-or-later
"""usage: stuck.py FOLDER

Time `stuck` and the capture on 100,000 and on a million queued packets. FOLDER holds stopwatch.so.
Exits with 1 if a target is missed.
"""
import sys
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path[:1] = [str(TESTS), str(TESTS / "vm")]

from bench.measure import Stopwatch, Table  # noqa: E402
from rig import dump  # noqa: E402

ROUNDS = 3
MAX_GROWTH = 10
MAX_BYTES_EACH = 256


def measure(watch, words, device):
    run = watch.time(f"netdev_times {words} dev={device}")
    # The shaper lets a packet out every minute.
    counts = {str(int(watch.facts[device]) - gone) for gone in range(3)}
    if not counts & set(run.output.read_text().split()):
        sys.exit(f"{words} did not find the {watch.facts[device]} packets of {device}")
    return run


def main():
    with Stopwatch(dump("stuck-million"), Path(sys.argv[1], "stopwatch.so")) as watch:
        table = Table()
        for title, words in (("stuck", "stuck"),
                             ("capture", f"export out={watch.files.name}/x.pcapng")):
            rounds = [(measure(watch, words, "few"), measure(watch, words, "many"))
                      for _ in range(ROUNDS)]
            best = min(many.seconds for _, many in rounds)
            table.row(f"{title}: a million packets ({best:.1f} s) / 100,000",
                      [many.seconds / few.seconds for few, many in rounds], most=MAX_GROWTH)
            table.row(f"{title}: bytes for each of a million packets",
                      [many.memory / int(watch.facts["many"]) for _, many in rounds],
                      most=MAX_BYTES_EACH)
    sys.exit(table.missed)


if __name__ == "__main__":
    main()
