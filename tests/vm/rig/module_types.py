# SPDX-License-Identifier: GPL-2.0-or-later
"""The types of Debian's network drivers, as one file of raw BTF for each module."""
import gzip
import lzma
import shutil
import struct
import subprocess

from .cache import cached, call, digest
from .debian import Archive

MODULES = ("bnxt_en", "e1000", "e1000e", "ena", "hv_netvsc", "i40e", "iavf", "ice", "igb", "igc",
           "ixgbe", "mlx4_en", "mlx5_core", "r8169", "tg3", "tun", "veth", "virtio_net",
           "virtio_ring", "vmxnet3")


def module_types(suite):
    """A folder with vmlinux.btf and MODULE.btf, and each module's symbols in MODULE.symbols.

    A module that has no file there is built in. A file named `standalone` says that the modules'
    types were made from their debug info, and so do not build on those of vmlinux.
    """
    return cached(f"module-types/{suite}-{digest(*MODULES)}", lambda folder: _fetch(suite, folder))


def _btf_of(elf, output):
    call("objcopy", "--dump-section", f".BTF={output}", elf, "/dev/null")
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


def _modules_in(tree):
    for path in list(tree.rglob("*.ko*")):
        name = path.name.split(".")[0]
        if name in MODULES:
            if path.suffix == ".xz":
                call("unxz", path)
            yield name, path.with_name(f"{name}.ko")


def _fetch(suite, folder):
    work = folder / "work"
    archive = Archive(suite, work / "apt")
    image, = (p for p in archive.depends("linux-image-amd64") if p.startswith("linux-image-"))
    release = image.removeprefix("linux-image-")
    (folder / "release").write_text(release + "\n")
    for package in [image] + [p for p in archive.depends(image) if p.endswith(release)]:
        archive.unpack(package, work)
    _unpack_image(next(p for p in work.rglob("vmlinuz*") if p.is_file()), work / "vmlinux")
    _btf_of(work / "vmlinux", folder / "vmlinux.btf")

    lacking = []
    for name, path in _modules_in(work):
        (folder / f"{name}.symbols").write_text(call("nm", "-j", "--defined-only", path))
        if not _btf_of(path, folder / f"{name}.btf"):
            lacking.append(f"*/{name}.ko")
    if lacking:
        (folder / "standalone").touch()
        (work / "debug").mkdir()
        archive.unpack(f"{image}-dbg", work / "debug", *lacking)
        for name, path in _modules_in(work / "debug"):
            call("pahole", f"--btf_encode_detached={folder}/{name}.btf", path)
    shutil.rmtree(work)
