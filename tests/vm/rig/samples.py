# SPDX-License-Identifier: GPL-2.0-or-later
"""Rebuild the binaries in vmcores-sample/: python3 -m rig.samples"""
import subprocess

from .cache import CACHE, CHECKOUT, call
from .dumps import dump
from .kernels import Kernel

FOLDER = CHECKOUT / "vmcores-sample"
SCENARIOS = {"healthy": {"rounds": 15}, "tx-hang": {}}
MACHINE = {"memory": 384, "buffer_kb": 512, "compress": "-c"}
RESULTS = ("trace", "facts", "dmesg", "stats.cpu0", "stats.cpu1", "qdisc.eth0")


def build_kernel():
    folder = CACHE / "sample-kernel"
    subprocess.run([FOLDER / "build-kernel", folder], check=True)
    return Kernel("sample", folder)


def compress(source, name, *filters):
    with open(FOLDER / name, "wb") as output:
        subprocess.run(["xz", "-c", *filters, "--lzma2=preset=9e", source], stdout=output,
                       check=True)


def main():
    kernel = build_kernel()
    compress(kernel.vmlinux, "vmlinux.xz", "--x86")
    for name, params in SCENARIOS.items():
        made = dump(name, kernel, **MACHINE, **params)
        compress(made.vmcore, f"{name}.vmcore.xz")
        call("tar", "-cJf", FOLDER / f"{name}.results.tar.xz", "-C", made.results,
             "--owner=0", "--group=0", "--mtime=@0", *RESULTS)


if __name__ == "__main__":
    main()
