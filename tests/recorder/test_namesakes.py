# SPDX-License-Identifier: GPL-2.0-or-later
"""Only a timeout of a watched device freezes or panics, whatever other NICs are called."""
import pytest

SHELLS = ["dash"]
TIMEOUT = "net/net_dev_xmit_timeout"
with_timeouts = pytest.mark.parametrize("kernel", ["6.1", "rhel8"])
with_and_without_dev = pytest.mark.parametrize("words", [[], ["--dev", "eth0"]], ids=str)


def start(machine, *words):
    machine.load_kdump()
    machine.nics["eth0"].queues[0].load = 1
    machine.start("--panic", *words)
    machine.wait(2)


def times_of(machine, name):
    return [time for time, event, _ in machine.buffer.records if event == name]


def assert_records_on(machine):
    machine.wait(2)
    assert machine.status == "Recording" and not machine.panicked
    assert times_of(machine, "net_dev_queue")[-1] == machine.now


def assert_own_timeout_panics(machine):
    then = machine.now
    machine.time_out()
    machine.wait(1)
    assert machine.panicked and machine.status == "transmit timeout"
    assert times_of(machine, "net_dev_xmit_timeout")[-1] == then


@with_timeouts
@with_and_without_dev
@pytest.mark.parametrize("comes", ["before", "later", "without a process"])
@pytest.mark.parametrize("watch", ["--watch", "--no-watch"])
def test_namesake_leaves_no_hole(build, kernel, words, comes, watch):
    machine = build(kernel)
    machine.nics["eth0"].queues[0].timeouts = 3
    if comes != "later":
        machine.add_foreign_nic("eth0", process=comes == "before")
    start(machine, watch, *words)
    if comes == "later":
        machine.add_foreign_nic("eth0")
        machine.wait(1)
    for _ in range(2):
        machine.time_out(foreign=True)
        assert_records_on(machine)
    sent = times_of(machine, "net_dev_queue")
    assert len(sent) == round((sent[-1] - sent[0]) * 10) + 1
    assert_own_timeout_panics(machine)
    assert machine.marks[-1] == "frozen: transmit timeout on eth0"


@with_and_without_dev
def test_namesake_on_a_kernel_without_the_event(build, words):
    machine = build("rhel7")
    machine.add_foreign_nic("eth0")
    start(machine, *words)
    machine.time_out(foreign=True)
    assert_records_on(machine)


@with_timeouts
@with_and_without_dev
def test_unforeseen_namesake(build, kernel, words):
    machine = build(kernel)
    start(machine, *words)
    for _ in range(2):
        machine.time_out(foreign=True)
        assert_records_on(machine)
    assert sum(mark.startswith("resumed: ") for mark in machine.marks) == 1
    assert_own_timeout_panics(machine)


@with_timeouts
@with_and_without_dev
def test_foreign_nic_of_another_name_does_not_cost_the_trigger(build, kernel, words):
    machine = build(kernel)
    machine.add_foreign_nic("net1")
    start(machine, *words)
    machine.time_out("net1", foreign=True)
    assert_records_on(machine)
    machine.kill_watcher()
    machine.time_out()
    assert machine.status == "transmit timeout"


@with_timeouts
def test_both_time_out_between_two_looks(build, kernel):
    machine = build(kernel)
    start(machine)
    machine.time_out(foreign=True)
    machine.time_out()
    machine.wait(1)
    assert machine.panicked


@with_timeouts
def test_namesake_while_the_watcher_is_dead(build, kernel):
    machine = build(kernel)
    start(machine)
    machine.kill_watcher()
    machine.time_out(foreign=True)
    assert machine.status.startswith("Impaired: the timeout of a device that is not watched")
    machine.start()
    assert_records_on(machine)
    assert_own_timeout_panics(machine)


@with_timeouts
def test_device_that_vanishes_after_a_timeout_keeps_the_buffer_and_does_not_panic(build, kernel):
    machine = build(kernel)
    start(machine, "--dev", "eth0")
    machine.time_out()
    machine.remove_device("eth0")
    machine.wait(2)
    assert machine.status == "transmit timeout" and not machine.panicked


def test_own_timeout_during_a_pause_does_not_vouch_for_a_later_namesake(machine):
    start(machine, "--dev", "eth0")
    machine.buffer.being_read = True
    machine.wait(1)
    machine.time_out()
    machine.buffer.being_read = False
    machine.wait(2)
    machine.time_out(foreign=True)
    assert_records_on(machine)


def test_stop_keeps_a_timeout_that_the_watcher_had_yet_to_see(machine):
    machine.add_foreign_nic("eth0")
    start(machine)
    machine.time_out()
    assert "is kept" in machine.run("stop").stdout
    assert machine.status == "transmit timeout" and not machine.panicked
