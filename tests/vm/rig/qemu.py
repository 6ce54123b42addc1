# SPDX-License-Identifier: GPL-2.0-or-later
"""Which QEMU runs a guest, and when."""
import contextlib
import fcntl
import shutil
import time

from .cache import CACHE, cached, digest
from .debian import Archive

# Emulated guests stretch each other's timers, until a watchdog fires that should not.
MAX_GUESTS = 2
PACKAGES = ("qemu-system-x86", "qemu-system-ppc", "qemu-system-common", "qemu-system-data",
            "seabios")


def backported(program):
    """The start of a command line for QEMU 10.

    Debian 12's own has no igb, and marks a ppc64le guest's dump as big-endian.
    """
    def fill(folder):
        archive = Archive("bookworm-backports", folder / "apt")
        for package in PACKAGES:
            archive.unpack(package, folder)
        shutil.rmtree(archive.folder)

    usr = cached(f"qemu/backports-{digest(*PACKAGES)}", fill) / "usr"
    return ["env", f"QEMU_MODULE_DIR={usr}/lib/x86_64-linux-gnu/qemu",
            f"{usr}/bin/{program}", "-L", f"{usr}/share/qemu",
            "-L", f"{usr}/share/seabios"]


def with_vfio_user():
    """The start of a command line for forky's QEMU, the first in Debian with vfio-user-pci.

    It runs on forky's libraries, through forky's loader.
    """
    def fill(folder):
        archive = Archive("forky", folder / "apt")
        archive.unpack_with_dependencies(["qemu-system-x86"], folder)
        shutil.rmtree(archive.folder)

    usr = cached("qemu/forky", fill) / "usr"
    libraries = f"{usr}/lib/x86_64-linux-gnu"
    return ["env", f"QEMU_MODULE_DIR={libraries}/qemu", f"{libraries}/ld-linux-x86-64.so.2",
            "--library-path", libraries, f"{usr}/bin/qemu-system-x86_64",
            "-L", f"{usr}/share/qemu", "-L", f"{usr}/share/seabios"]


@contextlib.contextmanager
def turn():
    """Wait until fewer than MAX_GUESTS guests run from this cache."""
    while True:
        for slot in range(MAX_GUESTS):
            with open(CACHE / f"guest-{slot}.lock", "w") as lock:
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    continue
                yield
                return
        time.sleep(0.2)
