# SPDX-License-Identifier: GPL-2.0-or-later
"""The guest's file system: a cached base for each kernel, plus one scenario's files."""
import lzma
import re
import shutil
from pathlib import Path

from . import chroots
from .cache import VM, cached, call, digest
from .foreign import unpacked

GUEST = VM / "guest"
PROGRAMS = ("ip", "tc", "ss", "nstat", "ethtool", "dash")
TOOLS = ("traffic", "service", "requests", "probe", "xsk", "users")
DISK_MODULES = ("virtio_pci", "virtio_blk")
MODULES = DISK_MODULES + (
    "qemu_fw_cfg", "virtio_console", "e1000", "virtio_net", "veth", "dummy", "tun", "bonding",
    "bridge", "8021q", "sch_tbf", "sch_netem", "sch_fq_codel", "sch_fq", "sch_htb", "macvlan",
    "tcp_diag", "udp_diag")


def build(kernel, files, settings, output):
    """Write the initramfs. files maps a guest path to a host Path or to text."""
    files = {"/init": GUEST / "init",
             **{f"/bin/{name}": _guest_tool(kernel, name) for name in TOOLS},
             **{f"/rig/{path.name}": path for path in GUEST.glob("*.sh")}, **files}
    if settings["fault_module"] == "1":
        files["/rig/netdev_faults.ko"] = _fault_module(kernel)
    tree = output.with_suffix(".tree")
    for name, source in files.items():
        _put(tree, name, source)
    origin = unpacked(settings["packages"].split()) if settings["packages"] else kernel.foreign
    for program in settings["programs"].split():
        _add_program(tree, program, origin)
    extra = {*settings["modules"].split(), settings["nic"], settings["peer_nic"]}
    if extra := sorted(extra - {"", "virtio", *MODULES}):
        _add_modules(tree, kernel, [*MODULES, *extra])
    _pack(tree, output)
    output.write_bytes(_base(kernel).read_bytes() + output.read_bytes())


def _base(kernel):
    def fill(folder):
        tree = folder / "tree"
        _busybox_system(tree, kernel, MODULES)
        for program in PROGRAMS:
            _add_program(tree, program, kernel.foreign)
        if not kernel.foreign:
            _add_program(tree, "kexec")
            _put(tree, "/boot/vmlinuz", kernel.image)
            _capture_system(kernel, folder / "capture")
            _pack(folder / "capture", tree / "boot/capture.cpio")
        _pack(tree, folder / "base.cpio")

    key = digest(kernel.image, kernel.system, Path(__file__), GUEST / "capture")
    return cached(f"guest/base-{kernel.name}-{key}", fill) / "base.cpio"


def _capture_system(kernel, tree):
    """What kdump boots into. makedumpfile must be as new as the kernel that it reads."""
    _busybox_system(tree, kernel, DISK_MODULES)
    _put(tree, "/init", GUEST / "capture")
    _add_program(tree, "makedumpfile",
                 suite=None if kernel.system in chroots.HOST_KERNELS else kernel.system)


def _busybox_system(tree, kernel, modules):
    for name in ("bin", "sbin", "dev", "proc", "sys", "tmp", "run", "var", "etc"):
        (tree / name).mkdir(parents=True)
    (tree / "var/run").symlink_to("../run")
    _put(tree, "/bin/busybox",
         kernel.foreign.find("busybox") if kernel.foreign else Path(shutil.which("busybox")))
    for applet in set(call("busybox", "--list").split()) - {"busybox", *PROGRAMS}:
        (tree / "bin" / applet).symlink_to("busybox")
    (tree / "sbin/modprobe").symlink_to("../bin/busybox")
    _add_modules(tree, kernel, modules)


def _add_modules(tree, kernel, modules):
    folder = tree / "lib/modules" / kernel.release
    folder.mkdir(parents=True)
    for path in kernel.module_files(modules):
        data = lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()
        (folder / path.name.removesuffix(".xz")).write_bytes(data)
    call("depmod", "-b", tree, kernel.release)


def _add_program(tree, name, foreign=None, suite=None):
    """Copy a program and its libraries from the host, unpacked packages or a suite's chroot."""
    if foreign:
        program = foreign.find(name)
        for target, source in {f"/bin/{name}": program, **foreign.libraries(program)}.items():
            _put(tree, target, source)
        return

    def read(*argv):
        return call(*(chroots.command(suite, argv) if suite else argv))

    program = read("sh", "-c", f"command -v {name}").strip()
    libraries = re.findall(r"(/\S+) \(0x", read("ldd", program))
    sources = read("realpath", program, *libraries).split()
    for target, source in zip([f"/bin/{name}"] + libraries, sources):
        _put(tree, target, Path(f"{chroots.root(suite) if suite else ''}{source}"))


def _cross_prefix(kernel):
    return f"{kernel.foreign.triplet}-" if kernel.foreign else ""


def _guest_tool(kernel, name):
    source, gcc = GUEST / f"{name}.c", f"{_cross_prefix(kernel)}gcc"
    return cached(f"guest/{name}-{digest(source, GUEST / 'words.h', gcc)}", lambda folder: call(
        gcc, "-O2", "-Wall", "-Wextra", "-static", "-s", "-o", folder / name, source)) / name


def _fault_module(kernel):
    sources = sorted((GUEST / "faults").iterdir())

    def fill(folder):
        for source in sources:
            shutil.copy(source, folder)
        call("make", "-C", kernel.headers, f"M={folder}", "CONFIG_DEBUG_INFO_BTF_MODULES=",
             f"CROSS_COMPILE={_cross_prefix(kernel)}", "modules")

    return cached(f"guest/faults-{digest(kernel.image, *sources)}", fill) / "netdev_faults.ko"


def _put(tree, name, source):
    target = tree / name.lstrip("/")
    target.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(source, str):
        target.write_text(source)
    elif source.is_dir():
        shutil.copytree(source, target, dirs_exist_ok=True)
    else:
        shutil.copy(source, target)


def _pack(tree, output):
    names = "".join(f"{path.relative_to(tree)}\n" for path in sorted(tree.rglob("*")))
    call("cpio", "--quiet", "-o", "-H", "newc", "-R", "0:0", "-O", output, cwd=tree, input=names)
    shutil.rmtree(tree)
