# SPDX-License-Identifier: GPL-2.0-or-later
"""Build the extension for other machines, and run the unit tests on some under qemu-user.

Usage: cross.py BUILD. Foreign libraries are unpacked into the cache, not installed.
"""
import os
import shutil
import subprocess
import sys
from pathlib import Path

from rig.cache import CHECKOUT, cached, call
from rig.debian import Archive

# Debian's name, the compiler's, the ELF header's, and whether the unit tests run.
MACHINES = [
    ("arm64", "aarch64", "AArch64", True),
    ("s390x", "s390x", "IBM S/390", True),
    ("ppc64el", "powerpc64le", "PowerPC64", False),
]
LIBRARIES = ["libtraceevent1", "libtraceevent-dev", "libcmocka0", "libcmocka-dev", "libcjson1",
             "libcjson-dev", "zlib1g-dev"]


def libraries_for(architecture):
    def fill(folder):
        archive = Archive("bookworm", folder / "apt", architecture)
        for package in LIBRARIES:
            archive.unpack(package, folder)
        shutil.rmtree(folder / "apt")

    return cached(f"cross/{architecture}", fill)


def check(build, architecture, cpu, elf_name, runs):
    root, triplet = libraries_for(architecture), f"{cpu}-linux-gnu"
    folder, extension = root / "usr/lib" / triplet, build / "netdev_times.so"
    # The sanitizers cannot map their shadow memory under qemu-user.
    done = subprocess.run(
        ["make", "-s", f"BUILD={build}", f"SO={extension}", f"CC={triplet}-gcc",
         f"CPPFLAGS=-isystem {root}/usr/include", "CFLAGS=-O2 -Werror", "UNIT_CFLAGS=-O1",
         f"UNIT_RUNNER=qemu-{cpu} -L /usr/{triplet} -E LD_LIBRARY_PATH={folder}",
         "all", *(["run-unit"] if runs else [])],
        cwd=CHECKOUT, close_fds=False,
        env={**os.environ, "PKG_CONFIG_SYSROOT_DIR": str(root),
             "PKG_CONFIG_LIBDIR": str(folder / "pkgconfig"), "PKG_CONFIG_ALLOW_SYSTEM_LIBS": "1"})
    if done.returncode:
        sys.exit(f"{architecture}: failed")
    if elf_name not in call("readelf", "--file-header", extension):
        sys.exit(f"{extension} is not for {elf_name}")
    print(f"{architecture}: the extension builds{', and the unit tests pass' if runs else ''}",
          flush=True)


if __name__ == "__main__":
    for machine in MACHINES:
        check(Path(sys.argv[1]).resolve() / machine[0], *machine)
