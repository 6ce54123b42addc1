# SPDX-License-Identifier: GPL-2.0-or-later
"""The types of Debian's network drivers, as one file of raw BTF for each module."""
import gzip
import lzma
import shutil
import struct
import subprocess
from pathlib import Path

from .cache import cached, call, digest
from .debian import Archive

X86_MODULES = ("be2net", "bnx2x", "bnxt_en", "cxgb4", "e1000", "e1000e", "ena", "enic", "gve",
               "hv_netvsc", "i40e", "iavf", "ice", "idpf", "igb", "igbvf", "igc", "ixgbe",
               "ixgbevf", "mana", "mlx4_en", "mlx5_core", "qede", "r8169", "sfc", "tg3", "tun",
               "veth", "virtio_net", "virtio_ring", "vmxnet3", "xen_netfront")
POWER_MODULES = ("ibmveth", "ibmvnic")
MODULES = X86_MODULES + POWER_MODULES
POWER = "bookworm-ppc64el"


def module_types(suite):
    """A folder with vmlinux.btf and MODULE.btf, and each module's symbols in MODULE.symbols.

    A module's types build on those in MODULE.base.btf, unless they were made from its debug info.
    A module that is built in has only that file, and one that the kernel lacks has none.
    """
    return cached(f"module-types/{suite}-{digest(*MODULES)}", lambda folder: _fetch(suite, folder))


def _btf_of(elf, output):
    call("objcopy", "-I", "elf64-little", "--dump-section", f".BTF={output}", elf, "/dev/null")
    return output.exists()


def _unpack_image(image, output):
    """The x86 boot protocol says where in the image the compressed kernel is."""
    data = image.read_bytes()
    offset, size = struct.unpack_from("<II", data, 0x248)
    payload = data[(data[0x1f1] + 1) * 512 + offset:][:size]
    if payload.startswith(b"\xfd7zXZ"):
        output.write_bytes(lzma.LZMADecompressor().decompress(payload))
    elif payload.startswith(b"\x1f\x8b"):
        output.write_bytes(gzip.decompress(payload))
    else:
        with output.open("wb") as file:
            subprocess.run(["zstd", "-dc"], input=payload[:-4], stdout=file, check=True)


def _module_name(path):
    return path.name.split(".")[0].replace("-", "_")


def _modules_in(tree, wanted):
    for path in list(tree.rglob("*.ko*")):
        if _module_name(path) in wanted:
            if path.suffix == ".xz":
                call("unxz", path)
                path = path.with_suffix("")
            yield _module_name(path), path


def _fetch(suite, folder):
    work = folder / "work"
    flavour, wanted = ("powerpc64le", POWER_MODULES) if suite == POWER else ("amd64", X86_MODULES)
    suite, *architecture = suite.split("-")
    archive = Archive(suite, work / "apt", *architecture)
    image, = (p for p in archive.depends(f"linux-image-{flavour}") if p.startswith("linux-image-"))
    release = image.removeprefix("linux-image-")
    (folder / "release").write_text(release + "\n")
    for package in [image] + [p for p in archive.depends(image) if p.endswith(release)]:
        archive.unpack(package, work)
    if flavour == "amd64":
        _unpack_image(next(p for p in work.rglob("vmlinuz*") if p.is_file()), work / "vmlinux")
        _btf_of(work / "vmlinux", folder / "vmlinux.btf")

    lacking = []
    for path in next(work.rglob("modules.builtin")).read_text().split():
        if _module_name(Path(path)) in wanted:
            (folder / f"{_module_name(Path(path))}.base.btf").symlink_to("vmlinux.btf")
    for name, path in _modules_in(work, wanted):
        (folder / f"{name}.symbols").write_text(call("nm", "-j", "--defined-only", path))
        if _btf_of(path, folder / f"{name}.btf"):
            (folder / f"{name}.base.btf").symlink_to("vmlinux.btf")
        else:
            lacking.append(f"*/{path.name}")
    if lacking:
        (work / "debug").mkdir()
        archive.unpack(f"{image}-dbg", work / "debug", *lacking)
        for name, path in _modules_in(work / "debug", wanted):
            call("pahole", f"--btf_encode_detached={folder}/{name}.btf", path)
    shutil.rmtree(work)
