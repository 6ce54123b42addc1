# SPDX-License-Identifier: GPL-2.0-or-later
"""netdev-times, the wrapper for scripts, with real crash on the samples."""
import gzip
import json
import os
import re
import shutil
import subprocess

import pytest

from rig.cache import CHECKOUT
from support import crash

WRAPPER = CHECKOUT / "packaging/netdev-times"
AWKWARD = "-a dump's \"name\"; $(touch ran) `touch ran` | \\ * é"


@pytest.fixture
def wrapper(tmp_path):
    """Runs it in an empty folder, and checks that it leaves no temporary files."""
    temporary = tmp_path / "temporary files"
    temporary.mkdir()

    def run(*arguments, **variables):
        done = subprocess.run([WRAPPER, *arguments], cwd=tmp_path, capture_output=True, text=True,
                              env={**os.environ, "TMPDIR": str(temporary), **variables},
                              timeout=300)
        assert not list(temporary.iterdir())
        return done
    return run


def files(name="tx-hang"):
    return crash.sample(name).vmlinux, crash.sample(name).vmcore


def fake_crash(folder, body):
    path = folder / "fake-crash"
    path.write_text('#!/bin/sh\ncase $1 in\n--version) echo; echo "crash 1.2.3"; exit ;;\n'
                    f"--osrelease) exec crash \"$@\" ;;\nesac\n{body}\n")
    path.chmod(0o755)
    return {"NETDEV_TIMES_CRASH": str(path)}


def assert_error(done, cause):
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


@pytest.mark.parametrize("name, status, verdict", [
    ("healthy", 0, "clear"), ("tx-hang", 1, "fault")])
def test_verdict_is_the_exit_status(wrapper, name, status, verdict):
    done = wrapper(*files(name), "diagnose", "json")
    assert (done.returncode, json.loads(done.stdout)["verdict"], done.stderr) == (
        status, verdict, "")


def test_unknown_verdict(wrapper, tmp_path):
    unsure = fake_crash(tmp_path, 'echo "VERDICT  unknown" >output; '
                                  'echo unknown >"$NETDEV_TIMES_STATUS"')
    done = wrapper(*files(), "diagnose", **unsure)
    assert (done.returncode, done.stdout) == (3, "VERDICT  unknown\n")


def test_output_is_the_extensions_alone(wrapper):
    expected, = crash.run(crash.sample("tx-hang"), ["netdev_times tx dev=eth*"])
    done = wrapper("--no_modules", "--kaslr=auto", *files(), "tx", "--dev", "eth*")
    assert (done.returncode, done.stdout, done.stderr) == (0, expected, "")


def test_awkward_file_names_are_only_names(wrapper, tmp_path):
    vmlinux, vmcore = files()
    # crash unpacks a compressed kernel through the shell.
    with open(tmp_path / f"{AWKWARD}.gz", "wb") as file, \
            gzip.GzipFile("vmlinux", "wb", 1, file) as packed:
        packed.write(vmlinux.read_bytes())
    (tmp_path / AWKWARD).symlink_to(vmcore)
    for name in (".crashrc", ".gdbinit"):
        (tmp_path / name).write_text(f"!touch {tmp_path}/ran\n")
    (tmp_path / "netdev_times.so").write_text("not the extension")
    done = wrapper("--", f"{AWKWARD}.gz", AWKWARD, "diagnose")
    assert done.returncode == 1 and done.stdout.startswith("VERDICT  fault")
    assert not (tmp_path / "ran").exists()


def test_output_file_may_have_any_name(wrapper, tmp_path):
    writer = fake_crash(tmp_path, r"""name=$(sed -n 's/.* out=\([^ ]*\) .*/\1/p' commands)
        echo contents >"$name"; echo "{\"file\": \"$name\"}" >output; echo ok >status""")
    done = wrapper(*files(), "export", f"out={AWKWARD}.html", "json", **writer)
    assert (done.returncode, json.loads(done.stdout)) == (0, {"file": f"{AWKWARD}.html"})
    assert (tmp_path / f"{AWKWARD}.html").read_text() == "contents\n"


