# SPDX-License-Identifier: GPL-2.0-or-later
"""Debian's stock kernels, unpacked into the cache and never installed, and ready-built ones."""
import shutil
from dataclasses import dataclass
from pathlib import Path

from .cache import cached, call
from .debian import SUITES, Archive

# The suite whose kernel the fault lab runs on. Only it gets headers.
LAB_SUITE = "bookworm"
# Debug info for `mod -s`. bullseye's modules have no BTF, so its rings can be read no other way.
DEBUG_MODULES = {LAB_SUITE: ("e1000", "virtio_net", "virtio_ring"),
                 "bullseye": ("e1000", "e1000e", "igb", "sch_*", "tun", "virtio_net",
                              "virtio_ring", "vmxnet3")}


@dataclass(frozen=True)
class Kernel:
    name: str
    folder: Path
    # The Debian suite whose crash and makedumpfile read its dumps.
    suite: str = LAB_SUITE

    @property
    def image(self):
        return self.folder / "vmlinuz"

    @property
    def vmlinux(self):
        return self.folder / "vmlinux"

    @property
    def release(self):
        if (self.folder / "release").exists():
            return (self.folder / "release").read_text().strip()
        modules, = (self.folder / "lib/modules").iterdir()
        return modules.name

    @property
    def headers(self):
        packaged = self.folder / f"usr/src/linux-headers-{self.release}"
        return packaged if packaged.exists() else self.folder / f"lib/modules/{self.release}/build"

    def module_files(self, names):
        """The files of these modules and all they need; built-in and unknown ones have none."""
        if not (self.folder / "lib/modules").exists():
            return []
        shown = call("sh", "-c", 'modprobe "$@" || true', "sh", "-C", "/dev/null", "-aqD",
                     "-d", self.folder, "-S", self.release, *names)
        return sorted({Path(line.split()[1]) for line in shown.splitlines()
                       if line.startswith("insmod")})


def find(name):
    """A Debian suite's kernel, or the one in a folder."""
    if name in SUITES:
        return stock(name)
    folder = Path(name).resolve()
    for needed in ("vmlinuz", "vmlinux", "lib/modules"):
        if not (folder / needed).exists():
            raise FileNotFoundError(
                f"the kernel {name} is neither {', '.join(SUITES)} nor a folder with {needed}")
    suite = folder / "suite"
    return Kernel(folder.name, folder, suite.read_text().strip() if suite.exists() else LAB_SUITE)


def stock(suite):
    return Kernel(suite, cached(f"kernels/{suite}", lambda folder: _fetch(suite, folder)), suite)


def _fetch(suite, folder):
    archive = Archive(suite, folder / "apt")
    image, = (p for p in archive.depends("linux-image-amd64") if p.startswith("linux-image-"))
    release = image.removeprefix("linux-image-")
    (folder / "release").write_text(release + "\n")
    (folder / "usr/lib").mkdir(parents=True)
    (folder / "lib").symlink_to("usr/lib")

    # Newer suites split the kernel over several packages.
    for package in [image] + [p for p in archive.depends(image) if p.endswith(release)]:
        archive.unpack(package, folder)
    shutil.copy(next(p for p in folder.rglob("vmlinuz*") if p.is_file()), folder / "vmlinuz")
    call("depmod", "-b", folder, release)

    modules = [f"*/{name}.ko" for name in DEBUG_MODULES.get(suite, ())]
    archive.unpack(f"{image}-dbg", folder, f"*/boot/vmlinux-{release}", *modules)
    vmlinux = folder / f"usr/lib/debug/boot/vmlinux-{release}"
    if vmlinux.is_symlink():
        vmlinux = vmlinux.resolve()
        archive.unpack(f"{image}-dbg", folder, f"./{vmlinux.relative_to(folder)}")
    vmlinux.rename(folder / "vmlinux")
    # With an index, crash starts in half the time.
    call("gdb-add-index", folder / "vmlinux")
    if suite == LAB_SUITE:
        _fetch_headers(archive, folder, release)
    shutil.rmtree(archive.folder)


def _fetch_headers(archive, folder, release):
    headers = f"linux-headers-{release}"
    parts = [p for p in archive.depends(headers) if p.startswith(("linux-headers", "linux-kbuild"))]
    for package in [headers] + parts:
        archive.unpack(package, folder)
    # The packaged Makefile names its other half by the path it would be installed at.
    makefile = folder / "usr/src" / headers / "Makefile"
    makefile.write_text(makefile.read_text().replace(
        "/usr/src/", "$(dir $(lastword $(MAKEFILE_LIST)))../"))
