# SPDX-License-Identifier: GPL-2.0-or-later
"""The folder that `case` writes, against the views and exports that it is made of."""
import dataclasses
import json
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from support import crash, patch, tshark
from support.program import PROGRAM

EXPORTS = ("report.html", "stuck.pcapng", "trace.dat")
VIEWS = {"state.txt": "state all", "stuck.txt": "stuck all", "sockets.txt": "sockets all",
         "routes.txt": "routes all", "counters.txt": "counters all", "drops.txt": "drops"}
REWORDED = {"summary.txt": "summary", "diagnosis.txt": "diagnose", "rings.txt": "rings",
            "case.json": "summary diagnose state json"}


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    folder = tmp_path_factory.mktemp("case")
    (folder / "blocked/report.html").mkdir(parents=True)
    (folder / "file").write_text("mine")
    commands = {
        "case": f"case {folder}/new/", "blocked": f"case out={folder}/blocked json",
        "file": f"case out={folder}/file", "nameless": "case",
        "deep": f"case {folder}/a/b/c", **VIEWS, **REWORDED,
        **{name: f"export out={folder}/{name}" for name in EXPORTS}}
    outputs = crash.run(crash.sample("tx-hang"),
                        [f"netdev_times {command}" for command in commands.values()])
    return folder, dict(zip(commands, outputs))


def test_each_file_is_what_its_own_command_gives(session):
    folder, printed = session
    for made in ("new", "a/b/c"):
        assert {path.name for path in (folder / made).iterdir()} == {
            *VIEWS, *REWORDED, *EXPORTS, "hang.pcapng", "log.txt", "vendor.txt"}
    for name in VIEWS:
        assert (folder / "new" / name).read_text().split("\n", 1)[1] == printed[name]
    assert json.loads((folder / "new/case.json").read_text()) == {
        **json.loads(printed["case.json"]), "dump": str(crash.sample("tx-hang").vmcore),
        "masked": False}
    for name in EXPORTS:
        assert (folder / "new" / name).read_bytes() == (folder / name).read_bytes()


def test_each_file_names_its_dump_and_no_command_that_needs_it(session):
    folder, printed = session
    assert "struct netdev_queue." in printed["diagnosis.txt"]
    assert "in crash:" in printed["rings.txt"]
    for path in (folder / "new").iterdir():
        assert bytes(crash.sample("tx-hang").vmcore) in path.read_bytes(), path.name
        if path.suffix in (".txt", ".html"):
            assert not re.search(r"`(netdev_times|all|json)|mod -s|in crash:|struct \w+\.",
                                 path.read_text()), path.name


def test_the_log_is_the_one_that_crash_prints(session):
    folder, _ = session
    theirs, = crash.run(crash.sample("tx-hang"), ["log"], extend=False)
    ours = (folder / "new/log.txt").read_text()
    times = r"(?m)^(?:\S+Z )?\[ *(\d+\.\d{6})\] \S"
    assert set(re.findall(times, ours)) <= set(re.findall(r"\d+\.\d{6}", theirs))
    assert "Linux version" in ours and re.search(r"Unit Hang.*next_to_watch.status <0>", ours)


def test_the_vendor_gets_what_the_boot_log_and_the_guest_said(session):
    folder, _ = session
    log, = crash.run(crash.sample("tx-hang"), ["log"], extend=False)
    vendor = " ".join((folder / "new/vendor.txt").read_text().split())
    assert ("taint not tainted" in vendor) == ("Not tainted" in log)
    assert "PCI ids " + re.search(r"0000:00:03.0: \[(\w{4}:\w{4})\]", log)[1] in vendor
    assert "first packet in eth0 ring tx-0" in vendor
    assert len(re.findall(r" skb 0x\w+ [\d.]+ s ago", vendor)) == int(
        crash.sample("tx-hang").facts["in_driver"])


