# SPDX-License-Identifier: GPL-2.0-or-later
"""Timeouts, panics and other people's tracing, on mocks of three generations of kernels."""
import copy

import pytest

# RHEL's sh is bash.
SHELLS = ["bash"]
with_timeouts = pytest.mark.parametrize("kernel", ["6.1", "rhel8"])
every_kernel = pytest.mark.parametrize("kernel", ["6.1", "rhel8", "rhel7"])


def armed(build, kernel, *words):
    machine = build(kernel)
    machine.load_kdump()
    machine.start("--panic", *words)
    machine.wait(2)
    return machine


def set_tracing_on(machine, value):
    machine.tracefs.write(machine.instance / "tracing_on", str(value))


def other_instance(machine):
    path = machine.instance.with_name("other")
    machine.tracefs.mkdir(path)
    return machine.tracefs.buffers[path]


@with_timeouts
@pytest.mark.parametrize("top_is_on", [True, False])
def test_timeout_freezes_our_buffer_and_no_other(build, kernel, top_is_on):
    machine = build(kernel)
    machine.tracefs.top.on = top_is_on
    machine.nics["eth0"].queues[0].load = 1
    assert "freezes on a transmit timeout\n" in machine.start("--no-watch").stdout
    machine.wait(1.5)
    machine.time_out()
    machine.wait(3)
    events = [event for _, event, _ in machine.buffer.records if event != "print"]
    assert "net_dev_queue" in events and events[-1] == "net_dev_xmit_timeout"
    assert (machine.status, machine.buffer.on) == ("transmit timeout", False)
    machine.run("stop", "--discard")
    assert not machine.tracefs.top_was_switched


def test_top_buffer_that_only_looks_off_stays_on(build):
    machine = build("rhel8")
    machine.tracefs.top.being_read = True
    machine.start()
    machine.time_out()
    machine.wait(1)
    assert machine.tracefs.top.on and machine.status == "transmit timeout"


@with_timeouts
def test_timeout_of_another_device(build, kernel):
    machine = armed(build, kernel, "--dev", "eth0")
    machine.time_out("eth1")
    machine.wait(2)
    assert machine.status == "Recording" and not machine.panicked


@every_kernel
def test_clock_is_the_logs(build, kernel):
    machine = build(kernel)
    machine.start()
    assert machine.buffer.clock == "perf" and machine.marks[0].startswith("started ")


@with_timeouts
def test_fresh_timeout_panics(build, kernel):
    machine = armed(build, kernel)
    machine.time_out()
    machine.wait(1)
    assert machine.panicked and not machine.buffer.on


@pytest.mark.parametrize("flag", ["fadump_registered", "fadump/registered"])
def test_fadump_counts(build, flag):
    machine = build("rhel8")
    machine.write("sys/kernel/kexec_crash_loaded", "0\n")
    machine.write(f"sys/kernel/{flag}", "0\n")
    assert "or fadump" in machine.refusal("start", "--panic")
    machine.write(f"sys/kernel/{flag}", "1\n")
    machine.start("--panic")
    machine.time_out()
    machine.wait(1)
    assert machine.panicked


@every_kernel
@pytest.mark.parametrize("command", ["freeze", "stop"])
@pytest.mark.parametrize("after_timeout", [False, True])
def test_commands_never_panic(build, kernel, command, after_timeout):
    machine = armed(build, kernel, "--watch")
    if after_timeout:
        machine.time_out()
    assert machine.run(command).returncode == 0
    machine.time_out()
    machine.wait(3)
    assert not machine.panicked and not machine.watcher
    if command == "freeze":
        timed_out = after_timeout and kernel != "rhel7"
        assert machine.status == ("transmit timeout" if timed_out else "on request")


@with_timeouts
def test_timeout_after_a_freeze_by_hand_does_not_panic(build, kernel):
    machine = armed(build, kernel)
    set_tracing_on(machine, 0)
    machine.wait(2)
    machine.time_out()
    machine.wait(2)
    assert not machine.panicked and machine.status.startswith("tracing_on was set to 0")


