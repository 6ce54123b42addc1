# SPDX-License-Identifier: GPL-2.0-or-later
"""The cache of kernels, chroots and dumps, which several processes may fill at once."""
import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[3]
VM = CHECKOUT / "tests/vm"
CACHE = Path(os.environ.get("NETDEV_TIMES_CACHE") or Path.home() / ".cache/netdev_times").resolve()

# Tools such as debootstrap and modprobe are outside an ordinary user's PATH.
os.environ["PATH"] += ":/usr/sbin:/sbin"


def cached(name, fill):
    """Return the folder CACHE/name, calling fill(folder) first if it does not exist.

    The folder appears only when complete. A failed attempt stays as name.partial.
    """
    folder = CACHE / name
    if folder.exists():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with open(f"{folder}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            print(f"making {folder}", file=sys.stderr, flush=True)
            partial = Path(f"{folder}.partial")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            fill(partial)
            partial.rename(folder)
        Path(lock.name).unlink(missing_ok=True)
    return folder


def digest(*parts):
    """A short hash of strings and of the contents of Paths."""
    state = hashlib.sha256()
    for part in parts:
        state.update(part.read_bytes() if isinstance(part, Path) else str(part).encode())
        state.update(b"\0")
    return state.hexdigest()[:10]


def call(*argv, **options):
    """Run a program and return its output, which a failure shows."""
    argv = [str(word) for word in argv]
    options.setdefault("stdin", None if "input" in options else subprocess.DEVNULL)
    done = subprocess.run(argv, capture_output=True, text=True, errors="replace", **options)
    if done.returncode:
        raise RuntimeError(f"{' '.join(argv)} failed:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
    return done.stdout
