# SPDX-License-Identifier: GPL-2.0-or-later
"""Which QEMU runs a guest, and when."""
import contextlib
import fcntl
import shutil
import time

from .cache import CACHE, cached
from .debian import Archive

# Emulated guests stretch each other's timers, until a watchdog fires that should not.
MOST_GUESTS = 2


def backported():
    """The start of a command line for QEMU 10, as Debian 12's own has no igb."""
    def fill(folder):
        archive = Archive("bookworm-backports", folder / "apt")
        for package in ("qemu-system-x86", "qemu-system-common", "qemu-system-data", "seabios"):
            archive.unpack(package, folder)
        shutil.rmtree(archive.folder)

    usr = cached("qemu/bookworm-backports", fill) / "usr"
    return ["env", f"QEMU_MODULE_DIR={usr}/lib/x86_64-linux-gnu/qemu",
            f"{usr}/bin/qemu-system-x86_64", "-L", f"{usr}/share/qemu",
            "-L", f"{usr}/share/seabios"]


@contextlib.contextmanager
def turn():
    """Wait until fewer than MOST_GUESTS guests run from this cache."""
    while True:
        for slot in range(MOST_GUESTS):
            with open(CACHE / f"guest-{slot}.lock", "w") as lock:
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    continue
                yield
                return
        time.sleep(0.2)