@with_timeouts
def test_killed_watcher_leaves_a_freeze_and_no_panic(build, kernel):
    machine = armed(build, kernel)
    machine.kill_watcher()
    assert machine.status.startswith("Impaired: the watcher has ended")
    machine.time_out()
    assert machine.status == "transmit timeout"
    machine.run("freeze")
    assert not machine.panicked and not machine.buffer.on


@with_timeouts
def test_old_count_does_not_panic(build, kernel):
    machine = armed(build, kernel)
    machine.time_out()
    machine.wait(60, watcher_runs=False)
    machine.wait(2)
    assert not machine.panicked and machine.status == "transmit timeout"
    assert "not seen as it happened" in (machine.root / "dev/kmsg").read_text()


@with_timeouts
def test_watcher_stopped_between_the_freeze_and_the_panic(build, kernel):
    machine = armed(build, kernel)
    machine.on_log = lambda _: machine.wait(60, watcher_runs=False)
    machine.time_out()
    machine.wait(1)
    assert not machine.panicked and not machine.watcher


def test_no_panic_once_kdump_is_unloaded(build):
    machine = armed(build, "6.1")
    machine.write("sys/kernel/kexec_crash_loaded", "0\n")
    machine.time_out()
    machine.wait(1)
    assert not machine.panicked and not machine.watcher


def test_no_panic_is_promised_where_nothing_freezes(build):
    machine = build("rhel7")
    machine.load_kdump()
    text = machine.start("--panic", "--no-watch").stdout
    assert "PANICS" not in text and "eth0       will not freeze on a timeout, a silent" in text


@every_kernel
def test_watcher_outlasts_a_reader(build, kernel):
    machine = armed(build, kernel, "--watch")
    machine.buffer.being_read = True
    machine.wait(8)
    machine.buffer.being_read = False
    machine.nics["eth0"].queues[0].load = machine.nics["eth0"].queues[0].dead = True
    machine.wait(6)
    assert machine.panicked


@every_kernel
def test_stop_leaves_filters_and_options_as_they_were(build, kernel):
    machine = build(kernel)
    top = machine.tracefs.top
    top.filters.update({"net/net_dev_xmit": "len > 9", "skb/kfree_skb": "protocol == 8"})
    top.options.update(stacktrace=True, overwrite=False, markers=False)
    top.overwrites = False
    before = copy.deepcopy(top)
    machine.start("--dev", "eth0")
    assert machine.filter("net/net_dev_xmit") == 'name == "eth0"'
    assert machine.filter("skb/kfree_skb") == ""
    assert machine.buffer.overwrites and not machine.buffer.options["stacktrace"]
    machine.run("stop")
    top.filters = {event: text for event, text in top.filters.items() if text}
    assert top == before
    machine.start()
    assert machine.filter("net/net_dev_queue") == machine.filter("net/net_dev_xmit") == ""


def test_shared_settings_in_use_are_left_alone(build):
    machine = build("rhel7")
    other = other_instance(machine)
    other.enabled.add("irq/irq_handler_entry")
    other.filters["irq/irq_handler_entry"] = "irq == 3"
    other.options["stacktrace"] = True
    notes = machine.start("--dev", "eth0").stderr
    assert "stay as they are: irq_handler_entry\n" in notes and "option stacktrace" in notes
    assert other.filters["irq/irq_handler_entry"] == "irq == 3" and other.options["stacktrace"]


def test_stop_keeps_a_filter_that_was_set_since(build):
    machine = build("rhel7")
    machine.start("--dev", "eth0")
    machine.tracefs.top.filters["net/net_dev_xmit"] = "len > 9"
    machine.run("stop")
    assert set(machine.tracefs.top.filters.values()) == {"", "len > 9"}


def test_failed_start_returns_shared_settings(build):
    machine = build("rhel7")
    machine.tracefs.top.options["stacktrace"] = True
    machine.tracefs.refused.add("buffer_size_kb")
    assert machine.run("start", "--dev", "eth0").returncode == 2
    assert machine.tracefs.top.options["stacktrace"]
    assert not any(machine.tracefs.top.filters.values())
