# SPDX-License-Identifier: GPL-2.0-or-later
"""Findings on a host whose names are commands; and sockets whose sends fail on the host."""
import re
import subprocess

import pytest

from rig import dump
from support import crash


@pytest.fixture(scope="module")
def made():
    return dump("hostile-faults")


@pytest.fixture(scope="module")
def checks(made):
    """Each printed command, with the device of its finding."""
    document, = crash.documents(made, "diagnose")
    found = [(check, finding["dev"]) for finding in document["findings"]
             for check in finding["checks"]]
    assert sum("dev=" in check for check, _ in found) == int(made.facts["bonds"]) + 1
    return found


def test_commands_pasted_into_crash_run_nothing_else(made, checks, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    commands = [f"{check} {made.module(check.split()[-1])}" if check.startswith("mod -s") else check
                for check, _ in checks]
    for (check, device), output in zip(checks, crash.run(made, commands)):
        assert output.strip() and not re.match(r"(struct|bt|mod|crash|sh|netdev_times): ", output)
        assert "dev=" not in check or device in output, (check, output)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_commands_pasted_into_a_shell_run_nothing_else(made, checks, shell, tmp_path):
    (tmp_path / "dev=bait").touch()
    script = "".join(f"printf '%s ' {check}; echo\n" for check, _ in checks)
    lines = subprocess.run([shell], input=script, cwd=tmp_path, text=True, capture_output=True,
                           check=True).stdout.splitlines()
    assert [line.split() for line in lines] == [check.replace("'", "").split()
                                                for check, _ in checks]
    assert [path.name for path in tmp_path.iterdir()] == ["dev=bait"]


def test_sends_that_fail_here_do_not_blame_the_peer(made):
    sockets, summary, diagnosis = crash.documents(made, "sockets dst=10.5.1.2", "summary",
                                                  "diagnose")
    assert [socket["trouble"] for socket in sockets["sockets"]] == ["blocked-here"] * 3
    assert all(socket["tcp"]["snd_wnd"] for socket in sockets["sockets"])
    troubles = summary["summary"]["sockets"]["troubles"]
    assert (troubles["blocked-here"], troubles["zero-window"]) == (3, 0)
    assert "peer-silent" not in [finding["class"] for finding in diagnosis["findings"]]
    blocked, = (each for each in diagnosis["findings"] if each["class"] == "blocked-here")
    assert blocked["hop"] == "route" and blocked["summary"].startswith("3 TCP connections")


def test_a_silent_vector_is_named():
    silent = dump("tx-vector-silent")
    text, = crash.run(silent, ["netdev_times diagnose"])
    assert f"no interrupt on irq {silent.facts['tx_irq']} (eth0-tx-0)" in " ".join(text.split())
