# SPDX-License-Identifier: GPL-2.0-or-later
"""What netdev-times says when this machine's crash, or the vmlinux, does not fit the dump."""
import subprocess

import pytest

from rig import SUITES, dump, kernels
from rig.cache import CHECKOUT
from support import crash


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
