# SPDX-License-Identifier: GPL-2.0-or-later
"""Real-time pollers. The mock fails any test in which the recorder would wait for one."""
import pytest

from recorder.threads import SCHED_OTHER, SCHED_RR

SHELLS = ["dash", "busybox"]
POLLER = "the real-time task lcore-worker-3 (pid 5000) never leaves CPU 3"


@pytest.fixture
def machine(build):
    machine = build()
    machine.write("proc/sys/kernel/sched_rt_runtime_us", "-1\n")
    return machine


@pytest.mark.parametrize("name, text", [
    ("proc/sys/kernel/sched_rt_runtime_us", "-1\n"),
    ("proc/sys/kernel/sched_rt_runtime_us", "1000000\n"),
    ("proc/version", "Linux version 6.1.0 #1 SMP PREEMPT_RT Debian\n"),
    ("sys/kernel/debug/sched_features", "TTWU_QUEUE RT_RUNTIME_SHARE NO_LB_MIN\n")])
def test_start_is_refused(build, name, text):
    machine = build()
    machine.write(name, text)
    machine.add_thread()
    assert POLLER in machine.refusal("start")


def test_the_poller_is_named_and_not_its_victim(machine):
    machine.add_thread(name="rcuc/3", runs=False)
    machine.add_thread(name="a) R (b", policy=SCHED_RR)
    assert "task a)_R_(b (pid 5001)" in machine.refusal("start")


@pytest.mark.parametrize("traits", [{"sleeps": True}, {"policy": SCHED_OTHER}], ids=str)
def test_other_busy_threads_are_no_obstacle(machine, traits):
    machine.add_thread(**traits)
    machine.start()


def test_throttled_poller_is_no_obstacle(build):
    machine = build()
    machine.write("sys/kernel/debug/sched_features", "TTWU_QUEUE NO_RT_RUNTIME_SHARE\n")
    machine.add_thread()
    machine.start()


def test_stop_only_ends_the_watcher(machine):
    machine.start()
    poller = machine.add_thread()
    done = machine.run("stop")
    assert done.returncode == 2 and POLLER in done.stderr and not machine.watcher
    machine.start()
    assert machine.status == "Recording"
    poller.sleeps = True
    assert machine.run("stop").returncode == 0 and not machine.instance.exists()


def test_filters_wait_for_the_poller_to_end(machine):
    machine.start("--dev", "eth0")
    poller = machine.add_thread()
    machine.rename("eth0", "lan0")
    machine.wait(25)
    assert machine.status.startswith(f"Impaired: {POLLER}")
    poller.sleeps = True
    machine.wait(13)
    assert machine.status == "Recording"
    assert machine.filter("net/net_dev_xmit") == 'name == "lan0"'


@pytest.mark.parametrize("tc", [True, False])
def test_stall_freezes_beside_a_poller(machine, tc):
    if tc:
        machine.install("tc")
    nic = machine.add_device("ens1", irq=5, queues=2)
    for queue in nic.queues:
        queue.load, queue.keeps = 2, 4
    machine.start()
    machine.wait(3.3)
    machine.add_thread()
    # The watcher trusts for half a second that it has found no poller.
    machine.wait(0.5, watcher_runs=False)
    machine.wait(5)
    nic.queues[1].dead = True
    # Without tc, one dead queue among live ones would take a trigger.
    nic.queues[0].dead = not tc
    machine.wait(0.1)
    nic.queues[1].load = 0
    machine.wait(12)
    assert machine.status.startswith("silent stall on ens1")


def test_namesake_beside_a_poller(machine):
    machine.load_kdump()
    machine.start("--panic")
    machine.add_thread()
    machine.add_foreign_nic("eth0")
    machine.wait(3)
    machine.time_out(foreign=True)
    machine.wait(2)
    assert machine.buffer.on and not machine.panicked
    machine.time_out()
    machine.wait(2)
    assert machine.panicked
