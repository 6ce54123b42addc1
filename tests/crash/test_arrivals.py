# SPDX-License-Identifier: GPL-2.0-or-later
"""What arrives instead of a plain vmcore, made from the samples with the usual tools."""
import io
import json
import shutil
import subprocess
import tarfile

import pytest

from rig.cache import call
from support import crash, program
from support.program import assert_error

HANG = crash.sample("tx-hang")


def first_finding(done):
    finding = program.document(done)["findings"][0]
    return done.returncode, finding["class"], finding["dev"]


def diagnose(*files, cwd):
    return first_finding(program.run(HANG.vmlinux, *files, "diagnose", "json", cwd=cwd))


FAULT = 1, "tx-not-completing", "eth0"


@pytest.fixture
def folder(tmp_path):
    """As kdump leaves it."""
    made = tmp_path / "127.0.0.1-2026-12-25-12:20:00"
    made.mkdir()
    shutil.copy(HANG.vmcore, made / "vmcore")
    call("makedumpfile", "--dump-dmesg", made / "vmcore", made / "vmcore-dmesg.txt")
    (made / "kexec-dmesg.log").write_text("[    0.000000] Linux version 1.0 of the second kernel\n")
    return made


@pytest.mark.parametrize("pack, name", [
    ("true", "127*"), ("xz -0 127*/vmcore", "127*/vmcore.xz"),
    ("zstd -q 127*/vmcore -o dump", "dump"), ("tar -czf sos.tgz 127*", "sos.tgz"),
    ("gzip -1 127*/vmcore; tar -cf sos.tar 127*", "sos.tar")])
def test_folders_and_archives(folder, pack, name):
    call("sh", "-c", pack, cwd=folder.parent)
    assert diagnose(*folder.parent.glob(name), cwd=folder.parent) == FAULT


def test_flattened_and_split_dumps(tmp_path):
    call("sh", "-c", f"makedumpfile -F -c '{HANG.vmcore}' >flat", cwd=tmp_path)
    assert diagnose("flat", cwd=tmp_path) == FAULT
    call("makedumpfile", "--split", "-c", HANG.vmcore, "one", "two", cwd=tmp_path)
    assert diagnose("one", "two", cwd=tmp_path) == FAULT
    (tmp_path / "one").unlink()
    assert_error(program.run("two", "diagnose", cwd=tmp_path), "is a part of a split dump")


def test_an_archives_names_stay_in_the_temporary_folder(tmp_path):
    log = b"[    1.000000] e1000: eth0 NIC Link is Down\n"
    with tarfile.open(tmp_path / "hostile.tar", "w") as archive:
        link = tarfile.TarInfo("link")
        link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path)
        archive.addfile(link)
        for name in ("link/escaped", f"{tmp_path}/escaped", "../" * 20 + f"{tmp_path}/escaped"):
            member = tarfile.TarInfo(name)
            member.size = len(log)
            archive.addfile(member, io.BytesIO(log))
    assert_error(program.run("hostile.tar", "diagnose", cwd=tmp_path), "holds 3 traces or logs")
    assert [path.name for path in tmp_path.iterdir()] == ["hostile.tar"]


def test_an_archive_that_does_not_fit_or_is_cut_short(folder):
    call("gzip", "-1", folder / "vmcore")
    assert_error(program.run(folder / "vmcore.gz", under=["prlimit", "--fsize=100000"]),
                 "does not fit into")
    (folder / "cut.gz").write_bytes((folder / "vmcore.gz").read_bytes()[:500_000])
    assert_error(program.run(folder / "cut.gz"), "is cut short or damaged")


def test_the_log_stands_in_for_a_core_that_is_cut_short(folder):
    (folder / "cut").write_bytes((folder / "vmcore").read_bytes()[:300_000])
    (folder / "cut").replace(folder / "vmcore")
    assert "Detected Tx Unit Hang" in (folder / "vmcore-dmesg.txt").read_text()
    done = program.alone(folder, "diagnose", "json")
    assert first_finding(done) == FAULT
    assert "the dump is cut short" in json.loads(done.stdout)["doubts"][0]


