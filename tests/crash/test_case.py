# SPDX-License-Identifier: GPL-2.0-or-later
"""The folder that `case` writes, against the views and exports that it is made of."""
import dataclasses
import json
import re
import shutil
import subprocess

import pytest

from rig.cache import CHECKOUT
from support import crash, patch, tshark

EXPORTS = ("report.html", "stuck.pcapng", "trace.dat")
VIEWS = {"summary.txt": "summary", "diagnosis.txt": "diagnose",
         "case.json": "summary diagnose state json"}


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    folder = tmp_path_factory.mktemp("case")
    (folder / "blocked/report.html").mkdir(parents=True)
    (folder / "file").write_text("mine")
    commands = {
        "case": f"case {folder}/new/", "blocked": f"case out={folder}/blocked json",
        "file": f"case out={folder}/file", "nameless": "case",
        **VIEWS, **{name: f"export out={folder}/{name}" for name in EXPORTS}}
    outputs = crash.run(crash.sample("tx-hang"),
                        [f"netdev_times {command}" for command in commands.values()])
    return folder, dict(zip(commands, outputs))


def test_each_file_is_what_its_own_command_gives(session):
    folder, printed = session
    assert {path.name for path in (folder / "new").iterdir()} == {*VIEWS, *EXPORTS, "hang.pcapng"}
    for name in VIEWS:
        assert (folder / "new" / name).read_text() == printed[name]
    for name in EXPORTS:
        assert (folder / "new" / name).read_bytes() == (folder / name).read_bytes()


def test_while_the_hang_lasts_its_packets_are_those_that_wait(session):
    folder, _ = session
    packets = tshark.read(folder / "new/hang.pcapng")
    assert len(packets) == int(crash.sample("tx-hang").facts["stuck"])
    assert packets == tshark.read(folder / "new/stuck.pcapng")


def test_a_healthy_dump_leaves_no_capture_of_an_earlier_dumps_hang(tmp_path):
    (tmp_path / "hang.pcapng").write_text("of another dump")
    said, = crash.run(crash.sample("healthy"), [f"netdev_times case {tmp_path}"])
    assert "hang.pcapng: there is no finding" in said and not (tmp_path / "hang.pcapng").exists()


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


def test_wrapper_exits_with_the_verdict_and_removes_another_dumps_trace(tmp_path):
    sample = crash.sample("tx-hang")
    (tmp_path / "a case").mkdir()
    (tmp_path / "a case/trace.dat").write_text("of another dump")
    (tmp_path / "a case/notes.txt").write_text("mine")
    done = subprocess.run([CHECKOUT / "packaging/netdev-times", sample.vmlinux,
                           without_trace(sample, tmp_path), "case", "out=a case"],
                          cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stderr) == (1, "")
    assert "no a case/trace.dat: " in done.stdout
    assert not (tmp_path / "a case/trace.dat").exists()
    assert (tmp_path / "a case/notes.txt").read_text() == "mine"
    assert (tmp_path / "a case/diagnosis.txt").read_text().startswith("VERDICT  fault")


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


def without_trace(sample, folder):
    address, = crash.run(sample, ["px &global_trace.array_buffer.buffer"], extend=False)
    patched = patch.Patched(sample)
    patched.write(*patch.physical(sample, [int(re.search(r"0x\w+", address)[0], 16)]), bytes(8))
    return patched.save(folder / "vmcore").vmcore