def test_while_the_hang_lasts_its_packets_are_those_that_wait(session):
    folder, _ = session
    packets = tshark.read(folder / "new/hang.pcapng")
    assert len(packets) == int(crash.sample("tx-hang").facts["stuck"])
    assert packets == tshark.read(folder / "new/stuck.pcapng")


def test_a_healthy_dump_leaves_no_capture_of_an_earlier_dumps_hang(tmp_path):
    (tmp_path / "hang.pcapng").write_text("of another dump")
    said, = crash.run(crash.sample("healthy"), [f"netdev_times case {tmp_path}"])
    assert "hang.pcapng: there is no finding" in said and not (tmp_path / "hang.pcapng").exists()
    assert "stuck.pcapng: no packet was waiting" in said and not list(tmp_path.glob("*.pcapng"))


def test_it_prints_the_verdict_and_each_file(session):
    folder, printed = session
    assert printed["case"].startswith("VERDICT  fault: eth0 ")
    assert dict(re.findall(r"(?m)^wrote (\S+): .*, (\d+) bytes$", printed["case"])) == {
        str(path): str(path.stat().st_size) for path in (folder / "new").iterdir()}


def test_one_file_that_cannot_be_written_is_an_error_and_spares_the_rest(session):
    folder, printed = session
    document = json.loads(printed["blocked"])
    assert "cannot write" in document["error"]
    assert [file["path"] for file in document["case"]["files"] if not file["written"]] == [
        f"{folder}/blocked/report.html"]


def test_mistakes(session):
    folder, printed = session
    assert "cannot make the folder" in printed["file"] and (folder / "file").read_text() == "mine"
    assert "needs out=FOLDER" in printed["nameless"]


def test_program_exits_with_the_verdict_and_removes_another_dumps_trace(tmp_path):
    sample = crash.sample("tx-hang")
    (tmp_path / "a case").mkdir()
    (tmp_path / "a case/trace.dat").write_text("of another dump")
    (tmp_path / "a case/notes.txt").write_text("mine")
    done = subprocess.run([PROGRAM, sample.vmlinux,
                           without_trace(sample, tmp_path), "case", "out=a case"],
                          cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stderr) == (1, "")
    assert "no a case/trace.dat: " in done.stdout
    assert not (tmp_path / "a case/trace.dat").exists()
    assert (tmp_path / "a case/notes.txt").read_text() == "mine"
    assert (tmp_path / "a case/diagnosis.txt").read_text().count("\nVERDICT  fault") == 1


def test_a_private_dump_gives_a_private_ticket(tmp_path):
    sample = crash.sample("tx-hang")
    shutil.copy(sample.vmcore, tmp_path / "vmcore")
    (tmp_path / "vmcore").chmod(0o400)
    (tmp_path / "old.html").touch(0o644)
    crash.run(dataclasses.replace(sample, vmcore=tmp_path / "vmcore"),
              [f"netdev_times case {tmp_path}/ticket", f"netdev_times export {tmp_path}/old.html"])
    assert (tmp_path / "ticket").stat().st_mode & 0o777 == 0o700
    assert {path.stat().st_mode & 0o777
            for path in [tmp_path / "old.html", *(tmp_path / "ticket").iterdir()]} == {0o600}


def test_a_dump_that_all_may_read_gives_a_ticket_that_all_may_read():
    sample = crash.sample("healthy")
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        folder = Path(name)
        folder.chmod(0o755)
        Path(shutil.copy(sample.vmcore, folder / "vmcore")).chmod(0o644)
        (folder / "usual").touch()
        crash.run(dataclasses.replace(sample, vmcore=folder / "vmcore"),
                  [f"netdev_times case {folder}/ticket"])
        assert (folder / "ticket/log.txt").stat().st_mode == (folder / "usual").stat().st_mode


def without_trace(sample, folder):
    address, = crash.run(sample, ["px &global_trace.array_buffer.buffer"], extend=False)
    patched = patch.Patched(sample)
    patched.write(*patch.physical(sample, [int(re.search(r"0x\w+", address)[0], 16)]), bytes(8))
    return patched.save(folder / "vmcore").vmcore
