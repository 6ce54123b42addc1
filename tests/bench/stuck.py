# SPDX-License-Identifier: GPL-2.0-or-later
"""usage: stuck.py FOLDER

Time `stuck` and the capture on 100,000 and on a million queued packets. FOLDER holds stopwatch.so.
Exits with 1 if a target is missed.
"""
import statistics
import sys
import tempfile
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path[:1] = [str(TESTS), str(TESTS / "vm")]

from rig import dump  # noqa: E402
from support import crash  # noqa: E402

ROUNDS = 5
MOST_GROWTH = 11
MOST_BYTES_EACH = 256
DEVICES = ("few", "many")


def measure(made, library, words, folder):
    """For each device, the CPU seconds of every round and the most memory in bytes."""
    runs = [device for _ in range(ROUNDS) for device in DEVICES]
    outputs = crash.run(made, [f"extend {library}"] + [
        f"stopwatch {folder}/{device} netdev_times {words} dev={device}" for device in runs],
        timeout=1800)[1:]
    seconds, memory = {device: [] for device in DEVICES}, dict.fromkeys(DEVICES, 0)
    for device, output in zip(runs, outputs):
        cpu, _, kilobytes = output.split()
        seconds[device].append(float(cpu))
        memory[device] = max(memory[device], int(kilobytes) << 10)
    for device in DEVICES:
        # The shaper lets a packet out every minute.
        counts = {str(int(made.facts[device]) - gone) for gone in range(3)}
        if not counts & set(Path(folder, device).read_text().split()):
            sys.exit(f"{words} did not find the {made.facts[device]} packets of {device}")
    return seconds, memory


def main():
    library, made, missed = Path(sys.argv[1], "stopwatch.so"), dump("stuck-million"), False
    with tempfile.TemporaryDirectory(dir=library.parent) as folder:
        for title, words in (("stuck", "stuck"), ("capture", f"export out={folder}/x.pcapng")):
            seconds, memory = measure(made, library, words, folder)
            growth = statistics.median(b / a for a, b in zip(seconds["few"], seconds["many"]))
            each = memory["many"] / int(made.facts["many"])
            holds = growth <= MOST_GROWTH and each <= MOST_BYTES_EACH
            missed |= not holds
            print("met   " if holds else "MISSED",
                  f"{title}: a million packets take {min(seconds['many']):.2f} s, {growth:.1f} "
                  f"times as long as 100,000 (at most {MOST_GROWTH}), and {each:.0f} bytes each "
                  f"(at most {MOST_BYTES_EACH})")
    sys.exit(missed)


if __name__ == "__main__":
    main()
