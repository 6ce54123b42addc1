# SPDX-License-Identifier: GPL-2.0-or-later
"""What netdev-times says when this machine's crash, or the vmlinux, does not fit the dump,
and what it loads."""
import dataclasses
import json
import os
import subprocess

import pytest

from rig import SUITES, dump, kernels
from rig.cache import CHECKOUT, call
from support import crash, patch


def wrapper(vmlinux, vmcore):
    return subprocess.run([CHECKOUT / "packaging/netdev-times", vmlinux, vmcore, "diagnose"],
                          capture_output=True, text=True, timeout=600)


@pytest.mark.matrix
def test_newer_kernels_are_explained(suite):
    made = dump("healthy", kernel=suite)
    done = wrapper(made.vmlinux, made.vmcore)
    if SUITES.index(suite) <= SUITES.index("bookworm"):
        assert done.returncode == 0 and done.stdout.startswith("VERDICT  clear")
    else:
        assert (done.returncode, done.stdout) == (2, "")
        assert f"too old for this dump, of kernel {kernels.stock(suite).release}" in done.stderr


def test_vmlinux_of_another_kernel():
    done = wrapper(crash.sample("healthy").vmlinux, dump("healthy").vmcore)
    assert (done.returncode, done.stdout) == (2, "")
    assert "is not the kernel of" in done.stderr


def without_btf(made, folder):
    patch.write_kdump(made, folder / "zlib", "-c")
    made = dataclasses.replace(made, vmcore=folder / "zlib")
    place, = crash.run(made, ["sym __start_BTF"], extend=False)
    patched = patch.Patched(made)
    patched.write(*patch.physical(made, [int(place.split()[0], 16)]), bytes(8))
    return patched.save(folder / "vmcore")


def test_module_debug_info_stands_in_for_btf(tmp_path):
    made = dump("tx-hang", nic="virtio", format="elf")
    expected, = crash.documents(made, "rings dev=eth0")
    bare = without_btf(made, tmp_path)
    assert "mod -s" in crash.run(bare, ["netdev_times rings dev=eth0"])[0]

    debug = tmp_path / "usr/lib/debug"
    (debug / "boot").mkdir(parents=True)
    (debug / f"boot/vmlinux-{kernels.stock(made.kernel).release}").symlink_to(made.vmlinux)
    (debug / "lib").symlink_to(made.vmlinux.parent / "usr/lib/debug/lib")
    shown = call(CHECKOUT / "packaging/netdev-times", bare.vmcore, "rings", "dev=eth0", "json",
                 env={**os.environ, "NETDEV_TIMES_DEBUG_ROOT": str(tmp_path)})
    # The wrapper has already run the mod -s that the first session would need.
    rings = [{**ring, "before_check": None} for ring in expected["rings"]]
    assert rings and json.loads(shown)["rings"] == rings
