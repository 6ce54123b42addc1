# SPDX-License-Identifier: GPL-2.0-or-later
"""What the recorder costs in a guest: buffer bytes a packet, and time as a ratio to tracing off."""
import shutil
import statistics
import sys
import time
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path[:1] = [str(TESTS), str(TESTS / "vm")]

from bench.measure import Table  # noqa: E402
from recorder.guests import record, skb_offsets  # noqa: E402


def measure():
    """For each mode, a list of seconds, bytes and interrupts a packet, one for each round."""
    # A new value of "run" keeps the rig from answering out of its cache.
    made = record("cost", offsets=skb_offsets("bookworm"), run=time.time_ns())
    bursts = {}
    for line in (made.results / "bursts").read_text().splitlines():
        mode, *numbers = line.split()
        began, ended, packets, interrupts, size, overwritten = map(float, numbers)
        if overwritten:
            sys.exit("the buffer wrapped, so bytes a packet cannot be counted")
        bursts.setdefault(mode, []).append(
            ((ended - began) / packets, size / packets, interrupts / packets))
    shutil.rmtree(made.results.parent)
    return bursts


def main():
    bursts = measure()
    print("recorder, under software emulation; each UDP packet is sent and received in the guest")
    print(f"{'':12}{'bytes/packet':>12}{'irqs/packet':>13}  time / tracing off (median, range of "
          f"{len(bursts['off'])} rounds)")
    for mode in ("plain", "addresses", "light"):
        ratios = [on / off for (on, *_), (off, *_) in zip(bursts[mode], bursts["off"])]
        size = statistics.median(size for _, size, _ in bursts[mode])
        irqs = statistics.median(irqs for _, _, irqs in bursts[mode])
        print(f"{mode:12}{size:12.0f}{irqs:13.3f}  {statistics.median(ratios):.2f} "
              f"({min(ratios):.2f} to {max(ratios):.2f})")
    table = Table()
    table.row("--light, percent of the plain recorder's bytes",
              [100 * light / plain
               for (_, light, _), (_, plain, _) in zip(bursts["light"], bursts["plain"])], most=10)
    sys.exit(table.missed)


if __name__ == "__main__":
    main()
