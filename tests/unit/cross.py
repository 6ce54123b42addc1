# SPDX-License-Identifier: GPL-2.0-or-later
"""Build the extension for other machines, and run the unit tests on some under qemu-user.

Usage: cross.py BUILD. Foreign libraries are unpacked into the cache, not installed.
"""
import subprocess
import sys
from pathlib import Path

from rig.cache import call
from rig.foreign import MACHINES

# The ELF header's name for each, and whether the unit tests run.
EXPECTED = {"arm64": ("AArch64", True), "s390x": ("IBM S/390", True),
            "ppc64el": ("PowerPC64", False)}


def check(build, machine):
    elf_name, runs = EXPECTED[machine.debian]
    extension = build / "netdev_times.so"
    # The sanitizers cannot map their shadow memory under qemu-user.
    done = subprocess.run(machine.make(
        build, "CFLAGS=-O2 -Werror", "UNIT_CFLAGS=-O1", f"UNIT_RUNNER={' '.join(machine.runner)}",
        "all", *(["run-unit"] if runs else [])), close_fds=False)
    if done.returncode:
        sys.exit(f"{machine.debian}: failed")
    if elf_name not in call("readelf", "--file-header", extension):
        sys.exit(f"{extension} is not for {elf_name}")
    print(f"{machine.debian}: the extension builds{', and the unit tests pass' if runs else ''}",
          flush=True)


if __name__ == "__main__":
    for each in MACHINES.values():
        check(Path(sys.argv[1]).resolve() / each.debian, each)
