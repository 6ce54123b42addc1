# SPDX-License-Identifier: GPL-2.0-or-later
"""A minimal system of another Debian suite, for its crash, compiler and makedumpfile."""
import os

from .cache import cached, call
from .debian import KEYRING, mirror

HOST_KERNELS = ("bookworm", "sample")
PACKAGES = ("crash", "gcc", "libc6-dev", "libtraceevent-dev", "make", "makedumpfile",
            "pkg-config", "procps", "zlib1g-dev")

# The mounts live in a private namespace, so none outlasts the command.
ENTER = """
root=$1; shift
mount -t proc proc "$root/proc"
mount --rbind /dev "$root/dev"
while [ "$1" != -- ]; do
    mkdir -p "$root$1" && mount --bind "$1" "$root$1"
    shift
done
shift
exec chroot "$root" "$@"
"""


def root(suite):
    if os.geteuid() != 0:
        raise RuntimeError(f"the {suite} chroot needs root")
    return cached(f"chroots/{suite}", lambda folder: _bootstrap(suite, folder))


def command(suite, argv, folders=()):
    """The argv that runs argv in the suite's chroot, with folders at their usual paths."""
    shared = sorted({str(folder) for folder in folders})
    return ["unshare", "--mount", "sh", "-ec", ENTER, "sh", str(root(suite)), *shared, "--",
            *map(str, argv)]


def _bootstrap(suite, folder):
    # debootstrap has no script for suites newer than itself; they all use sid's.
    script = suite if os.path.exists(f"/usr/share/debootstrap/scripts/{suite}") else "sid"
    call("unshare", "--mount", "debootstrap", "--variant=minbase", f"--keyring={KEYRING}",
         suite, folder, mirror(), f"/usr/share/debootstrap/scripts/{script}")
    call("chroot", folder, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "install", "-y",
         "--no-install-recommends", *PACKAGES)
    call("chroot", folder, "apt-get", "clean")
