# SPDX-License-Identifier: GPL-2.0-or-later
"""Debian's stock kernels, unpacked into the cache and never installed, and kernels built here."""
import shutil
from dataclasses import dataclass
from pathlib import Path

from .cache import cached, call
from .debian import SUITES, Archive
from .foreign import MACHINES

# The suite whose kernel the fault lab runs on. Only it gets headers.
LAB_SUITE = "bookworm"
RING_MODULES = ("e1000", "e1000e", "igb", "tun", "virtio_net", "virtio_ring", "vmxnet3")
FILTER_MODULES = ("nf_tables", "nf_conntrack", "x_tables", "bridge",
                  *(f"nft_{name}" for name in "compat counter ct fib masq nat redir".split()))
# Debug info for `mod -s`. The modules of all but the first have no BTF, so their rings can be
# read no other way.
DEBUG_MODULES = {LAB_SUITE: RING_MODULES, "bullseye": (*RING_MODULES, "sch_*", *FILTER_MODULES),
                 "bookworm-ppc64el": ("e1000",), "bookworm-s390x": ("virtio_net",)}
# The lab suite's other kernels, with the flavour in the name of each one's package.
FLAVOURS = {"bookworm-rt": "rt-amd64", "bookworm-arm64": "arm64",
            "bookworm-ppc64el": "powerpc64le", "bookworm-s390x": "s390x"}


@dataclass(frozen=True)
class Kernel:
    name: str
    folder: Path
    # Whose crash and makedumpfile read its dumps: a Debian suite, or one of MACHINES.
    system: str = LAB_SUITE

    @property
    def foreign(self):
        """Its Machine, unless that is x86-64."""
        return MACHINES.get(self.system)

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
    """A suite's kernel, one of FLAVOURS, or the one in a folder."""
    if name in SUITES or name in FLAVOURS:
        return stock(name)
    folder = Path(name).resolve()
    for needed in ("vmlinuz", "vmlinux", "lib/modules"):
        if not (folder / needed).exists():
            raise FileNotFoundError(f"the kernel {name} is neither one of "
                                    f"{', '.join([*SUITES, *FLAVOURS])} nor a folder with {needed}")
    system = folder / "system"
    return Kernel(folder.name, folder, system.read_text().strip() if system.exists() else LAB_SUITE)


def stock(name):
    system = name if name in SUITES or name in MACHINES else LAB_SUITE
    return Kernel(name, cached(f"kernels/{name}", lambda folder: _fetch(name, folder)), system)


def _fetch(name, folder):
    suite = LAB_SUITE if name in FLAVOURS else name
    archive = Archive(suite, folder / "apt", MACHINES[name].debian if name in MACHINES else "amd64")
    image, = (p for p in archive.depends(f"linux-image-{FLAVOURS.get(name, 'amd64')}")
              if p.startswith("linux-image-"))
    release = image.removeprefix("linux-image-")
    (folder / "release").write_text(release + "\n")
    (folder / "usr/lib").mkdir(parents=True)
    (folder / "lib").symlink_to("usr/lib")

    # Newer suites split the kernel over several packages.
    for package in [image] + [p for p in archive.depends(image) if p.endswith(release)]:
        archive.unpack(package, folder)
    shutil.copy(next(p for p in folder.rglob("vmlinu[xz]*") if p.is_file()), folder / "vmlinuz")
    call("depmod", "-b", folder, release)

    modules = [f"*/{module}.ko" for module in DEBUG_MODULES.get(name, ())]
    # Only this kernel's dumps do not say where kallsyms lies.
    symbols = [f"*/boot/System.map-{release}"] * (name == "bullseye")
    archive.unpack(f"{image}-dbg", folder, f"*/boot/vmlinux-{release}", *symbols, *modules)
    vmlinux = folder / f"usr/lib/debug/boot/vmlinux-{release}"
    if vmlinux.is_symlink():
        vmlinux = vmlinux.resolve()
        archive.unpack(f"{image}-dbg", folder, f"./{vmlinux.relative_to(folder)}")
    vmlinux.rename(folder / "vmlinux")
    # With an index, crash starts in half the time.
    tools = (["GDB=gdb-multiarch", f"OBJCOPY={MACHINES[name].triplet}-objcopy"]
             if name in MACHINES else [])
    call("env", *tools, "gdb-add-index", folder / "vmlinux")
    if suite == LAB_SUITE:
        _fetch_headers(archive, folder, release)
    shutil.rmtree(archive.folder)


def _fetch_headers(archive, folder, release):
    headers = f"linux-headers-{release}"
    parts = [p for p in archive.depends(headers) if p.startswith(("linux-headers", "linux-kbuild"))]
    # The build's own programs run on this machine.
    native = Archive(LAB_SUITE, archive.folder / "native")
    for package in [headers] + parts:
        (native if package.startswith("linux-kbuild") else archive).unpack(package, folder)
    # The packaged Makefile names its other half by the path it would be installed at.
    makefile = folder / "usr/src" / headers / "Makefile"
    makefile.write_text(makefile.read_text().replace(
        "/usr/src/", "$(dir $(lastword $(MAKEFILE_LIST)))../"))
