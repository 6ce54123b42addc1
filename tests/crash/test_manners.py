# SPDX-License-Identifier: GPL-2.0-or-later
"""Good manners inside crash, on a real terminal."""
import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pexpect
import pytest

from support import crash
from support.ring import Sample

PROMPT = "crash> "
PROGRESS = "netdev_times: working"
# With 8,192 CPUs' worth of events, each of these takes seconds.
SILENT = "netdev_times events json pid=99999"
TALKATIVE = "netdev_times events json"
TOTALS = "138 queued: 42 freed"


class Terminal:
    def __init__(self, dump):
        program, *arguments = crash.argv(dump)
        self.child = pexpect.spawn(program, arguments, encoding="latin-1", timeout=60,
                                   maxread=1 << 16, dimensions=(24, 200),
                                   env={**os.environ, "TERM": "xterm", "LESS": ""})
        self.child.delaybeforesend = None
        self.prompt()
        self.run("set scroll off")
        assert "shared object loaded" in self.run(f"extend {crash.extension()}")

    def prompt(self):
        self.child.expect_exact(PROMPT)
        return self.child.before.replace("\r\n", "\n")

    def start(self, command):
        self.child.sendline(command)
        self.child.expect_exact("\n")

    def run(self, command):
        self.start(command)
        return self.prompt()

    def processor_seconds(self):
        """What crash itself has used. Unlike the clock, other work on the machine leaves it be."""
        fields = Path(f"/proc/{self.child.pid}/stat").read_text().rsplit(")", 1)[1].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def wait_for_work(self, seconds):
        until = self.processor_seconds() + seconds
        deadline = time.monotonic() + self.child.timeout
        while self.processor_seconds() < until:
            assert time.monotonic() < deadline, "the command is not running"
            time.sleep(0.02)

    @contextlib.contextmanager
    def slowed(self):
        """Let crash run a fifth of the time, so that a command lasts on a fast machine too."""
        done = threading.Event()

        def throttle():
            while not done.wait(0.02):
                os.kill(self.child.pid, signal.SIGSTOP)
                done.wait(0.08)
                os.kill(self.child.pid, signal.SIGCONT)

        thread = threading.Thread(target=throttle)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()

    def stop_with(self, keys):
        """Type the keys, and check that the prompt comes within a second and that it works."""
        before = self.processor_seconds()
        self.child.send(keys)
        self.child.expect_exact(PROMPT, timeout=10)
        shown = self.child.before
        assert self.processor_seconds() - before < 1
        assert re.search(r"netdev_times \d+\.\d+", self.run("netdev_times version"))
        assert not int(self.status("SigBlk"), 16) >> (signal.SIGINT - 1) & 1
        return shown

    def status(self, key):
        return re.search(rf"{key}:\s+(\w+)", Path(f"/proc/{self.child.pid}/status").read_text())[1]

    def holdings(self):
        """Resident KiB, and open files."""
        return int(self.status("RssAnon")), len(os.listdir(f"/proc/{self.child.pid}/fd"))


def opened(dump):
    terminal = Terminal(dump)
    yield terminal
    terminal.child.close(force=True)


@pytest.fixture(scope="module")
def huge_dump(tmp_path_factory):
    sample = Sample("healthy")
    sample.multiply(8192)
    return sample.save(tmp_path_factory.mktemp("huge") / "vmcore")


@pytest.fixture(scope="module")
def huge(huge_dump):
    yield from opened(huge_dump)


@pytest.fixture(scope="module")
def small():
    yield from opened(crash.sample("tx-hang"))


@pytest.fixture
def paged(huge):
    huge.run("set scroll on")
    yield huge
    huge.run("set scroll off")


@pytest.mark.parametrize("view, seconds", [("events", 0.1), ("tx json", 1), ("rx", 1),
                                           ("info", 1), ("stats", 1), ("diagnose", 1)])
def test_ctrl_c_during_work(huge, view, seconds):
    huge.start(f"netdev_times {view} > /dev/null")
    huge.wait_for_work(seconds)
    huge.stop_with("\x03")


def test_ctrl_c_while_printing(huge):
    huge.start(TALKATIVE)
    huge.child.expect_exact('"fields"')
    huge.stop_with("\x03")


def test_ctrl_c_while_a_pipe_is_full(huge, tmp_path):
    reader = tmp_path / "stalls"
    # Not a shell script, which can miss a Ctrl-C that comes between two of its commands.
    reader.write_text(f"#!{sys.executable}\nimport signal, sys, time\n"
                      "signal.signal(signal.SIGINT, signal.SIG_DFL)\n"
                      "print(sys.stdin.read(9000), flush=True)\ntime.sleep(600)\n")
    reader.chmod(0o755)
    huge.start(f"{TALKATIVE} | {reader}")
    huge.child.expect_exact('"fields"')
    huge.stop_with("\x03")


def test_quitting_the_pager_stops_the_work(paged):
    paged.start(TALKATIVE)
    paged.child.expect_exact("-- MORE --")
    paged.stop_with("q")