@pytest.mark.parametrize("change", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_log_alone(folder, change):
    log = folder / "vmcore-dmesg.txt"
    log.write_bytes(change(log.read_text()).encode())
    assert first_finding(program.alone(log, "diagnose", "json")) == FAULT
    assert "sockets needs a dump" in program.alone(log, "sockets").stderr


def test_a_healthy_hosts_log_is_not_clear(tmp_path):
    call("makedumpfile", "--dump-dmesg", crash.sample("healthy").vmcore, tmp_path / "log")
    assert program.alone(tmp_path / "log", "diagnose").returncode == 3


@pytest.mark.parametrize("contents, named", [
    (b"", "empty"), (bytes(0x202) + b"HdrS", "a vmlinuz"),
    (b"\xd4\xc3\xb2\xa1", "a packet capture"), (b"PERFILE2", "a recording of perf"),
    (b"# tracer: nop\n", "ftrace's text"), (b"Dear support,\n", "text")], ids=lambda each: "")
def test_each_wrong_kind_of_file_is_named(tmp_path, contents, named):
    (tmp_path / "vmcore").write_bytes(contents)
    assert_error(program.alone("vmcore", "diagnose", cwd=tmp_path), f"it is {named}")


def test_a_program_is_no_kernel_and_a_view_no_dump():
    assert_error(program.alone(shutil.which("crash"), "diagnose"), "it is a program")
    assert_error(program.alone("diagnose"), "or `live` for this machine")


def test_vmware_files_reach_crash_under_one_name(tmp_path):
    (tmp_path / "guest 1.vmss").write_bytes(b"\xd2\xbe\xd2\xbe")
    (tmp_path / "guest 1.vmem").write_text("memory")
    spy = tmp_path / "spy"
    spy.write_text('#!/bin/sh\nfor last; do :; done\n'
                   'echo "$last $(cat "${last%[.@]*}"*mem vmcore 2>/dev/null)" >output\n'
                   'echo ok >status\n')
    spy.chmod(0o755)
    for name, seen in (("guest 1.vmss", "vmcore.vmss"), ("guest 1.vmem", "vmcore.vmss"),
                       ("guest 1.vmem@0x0", "vmcore@0x0")):
        done = program.run(HANG.vmlinux, name, cwd=tmp_path, NETDEV_TIMES_CRASH=str(spy))
        assert done.stdout == f"{seen} memory\n", done.stderr


@pytest.fixture(scope="module")
def trace_dat(tmp_path_factory):
    path = tmp_path_factory.mktemp("trace") / "trace.dat"
    return path, crash.documents(HANG, f"export out={path}", "rx", "tx", "drops")[1:]


def test_a_trace_dat_gives_the_charts_of_its_dump(trace_dat):
    path, (rx, tx, drops) = trace_dat
    shown = program.document(program.alone(path, "rx", "tx", "drops", "json"))

    def timings(items, *keys):
        return [[item[key] for key in keys] for item in items]

    for expected, name, keys in (
            (rx, "runs", ("time", "cpu", "entry_ns", "exit_ns", "comm")),
            (tx, "packets", ("time", "dev", "len", "qdisc_ns", "driver_ns", "outcome")),
            (drops, "drops", ("count", "reason", "location"))):
        assert timings(shown[name], *keys) == timings(expected[name], *keys)
    assert shown["runs"] and shown["packets"]
    assert first_finding(program.alone(path, "diagnose", "json")) == FAULT


def test_a_trace_dat_of_the_newer_format_and_a_cut_one(trace_dat, tmp_path):
    subprocess.run(["trace-cmd", "convert", "--file-version", "7", "--compression", "zstd",
                    "-i", trace_dat[0], "-o", tmp_path / "7.dat"], check=True, capture_output=True)
    assert len(program.document(program.alone(tmp_path / "7.dat", "rx", "json"))["runs"]) == \
        len(trace_dat[1][0]["runs"])
    (tmp_path / "cut.dat").write_bytes(trace_dat[0].read_bytes()[:3000])
    assert_error(program.alone(tmp_path / "cut.dat"), "cut short or damaged")


def test_triage_ranks_groups_and_survives_a_bad_dump(tmp_path):
    for name, sample in (("a", "healthy"), ("b", "tx-hang"), ("d", "tx-hang")):
        (tmp_path / name).mkdir()
        (tmp_path / name / "vmcore").symlink_to(crash.sample(sample).vmcore)
    (tmp_path / "c").write_bytes(HANG.vmcore.read_bytes()[:5000])
    done = program.run("triage", HANG.vmlinux, "a", "b", "c", "d", "json", cwd=tmp_path)
    rows = [(row["path"], row["verdict"], row["same_as"])
            for row in program.document(done)["dumps"]]
    assert (done.returncode, rows) == (1, [
        ("b/vmcore", "fault", None), ("d/vmcore", "fault", "b/vmcore"), ("c", "error", None),
        ("a/vmcore", "clear", None)])


def test_dumps_of_two_boots_are_not_compared_by_their_counters():
    shown = program.document(program.run("compare", HANG.vmlinux, crash.sample("healthy").vmcore,
                                         HANG.vmcore, "json"))
    assert (shown["same_boot"], shown["still"], shown["moving"]) == (False, [], [])
    assert "verdict clear > fault" in [change["detail"] for change in shown["changed"]]
