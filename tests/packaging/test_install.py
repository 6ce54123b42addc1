# SPDX-License-Identifier: GPL-2.0-or-later
"""make install and make uninstall."""
import shutil
import subprocess

from rig.cache import call
from support import crash

PROGRAM_LIBRARIES = ("libkdumpfile10", "libarchive13", "libtracecmd1", "libelf1", "libcjson1")


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


def install_from_deleted_clone(source, system, *variables):
    call("make", "-j2", "-C", source, "install", f"DESTDIR={system.root}", *variables)
    shutil.rmtree(source)


def test_install_outlives_its_clone(clone, system):
    system.install("crash", "libtraceevent1", *PROGRAM_LIBRARIES)
    install_from_deleted_clone(clone(), system)
    system.assert_charts_and_diagnoses()


def test_static_build_needs_no_libtraceevent(clone, system):
    system.install("crash")
    install_from_deleted_clone(clone(), system, "STATIC=1")
    assert system.run("find /usr -name 'libtraceevent*'") == ""
    assert call("nm", "-D", "--defined-only", *system.root.glob("usr/lib*/crash/*/netdev*")) == ""
    system.assert_charts()


def test_extension_builds_without_the_programs_libraries(clone):
    source = clone()
    done = subprocess.run(["make", "-j2", "-C", source, "CFLAGS=-O0", "LTO=",
                           "PROGRAM_LIBRARIES=not-installed"], capture_output=True, text=True)
    assert done.returncode == 0 and "netdev-times is left out" in done.stderr
    assert (source / "netdev_times.so").exists()


def test_private_prefix_flags_and_uninstall(clone, tmp_path):
    source, prefix = clone(), tmp_path / "prefix"
    compiler = tmp_path / "logging-cc"
    compiler.write_text(f'#!/bin/sh\necho "$@" >>{tmp_path}/calls\nexec gcc "$@"\n')
    compiler.chmod(0o755)
    make = ["make", "-j2", "-C", source, f"PREFIX={prefix}", f"CC={compiler}", "CFLAGS=-O0 -DOURS",
            "LDFLAGS=-Wl,-z,nodump"]
    assert f'CRASH_EXTENSIONS="{prefix}/lib/crash/extensions"' in call(*make, "install")
    calls = (tmp_path / "calls").read_text().splitlines()
    assert all("-DOURS" in line for line in calls if " -c " in line)
    assert "-Wl,-z,nodump" in calls[-1]
    assert files_in(prefix) == {
        "bin/netdev-times", "sbin/netdev-times-record", "lib/crash/extensions/netdev_times.so",
        "lib/systemd/system/netdev-times-record.service", "etc/netdev-times-record.conf",
        "share/man/man1/netdev-times.1", "share/man/man7/netdev_times.7",
        "share/man/man8/netdev-times-record.8"}
    unit = (prefix / "lib/systemd/system/netdev-times-record.service").read_text()
    assert f"ExecStart={prefix}/sbin/" in unit and f"--config=-{prefix}/etc/" in unit
    sample = crash.sample("healthy")
    assert call(prefix / "bin/netdev-times", sample.vmlinux, sample.vmcore,
                "diagnose").startswith("VERDICT  clear")

    call(*make, "uninstall")
    assert files_in(prefix) == set()


def test_install_without_scdoc_installs_nothing_else(clone, tmp_path):
    tools, prefix = tmp_path / "tools", tmp_path / "prefix"
    tools.mkdir()
    for name in ("make", "sed", "install", "mkdir", "find", "grep"):
        (tools / name).symlink_to(shutil.which(name))
    done = subprocess.run(["make", "-C", clone(), "install-recorder", f"PREFIX={prefix}"],
                          env={"PATH": str(tools)}, capture_output=True, text=True)
    assert done.returncode == 0 and "scdoc is not installed" in done.stderr
    assert "need-packages" not in done.stdout
    assert "sbin/netdev-times-record" in files_in(prefix) and not (prefix / "share").exists()


def test_edited_settings_survive(clone, tmp_path):
    stage = tmp_path / "a staging folder"
    make = ["make", "-C", clone(), f"DESTDIR={stage}", "CC=false"]
    call(*make, "install-recorder")
    settings = stage / "etc/netdev-times-record.conf"
    settings.write_text('OPTIONS="--watch"\n')
    call(*make, "install-recorder")
    call(*make, "uninstall")
    assert files_in(stage) == {"etc/netdev-times-record.conf"}
    assert settings.read_text() == 'OPTIONS="--watch"\n'