def test_ctrl_c_in_the_pager(paged):
    """less outlives Ctrl-C, and crash waits for it, so the pager must still be quit."""
    paged.start(TALKATIVE)
    paged.child.expect_exact("-- MORE --")
    paged.child.send("\x03")
    paged.child.expect_exact("-- MORE --")
    paged.stop_with("q")


def test_a_pipe_that_closes_stops_the_work(huge):
    huge.start(f"{TALKATIVE} | head -c 9000")
    huge.child.expect_exact('"fields"')
    huge.stop_with("")


def test_progress_comes_after_two_seconds_and_is_erased(paged):
    started = time.monotonic()
    with paged.slowed():
        paged.start(SILENT)
        paged.child.expect_exact(PROGRESS)
        assert time.monotonic() - started > 1.9
        paged.child.expect(r"working, \d+%")
    assert "\r\x1b[K" in paged.stop_with("\x03").rsplit("%", 1)[-1]


def test_progress_stays_out_of_a_file(huge, tmp_path):
    path = tmp_path / "out"
    with huge.slowed():
        huge.start(f"{TALKATIVE} cpu=0-19 > {path}")
        huge.child.expect(r"working, [1-9]\d*%")
        # Each CPU's first page is read before the first event is written.
        while not path.stat().st_size:
            huge.child.expect_exact(PROGRESS)
    huge.stop_with("\x03")
    text = path.read_text()
    assert '"fields"' in text and PROGRESS not in text and "\x1b" not in text


def test_no_progress_without_a_terminal(huge_dump):
    with subprocess.Popen(crash.argv(huge_dump, ["-s"]), stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        process.stdin.write(f"extend {crash.extension()}\n{TALKATIVE} cpu=0-19\n".encode())
        process.stdin.close()
        output = process.stdout.read(1 << 16)
        # The command waits for the full pipe, and its two seconds pass.
        time.sleep(2.5)
        output += process.stdout.read(1 << 20)
        process.kill()
    assert b'"fields"' in output and PROGRESS.encode() not in output


def test_a_quick_command_shows_no_progress(small):
    assert PROGRESS not in small.run("netdev_times version")


def test_redirection_and_pipes(small, tmp_path):
    path = tmp_path / "out"
    shown = small.run("netdev_times tx")
    assert TOTALS not in small.run(f"netdev_times tx > {path}")
    assert TOTALS in path.read_text() and path.read_text() in shown
    once = path.read_text()
    small.run(f"netdev_times tx >> {path}")
    assert path.read_text() == 2 * once
    small.run(f"netdev_times events json | cat > {path}")
    assert len(json.loads(path.read_text())["events"]) == 5069
    assert re.search(r"\b1\n", small.run("netdev_times tx | grep -c queued:"))


def test_a_full_disk_is_reported(small):
    assert "cannot write the output: No space left" in small.run("netdev_times tx > /dev/full")
    assert TOTALS in small.run("netdev_times tx")


def test_a_script(tmp_path):
    script = tmp_path / "script"
    script.write_text(f"extend {crash.extension()}\n"
                      "netdev_times tx\n"
                      "netdev_times mistyped\n"
                      f"netdev_times tx json > {tmp_path}/out\n"
                      "netdev_times rx tx | tail -n 1\n"
                      "quit\n")
    program, *arguments = crash.argv(crash.sample("tx-hang"), ["-s", "-i", str(script)])
    child = pexpect.spawn(program, arguments, encoding="latin-1", timeout=120)
    output = child.read()
    assert child.wait() == 0
    assert output.count(TOTALS) == 2 and 'unknown word "mistyped"' in output
    assert json.loads((tmp_path / "out").read_text())["totals"]["in_qdisc"] == 90


def test_unload_and_load_again(small, tmp_path):
    copy = shutil.copy(crash.extension(), tmp_path / "again.so")
    before = small.run("netdev_times tx")
    for old, new in ((crash.extension(), copy), (copy, crash.extension())):
        assert "unloaded" in small.run(f"extend -u {old}")
        assert str(old) not in Path(f"/proc/{small.child.pid}/maps").read_text()
        assert "command not found" in small.run("netdev_times tx")
        assert "shared object loaded" in small.run(f"extend {new}")
        assert small.run("netdev_times tx") == before
        assert "EXAMPLES" in small.run("help netdev_times | grep EXAM")


def test_nothing_leaks_over_many_commands(small):
    def run_rounds(count):
        for _ in range(count):
            small.run("netdev_times rx tx info state drops stats diagnose > /dev/null")
            small.run("netdev_times dev=mistyped")
        return small.holdings()

    memory, files = run_rounds(5)
    memory_later, files_later = run_rounds(30)
    assert files_later == files
    assert memory_later - memory < 1024


def test_nothing_leaks_when_cancelled(huge):
    def cancel(count):
        for _ in range(count):
            huge.start(TALKATIVE)
            huge.child.expect_exact('"fields"')
            huge.stop_with("\x03")
        return huge.holdings()

    memory, files = cancel(1)
    memory_later, files_later = cancel(2)
    assert files_later == files
    # Each of those commands held a page for every CPU, 32 MiB in all.
    assert memory_later - memory < 16 << 10
