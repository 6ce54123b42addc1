# SPDX-License-Identifier: GPL-2.0-or-later
"""netdev-times on the samples, whose kernel has no BTF, so that it runs real crash."""
import functools
import gzip
import json
import os
import re
import shutil
import stat
import subprocess

import pytest

from rig.cache import CHECKOUT, call
from support import crash, program
from support.program import PROGRAM, assert_error

AWKWARD = "-a dump's \"name\"; $(touch ran) `touch ran` | \\ * é"


@pytest.fixture
def run(tmp_path):
    return functools.partial(program.run, cwd=tmp_path)


def files(name="tx-hang"):
    return crash.sample(name).vmlinux, crash.sample(name).vmcore


def fake_crash(folder, body, release=None):
    path = folder / "fake-crash"
    osrelease = f"echo '{release}'; exit" if release else 'exec crash "$@"'
    path.write_text('#!/bin/sh\ncase $1 in\n--version) echo; echo "crash 1.2.3"; exit ;;\n'
                    f"--osrelease) {osrelease} ;;\nesac\n{body}\n")
    path.chmod(0o755)
    return {"NETDEV_TIMES_CRASH": str(path)}


@pytest.mark.parametrize("name, status, verdict", [
    ("healthy", 0, "clear"), ("tx-hang", 1, "fault")])
def test_verdict_is_the_exit_status(run, name, status, verdict):
    done = run(*files(name), "diagnose", "json")
    assert (done.returncode, json.loads(done.stdout)["verdict"], done.stderr) == (
        status, verdict, "")


def test_unknown_verdict(run, tmp_path):
    unsure = fake_crash(tmp_path, 'echo "VERDICT  unknown" >output; '
                                  'echo unknown >"$NETDEV_TIMES_STATUS"')
    done = run(*files(), "diagnose", **unsure)
    assert (done.returncode, done.stdout) == (3, "VERDICT  unknown\n")


def test_output_is_the_extensions_alone(run):
    expected, = crash.run(crash.sample("tx-hang"), ["netdev_times tx dev=eth*"])
    done = run("--no_modules", "--kaslr=auto", *files(), "tx", "--dev", "eth*")
    assert (done.returncode, done.stdout, done.stderr) == (0, expected, "")


def test_awkward_file_names_are_only_names(run, tmp_path):
    vmlinux, vmcore = files()
    # crash unpacks a compressed kernel through the shell.
    with open(tmp_path / f"{AWKWARD}.gz", "wb") as file, \
            gzip.GzipFile("vmlinux", "wb", 1, file) as packed:
        packed.write(vmlinux.read_bytes())
    (tmp_path / AWKWARD).symlink_to(vmcore)
    for name in (".crashrc", ".gdbinit"):
        (tmp_path / name).write_text(f"!touch {tmp_path}/ran\n")
    (tmp_path / "netdev_times.so").write_text("not the extension")
    done = run("--", f"{AWKWARD}.gz", AWKWARD, "diagnose")
    assert done.returncode == 1 and done.stdout.startswith("VERDICT  fault")
    assert not (tmp_path / "ran").exists()


def test_words_and_file_names_reach_the_extension_as_typed(run, tmp_path):
    name = f"{AWKWARD} отчёт.html"
    done = run(*files(), "export", f"-out={name}", "loss=5%", "last=2 s", "json")
    assert (done.returncode, json.loads(done.stdout)["export"]["path"]) == (0, name)
    assert (tmp_path / name).read_text().startswith("<!")
    assert not (tmp_path / "ran").exists()


def test_old_report_keeps_its_link_and_mode(run, tmp_path):
    old, link = tmp_path / "old.html", tmp_path / "link.html"
    old.write_text("old")
    old.chmod(0o600)
    link.symlink_to(old)
    assert run(*files(), "export", "--out=~/link.html", HOME=str(tmp_path)).returncode == 0
    assert link.is_symlink() and stat.S_IMODE(old.stat().st_mode) == 0o600
    assert old.read_text().startswith("<!")


def test_full_disk_leaves_the_old_report(run, tmp_path):
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    if subprocess.run([*private, "true"]).returncode:
        pytest.skip("needs user namespaces")
    (tmp_path / "small").mkdir()
    script = ('mount -t tmpfs -o size=8k tmpfs small && cd small && echo old >x.html && "$@"; '
              "echo $? $(ls -A) $(cat x.html)")
    done = run(*files(), "export", "x.html", under=[*private, script, "sh"])
    assert "cannot write x.html: No space left on device; nothing was changed" in done.stderr
    assert done.stdout == "2 x.html old\n"


def test_word_that_crash_would_interpret(run, tmp_path):
    word = f"tx|touch {tmp_path}/ran"
    assert_error(run(*files(), word, f"!touch {tmp_path}/ran", ">ran", "tx\nquit"),
                 'unknown word "tx|touch')
    assert_error(run("--machdep", word, *files()), "is not a value for --machdep")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("before, after, cause", [
    (["-i", "commands"], [], "-i is not among the options"),
    (["--json"], [], "ours go after VMCORE"),
    ([], ["export", "out=missing/a.html"], "missing/a.html: No such file or directory"),
    ([], ["tx"] * 1000 + ["txx"], "txx")])
def test_bad_arguments(run, before, after, cause):
    assert_error(run(*before, *files(), *after), cause)


