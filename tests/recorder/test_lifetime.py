# SPDX-License-Identifier: GPL-2.0-or-later
"""What may befall a running recorder, and what status, start and stop then do."""
import os
import subprocess

import pytest

from recorder.test_mock import MB, OFFSETS
from rig.cache import CHECKOUT

SHELLS = ["dash"]
STATE = "run/netdev-times-record"
every_kernel = pytest.mark.parametrize("kernel", ["6.1", "rhel8", "rhel7"])


def kill_transmitter(machine, device="eth0"):
    queue = machine.nics[device].queues[0]
    queue.load, queue.dead = 1, True
    machine.wait(6)


@every_kernel
@pytest.mark.parametrize("again", [[], ["--dev", "eth0", "--stall", "4"]], ids=str)
def test_start_revives_the_watcher(build, kernel, again):
    machine = build(kernel)
    machine.start("--dev", "eth0", "--stall", "4")
    machine.wait(2)
    machine.kill_watcher()
    records = list(machine.buffer.records)
    assert machine.status.startswith("Impaired: the watcher has ended")
    assert "with other options" in machine.run("start", "--dev", "eth1").stderr
    assert "a stall of 4 s" in machine.start(*again).stdout
    assert machine.status == "Recording" and machine.buffer.records == records
    kill_transmitter(machine)
    assert machine.status == "silent stall on eth0 queue 0"


def test_watcher_that_does_not_run_is_replaced(machine):
    machine.start()
    first = machine.watcher
    machine.wait(20, watcher_runs=False)
    assert machine.status == "Impaired: the watcher has not run for 20 s"
    machine.start()
    assert machine.watcher != first and machine.status == "Recording"


def test_event_that_was_switched_off(machine):
    machine.start()
    machine.buffer.enabled.remove("napi/napi_poll")
    assert machine.status == "Impaired: the event napi_poll was switched off"
    machine.start()
    assert machine.status == "Recording" and "napi/napi_poll" in machine.buffer.enabled


def test_reader_that_pauses_the_buffer_is_no_freeze(build):
    machine = build("rhel8")
    machine.start()
    machine.buffer.being_read = True
    (machine.root / "proc/77/fd").mkdir(parents=True)
    (machine.root / "proc/77/fd/3").symlink_to(machine.instance / "trace")
    machine.write("proc/78/fd/0")
    assert machine.status.startswith("Impaired: process 77 has the file trace open")
    assert machine.run("freeze").returncode == 2 and machine.watcher


def test_watcher_leaves_a_login_session(machine):
    machine.write("proc/self/cgroup", "0::/user.slice/user-0.slice/session-4.scope\n")
    machine.write("sys/fs/cgroup/cgroup.procs")
    machine.start()
    assert (machine.root / "sys/fs/cgroup/cgroup.procs").read_text() == f"{machine.watcher}\n"


@pytest.mark.parametrize("kernel, cause", [
    ("6.1", "stall"), ("rhel7", "stall"), ("6.1", "timeout"), ("rhel8", "timeout"),
    ("6.1", "freeze"), ("6.1", "tracing_on")])
def test_frozen_buffer_stays_until_it_is_discarded(build, kernel, cause):
    machine = build(kernel)
    machine.start("--dev", "eth0")
    {"stall": lambda: kill_transmitter(machine), "timeout": machine.time_out,
     "freeze": lambda: machine.run("freeze"),
     "tracing_on": lambda: setattr(machine.buffer, "on", False)}[cause]()
    reason, records = machine.status, list(machine.buffer.records)
    for words, status in ((["stop"], 0), (["start", "--dev", "eth0"], 0), (["start"], 0),
                          (["start", "--dev", "eth1"], 2), (["stop"], 0)):
        done = machine.run(*words)
        assert done.returncode == status and "frozen buffer is kept" in done.stdout + done.stderr
        assert machine.status == reason and not machine.watcher and not machine.buffer.on
    assert machine.buffer.records[:len(records)] == records
    assert "discarded" in machine.run("stop", "--discard").stdout
    assert not machine.instance.exists() and not (machine.root / STATE).exists()


def test_frozen_buffer_stays_if_the_state_is_lost(machine):
    machine.loads[0] = MB
    machine.start()
    machine.run("freeze")
    machine.remove(STATE)
    assert "is kept" in machine.run("stop").stdout and machine.instance.exists()


def test_removal_of_the_package_does_not_discard(tmp_path):
    recorder = tmp_path / "netdev-times-record"
    recorder.write_text('#!/bin/sh\necho "recorder $*"\n')
    recorder.chmod(0o755)
    prerm = (CHECKOUT / "packaging/debian/netdev-times-record.prerm").read_text()
    said = subprocess.run(["sh", "-s", "remove"], text=True, capture_output=True, check=True,
                          input=prerm.replace("/run/netdev-times-record", str(tmp_path)),
                          env={"PATH": f"{tmp_path}{os.pathsep}/bin"}).stdout
    assert said.startswith("recorder stop\n") and "until a reboot" in said


