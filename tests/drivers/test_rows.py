# SPDX-License-Identifier: GPL-2.0-or-later
"""Each driver's file names what its real module has."""
import collections
import functools
import os
from pathlib import Path

import pytest

from rig import SUITES
from rig.cache import CHECKOUT, call
from rig.module_types import MODULES, POWER, module_types

Row = collections.namedtuple("Row", "module answer kind text")
KERNELS = (*SUITES, POWER)
# Only Amazon's own releases of ena have it.
OUT_OF_TREE = {("ena", "?persistent_ka_stats.rx_drops")}


@functools.cache
def rows(suite):
    program = Path(os.environ.get("NETDEV_TIMES_BUILD", CHECKOUT / "build")) / "resolve-rows"
    return [Row(*line.split("\t")) for line in call(program, module_types(suite)).splitlines()]


def functions(suite, module):
    path = module_types(suite) / f"{module}.symbols"
    return {name.split(".")[0] for name in path.read_text().split()} if path.exists() else set()


@pytest.mark.parametrize("release", KERNELS)
def test_every_row_resolves(release):
    assert rows(release)
    assert [row for row in rows(release)
            if row.answer == "missing" and not row.text.startswith("?")] == []


def test_every_driver_is_in_some_kernel():
    # virtio_net is read through virtio_ring, and Debian does not build ibmvnic.
    assert (set(MODULES) ^ {row.module for suite in KERNELS for row in rows(suite)}
            == {"virtio_net", "ibmvnic"})


def test_a_row_that_some_kernels_lack_resolves_on_another():
    every = [row for suite in KERNELS for row in rows(suite)]
    found = {(row.module, row.text) for row in every if row.answer == "found"}
    assert {(row.module, row.text) for row in every} - found == OUT_OF_TREE


@pytest.mark.parametrize("release", KERNELS)
def test_the_named_functions_are_the_modules_own(release):
    for row in rows(release):
        module = "virtio_net" if row.module == "virtio_ring" else row.module
        if row.kind == "xmit":
            assert set(row.text.split()) <= functions(release, module), row
        # The compiler inlines some, and not the same ones in every release.
        if row.kind == "reset":
            assert set(row.text.split()) & functions(release, module), row