def test_missing_pieces(run):
    vmlinux, _ = files()
    assert_error(run(), "name a vmcore")
    assert_error(run(vmlinux), "name a vmlinux and a vmcore")
    assert_error(run(CHECKOUT / "COPYING", "diagnose"), "is neither a vmlinux nor a dump")
    assert_error(run(vmlinux, "no such"), "no such: no such file")
    assert_error(run(vmlinux, "."), "with no dump, trace or kernel log in it")
    assert_error(run(*files(), NETDEV_TIMES_CRASH="no-crash"), "no-crash was not found")
    assert_error(run(*files(), NETDEV_TIMES_SO=str(CHECKOUT / "COPYING")), "could not load")


def place(root, name):
    path = root / name.format(call("crash", "--osrelease", files()[1]).strip())
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


@pytest.mark.parametrize("name", [
    "usr/lib/debug/boot/vmlinux-{}", "usr/lib/debug/lib/modules/{}/vmlinux"])
def test_vmlinux_of_the_debug_package_is_found(run, tmp_path, name):
    vmlinux, vmcore = files()
    place(tmp_path, name).symlink_to(vmlinux)
    (tmp_path / "diagnose").write_text("a file that has the name of a view")
    done = run(vmcore, "diagnose", NETDEV_TIMES_DEBUG_ROOT=str(tmp_path))
    assert done.returncode == 1 and done.stdout.startswith("VERDICT  fault")


def test_kernel_with_a_separate_debug_file_is_found(run, tmp_path):
    vmlinux, vmcore = files()
    debug = place(tmp_path, "usr/lib/debug/boot/vmlinux-{}.debug")
    call("objcopy", "--only-keep-debug", vmlinux, debug)
    assert_error(run(vmcore, NETDEV_TIMES_DEBUG_ROOT="."), "needs its kernel too")
    kernel = place(tmp_path, "boot/vmlinux-{}")
    call("objcopy", "--strip-debug", f"--add-gnu-debuglink={debug}", vmlinux, kernel)
    call("gzip", "-1", kernel)
    done = run(vmcore, "diagnose", NETDEV_TIMES_DEBUG_ROOT=".")
    assert done.returncode == 1 and done.stdout.startswith("VERDICT  fault"), done.stderr


@pytest.mark.parametrize("release, package", [
    ("4.18.0-553.el8_10.x86_64", "kernel-debuginfo-4.18.0-553.el8_10.x86_64"),
    ("4.18.0-553.rt7.342.el8_10.x86_64", "kernel-rt-debuginfo-4.18.0-553.rt7.342.el8_10.x86_64"),
    ("5.14.0-570.el9.aarch64+64k", "kernel-64k-debuginfo-5.14.0-570.el9.aarch64"),
    ("6.1.0-9-cloud-amd64", "linux-image-6.1.0-9-cloud-amd64-dbg"),
    ("5.15.0-91-generic", "linux-image-5.15.0-91-generic-dbgsym"),
    ("5.14.21-150500.55.7-default", "kernel-default-debuginfo for 5.14.21-150500.55.7"),
    ("6.6.0-mine", "its debug package")])
def test_missing_debug_package_is_named(run, tmp_path, release, package):
    assert_error(run(files()[1], **fake_crash(tmp_path, "", release)), f"Install {package},")


def test_file_that_is_no_dump(run, tmp_path):
    (tmp_path / "noise").write_bytes(bytes(range(256)) * 1000)
    assert_error(run(files()[0], "noise"), "could not open")


def test_dump_that_was_cut_short(run, tmp_path):
    vmlinux, vmcore = files()
    (tmp_path / "cut").write_bytes(vmcore.read_bytes()[:300_000])
    assert_error(run(vmlinux, "cut"), "cut short")


def test_crash_that_is_too_old(run, tmp_path):
    old = fake_crash(tmp_path, 'echo "crash: invalid structure member offset: a_b"; exit 1')
    assert_error(run(*files(), **old), "crash 1.2.3 is probably too old for this dump")


def test_crash_that_dies_gives_no_verdict(run, tmp_path):
    dying = fake_crash(tmp_path, 'echo "VERDICT  cl" >output; kill -KILL $$')
    assert_error(run(*files(), "diagnose", **dying), "during the command")


def test_manual_lists_the_options_passed_on():
    source = (CHECKOUT / "extension/program/arguments.c").read_text()
    parser = source.split("#define CRASH_FLAGS")[1].split("#define VALUE_")[0].replace('"', " ")
    manual = (CHECKOUT / "docs/man/netdev-times.1.scd").read_text()
    listed = manual.split("# CRASH OPTIONS")[1].split("# EXIT")[0]
    option = r"(?<=\s)--?[A-Za-z_]+(?=[\s)])"
    assert set(re.findall(option, listed)) == set(re.findall(option, parser))


def test_triage_recipes_in_the_manual(tmp_path):
    page = (CHECKOUT / "docs/scripting.md").read_text()
    sessions = re.findall(r"(?m)^    \$ ((?:.*\\\n)*.*)\n((?:    [^$].*\n)*)", page)
    assert len(sessions) >= 3
    for name in ("healthy", "tx-hang"):
        (tmp_path / "dumps" / name).mkdir(parents=True)
        shutil.copy(files(name)[1], tmp_path / "dumps" / name / "vmcore")
    (tmp_path / "vmlinux").symlink_to(files()[0])
    environment = {**os.environ, "HOME": str(tmp_path),
                   "PATH": f"{PROGRAM.parent}:{os.environ['PATH']}"}
    for command, shown in sessions:
        done = subprocess.run(command, shell=True, cwd=tmp_path, env=environment,
                              capture_output=True, text=True, timeout=300)
        assert done.stdout == re.sub(r"(?m)^    ", "", shown), done.stderr