@pytest.mark.parametrize("meanwhile, size_kb", [("", 7), ("traces", 1410), ("resizes", 4096)])
def test_top_buffer_shrinks_unless_somebody_uses_it(machine, meanwhile, size_kb):
    machine.start()
    top = machine.tracefs.top
    assert top.size_kb == 1410
    if meanwhile == "traces":
        top.enabled.add("skb/kfree_skb")
    if meanwhile == "resizes":
        top.size_kb = 4096
    machine.run("stop")
    assert top.size_kb == size_kb


@pytest.mark.parametrize("words, megabytes", [([], 819), (["--size", "32M"], 32)])
def test_buffer_grows_with_the_load_unless_it_was_given_a_size(machine, words, megabytes):
    assert "memory     32M" in machine.start(*words).stdout
    machine.wait(7)
    assert machine.buffer.size_kb == 8192
    machine.loads[0] = 50 * MB
    machine.wait(7)
    assert machine.buffer.size_kb * 4 // 1024 == megabytes
    assert f"memory     {megabytes}M" in machine.run("status").stdout


@every_kernel
def test_renamed_device_is_followed(build, kernel):
    machine = build(kernel)
    machine.start("--dev", "eth0")
    machine.rename("eth0", "lan0")
    assert machine.status == "Impaired: the filters no longer fit the devices"
    machine.wait(1)
    assert machine.status == "Recording" and "devices    lan0\n" in machine.run("status").stdout
    assert machine.filter("net/net_dev_xmit") == 'name == "lan0"'
    assert "nothing was changed" in machine.start("--dev", "eth0").stdout
    machine.kill_watcher()
    machine.time_out("lan0")
    assert (machine.status == "transmit timeout") == (kernel != "rhel7")
    machine.run("stop", "--discard")
    assert not any(machine.tracefs.top.filters.values())


def test_name_that_a_filter_cannot_hold_widens_it(machine):
    machine.start("--dev", "eth0")
    machine.rename("eth0", 'a"b')
    machine.wait(1)
    assert machine.status == "Recording" and machine.filter("net/net_dev_xmit") == ""
    machine.time_out("eth1")
    machine.wait(1)
    kill_transmitter(machine, 'a"b')
    assert machine.status == 'silent stall on a"b queue 0'


def test_ports_of_a_bond_are_followed(machine):
    machine.add_device("bond0", lowers=["eth0", "eth10"], bql=False)
    machine.start("--dev", "bond0", "--skb-offsets", OFFSETS)
    (machine.root / "sys/class/net/bond0/lower_eth10").unlink()
    machine.wait(1)
    assert machine.filter("irq/irq_handler_entry") == "irq == 11"
    assert machine.marks[0].startswith("started ") and machine.marks[-1] == "devices: bond0 eth0"
    machine.write("sys/class/net/bond0/lower_eth1")
    machine.wait(1)
    assert machine.filter("irq/irq_handler_entry") == "irq == 11 || irq == 40 || irq == 41"
    assert all('name == "eth1"' in probe for probe in machine.tracefs.probes.values())
    assert machine.status == "Recording"
    kill_transmitter(machine, "eth1")
    assert machine.status == "silent stall on eth1 queue 0"


def test_reloaded_driver_is_followed(machine):
    machine.load_kdump()
    machine.start("--dev", "eth0", "--panic")
    machine.remove_device("eth0")
    machine.wait(1)
    # With its one device gone, it must not take to watching all the others.
    kill_transmitter(machine, "eth1")
    assert machine.status == "Impaired: no device is named 'eth0' any more"
    machine.add_device("eth0", irq=11, vectors=[50])
    machine.wait(1)
    assert machine.status == "Recording" and machine.filter("irq/irq_handler_exit") == "irq == 50"
    machine.time_out()
    machine.wait(1)
    assert machine.panicked


def leave_as_the_first_releases_did(machine):
    """`start --dev eth0` left these three files, and no watcher."""
    machine.start("--dev", "eth0", "--no-watch")
    machine.kill_watcher()
    for path in (machine.root / STATE).iterdir():
        if path.name not in ("options", "setup", "started"):
            path.unlink()
    (machine.root / STATE / "options").write_text("eth0///////\n")


@pytest.mark.parametrize("again", [[], ["--dev", "eth0"], ["--dev", "eth0", "--watch"]], ids=str)
def test_start_takes_over_from_an_earlier_release(machine, again):
    leave_as_the_first_releases_did(machine)
    assert machine.status == "Recording" and "run start" in machine.run("status").stderr
    assert "a stall of 3 s" in machine.start(*again).stdout
    assert machine.marks[0].startswith("started ")
    kill_transmitter(machine)
    assert machine.status == "silent stall on eth0 queue 0"


def test_buffer_that_an_earlier_release_froze_is_kept(machine):
    leave_as_the_first_releases_did(machine)
    machine.time_out()
    for command in ("stop", "start"):
        assert "frozen buffer is kept" in machine.run(command).stdout
    assert machine.status == "transmit timeout"