@pytest.mark.parametrize("word", [
    "tx|touch ran", "tx!touch", ">ran", "<ran", "tx;quit", "tx\nquit", "$(id)", "`id`", '"tx"',
    "(tx)", "#", "tx rx", "tx\\", ""])
def test_word_that_crash_would_interpret(wrapper, word):
    assert_error(wrapper(*files(), word), "is not a view or option")
    assert_error(wrapper("--machdep", word, *files()), "is not a view or option")


@pytest.mark.parametrize("before, after, cause", [
    (["-i", "commands"], [], "-i is not among the options"),
    (["--json"], [], "ours go after VMCORE"),
    ([], ["dev=" + "x" * 1500], "too long"),
    ([], ["tx"] * 100, "too many words"),
    ([], ["export", "out"], "needs a file name"),
    ([], ["export", "out=missing/a.html"], "its folder does not exist"),
    ([], ["txx"], "txx")])
def test_bad_arguments(wrapper, before, after, cause):
    assert_error(wrapper(*before, *files(), *after), cause)


def test_missing_pieces(wrapper):
    vmlinux, _ = files()
    assert_error(wrapper(vmlinux), "name a vmlinux and a vmcore")
    assert_error(wrapper(vmlinux, "no such"), "no such: no such file")
    assert_error(wrapper(vmlinux, "."), "is a folder")
    assert_error(wrapper(*files(), NETDEV_TIMES_CRASH="no-crash"), "no-crash was not found")
    assert_error(wrapper(*files(), NETDEV_TIMES_SO=str(WRAPPER)), "could not load")


def test_file_that_is_no_dump(wrapper):
    assert_error(wrapper(files()[0], WRAPPER), "could not open")


def test_dump_that_was_cut_short(wrapper, tmp_path):
    vmlinux, vmcore = files()
    (tmp_path / "cut").write_bytes(vmcore.read_bytes()[:300_000])
    assert_error(wrapper(vmlinux, "cut"), "cut short")


def test_crash_that_is_too_old(wrapper, tmp_path):
    old = fake_crash(tmp_path, 'echo "crash: invalid structure member offset: a_b"; exit 1')
    assert_error(wrapper(*files(), **old), "crash 1.2.3 is probably too old for this dump")


def test_crash_that_dies_gives_no_verdict(wrapper, tmp_path):
    dying = fake_crash(tmp_path, 'echo "VERDICT  cl" >output; kill -KILL $$')
    assert_error(wrapper(*files(), "diagnose", **dying), "during the command")


def test_manual_lists_the_options_passed_on():
    parser = WRAPPER.read_text().split("--) shift && break ;;")[1].split("--*=*")[0]
    manual = (CHECKOUT / "docs/man/netdev-times.1.scd").read_text()
    listed = manual.split("# CRASH OPTIONS")[1].split("# EXIT")[0]
    option = r"(?<=\s)--?[A-Za-z_]+(?=[\s)])"
    assert set(re.findall(option, listed)) == set(re.findall(option, parser)) - {"-ge"}


def test_triage_recipes_in_the_manual(tmp_path):
    page = (CHECKOUT / "docs/scripting.md").read_text()
    sessions = re.findall(r"(?m)^    \$ ((?:.*\\\n)*.*)\n((?:    [^$].*\n)*)", page)
    assert len(sessions) >= 3
    for name in ("healthy", "tx-hang"):
        (tmp_path / "dumps" / name).mkdir(parents=True)
        shutil.copy(files(name)[1], tmp_path / "dumps" / name / "vmcore")
    (tmp_path / "vmlinux").symlink_to(files()[0])
    environment = {**os.environ, "HOME": str(tmp_path),
                   "PATH": f"{WRAPPER.parent}:{os.environ['PATH']}"}
    for command, shown in sessions:
        done = subprocess.run(command, shell=True, cwd=tmp_path, env=environment,
                              capture_output=True, text=True, timeout=300)
        assert done.stdout == re.sub(r"(?m)^    ", "", shown), done.stderr
