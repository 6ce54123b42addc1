# SPDX-License-Identifier: GPL-2.0-or-later
"""Every kernel has each row of layout.def that is not marked as optional."""
import lzma
import os
from pathlib import Path

import pytest

from rig import SUITES
from rig.cache import CHECKOUT, call
from rig.module_types import module_types

PROGRAM = Path(os.environ.get("NETDEV_TIMES_BUILD", CHECKOUT / "build")) / "resolve-rows"
FOLDER = os.environ.get("NETDEV_TIMES_BTF")


def assert_needed_rows_resolve(folder, kernel):
    rows = [line.split("\t")[1:] for line in call(PROGRAM, folder, kernel).splitlines()]
    assert rows
    # The types of a module are not in the kernel's file.
    assert [paths for answer, kind, paths in rows
            if (answer, kind) == ("missing", "needed") and "@" not in paths] == []


@pytest.mark.parametrize("release", SUITES)
def test_debian(release):
    assert_needed_rows_resolve(module_types(release), "vmlinux")


@pytest.mark.skipif(not FOLDER, reason="needs make test-layouts BTF=FOLDER")
@pytest.mark.parametrize("path", sorted(Path(FOLDER).glob("*.btf*")) if FOLDER else [None], ids=str)
def test_folder(path, tmp_path):
    data = path.read_bytes()
    (tmp_path / "kernel.btf").write_bytes(lzma.decompress(data) if path.suffix == ".xz" else data)
    assert_needed_rows_resolve(tmp_path, "kernel")
