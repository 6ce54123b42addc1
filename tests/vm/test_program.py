# SPDX-License-Identifier: GPL-2.0-or-later
"""netdev-times on real dumps with no crash and no vmlinux, and where it needs them after all."""
import dataclasses
import json
import os
import random

import pytest

from rig import SUITES, dump, kernels, lab
from rig.cache import call
from support import crash, patch, program
from support.program import assert_error


def assert_same_as_in_crash(made):
    program.assert_same_json(made, crash.run(made, program.JSON_COMMANDS))


@pytest.mark.matrix
def test_every_kernel(suite):
    assert_same_as_in_crash(dump("tx-hang", kernel=suite))


def test_other_kernels(other_kernel):
    assert_same_as_in_crash(dump("tx-hang", kernel=other_kernel))


def test_symbols_of_functions_alone_are_named_as_the_cause(other_kernel):
    if other_kernel != "bookworm-arm64":
        pytest.skip("its kallsyms is not known to lack the variables")
    assert_error(program.alone(dump("tx-hang", kernel=other_kernel).vmcore), "CONFIG_KALLSYMS_ALL")


@pytest.mark.quick
@pytest.mark.parametrize("share", [0.1, 0.5, 0.85, 0.999])
def test_a_dump_that_is_cut_short_says_so_and_is_never_clear(share, tmp_path):
    whole = lab.dump_of("twin-shaped shaper=netem").vmcore.read_bytes()
    (tmp_path / "vmcore").write_bytes(whole[:int(share * len(whole))])
    done = program.alone(tmp_path / "vmcore", "diagnose")
    assert done.returncode in (2, 3) and "the dump is cut short" in done.stdout + done.stderr


@pytest.mark.quick
def test_overwritten_bytes_never_kill_it(tmp_path):
    whole, chance = lab.dump_of("twin-shaped shaper=netem").vmcore.read_bytes(), random.Random(1)
    for _ in range(20):
        damaged = bytearray(whole)
        for _ in range(200):
            damaged[chance.randrange(8192, len(whole))] = chance.randrange(256)
        (tmp_path / "vmcore").write_bytes(damaged)
        assert "reading ended" not in program.alone(tmp_path / "vmcore", "diagnose").stderr


def test_a_system_map_of_another_kernel_is_refused(tmp_path):
    (tmp_path / "System.map").write_text(call("nm", "-n", crash.sample("healthy").vmlinux))
    assert_error(program.alone(tmp_path / "System.map", dump("tx-hang", kernel="bullseye").vmcore),
                 "is not the System.map of")


@pytest.mark.matrix
def test_a_crash_that_is_too_old_is_named(suite):
    made = dump("healthy", kernel=suite)
    done = program.run("--no_panic", made.vmlinux, made.vmcore, "diagnose")
    if SUITES.index(suite) <= SUITES.index("bookworm"):
        assert done.returncode == 0 and done.stdout.startswith("VERDICT  clear")
    else:
        assert_error(done, f"too old for this dump, {kernels.stock(suite).release}")


def test_vmlinux_of_another_kernel():
    assert_error(program.run("--no_panic", crash.sample("healthy").vmlinux, dump("healthy").vmcore),
                 "is not the kernel of")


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
    shown = call(program.PROGRAM, bare.vmcore, "rings", "dev=eth0", "json",
                 env={**os.environ, "NETDEV_TIMES_DEBUG_ROOT": str(tmp_path)})
    # The program has already run the mod -s that the first session would need.
    rings = [{**ring, "before_check": None} for ring in expected["rings"]]
    assert rings and json.loads(shown)["rings"] == rings
