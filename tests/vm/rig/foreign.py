# SPDX-License-Identifier: GPL-2.0-or-later
"""Debian 12 for other machines: unpacked into the cache, and run under qemu-user."""
import os
import re
import shutil
from dataclasses import dataclass

from .cache import CHECKOUT, cached, call, digest
from .debian import Archive

PACKAGES = ("busybox-static", "crash", "dash", "ethtool", "iproute2", "libcjson-dev",
            "libcmocka-dev", "libtraceevent-dev", "zlib1g-dev")


@dataclass(frozen=True)
class Machine:
    """Its name to Debian, to the compiler and to qemu-user; and how a guest of it is started."""
    debian: str
    cpu: str
    emulator: str
    qemu: str
    console: str
    virtio_bus: str = "pci"
    packages: tuple = PACKAGES

    @property
    def triplet(self):
        return f"{self.cpu}-linux-gnu"

    @property
    def root(self):
        return cached(f"foreign/{self.debian}-{digest(*self.packages)}", self._unpack)

    def _unpack(self, folder):
        # Without its update, crash 8.0.2 finds hardly any task in a dump of a late 6.1.
        archive = Archive("bookworm", folder / "apt", self.debian, security=True)
        archive.unpack_with_dependencies(self.packages, folder)
        shutil.rmtree(archive.folder)
        for link in [path for path in folder.rglob("*") if path.is_symlink()]:
            if (target := link.readlink()).is_absolute():
                link.unlink()
                link.symlink_to(os.path.relpath(f"{folder}{target}", link.parent))

    def find(self, name):
        """The file of a program or a shared library."""
        folders = ("bin", "sbin", f"lib/{self.triplet}", "lib", "lib64",
                   f"lib/{self.triplet}/samba")
        return next(path for top in (self.root, self.root / "usr") for folder in folders
                    if (path := top / folder / name).exists())

    def libraries(self, path):
        """Those that a program loads, by their paths in a guest."""
        found, unread = {}, [path]
        while unread:
            shown = call("readelf", "--dynamic", "--segments", unread.pop())
            found |= {name: self.root / name.lstrip("/")
                      for name in re.findall(r"program interpreter: (\S+)\]", shown)}
            for name in re.findall(r"Shared library: \[(\S+)\]", shown):
                if f"/lib/{name}" not in found:
                    found[f"/lib/{name}"] = self.find(name)
                    unread.append(self.find(name))
        return found

    @property
    def runner(self):
        return [f"qemu-{self.emulator}", "-L", str(self.root)]

    def make(self, build, *words):
        """The argv that cross-compiles the checkout in the folder `build`."""
        # The C library's headers and files are the cross compiler's own.
        return ["make", "-s", "-C", str(CHECKOUT), f"BUILD={build}",
                f"SO={build}/netdev_times.so", f"CC={self.triplet}-gcc",
                f"CPPFLAGS=-idirafter {self.root}/usr/include",
                f"TEP_CFLAGS=-isystem {self.root}/usr/include/traceevent",
                f"TEP_LIBS=-L/usr/{self.triplet}/lib -L{self.root}/usr/lib/{self.triplet} "
                "-ltraceevent", *words]


def unpacked(packages):
    """x86-64 packages that are only unpacked, as installing them would start their daemons."""
    return Machine("amd64", "x86_64", "x86_64", "qemu-system-x86_64", "ttyS0",
                   packages=tuple(packages))


MACHINES = {f"bookworm-{machine.debian}": machine for machine in (
    # This CPU signs return addresses.
    Machine("arm64", "aarch64", "aarch64",
            "qemu-system-aarch64 -M virt -cpu max,pauth-impdef=on,sve=off -device vmcoreinfo",
            "ttyAMA0"),
    Machine("ppc64el", "powerpc64le", "ppc64le", "qemu-system-ppc64 -M pseries -cpu power9",
            "hvc0"),
    Machine("s390x", "s390x", "s390x", "qemu-system-s390x", "ttysclp0", "ccw"))}
