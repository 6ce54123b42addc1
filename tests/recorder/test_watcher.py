# SPDX-License-Identifier: GPL-2.0-or-later
"""Silent stalls, their healthy twins, and dated counters, on the mock and in its time."""
import re

import pytest

SHELLS = ["dash", "busybox"]


def add_nic(build, kernel="6.1", tc=False, pods=False, **traits):
    machine = build(kernel)
    machine.load_kdump()
    if tc:
        machine.install("tc")
    if pods:
        machine.add_pod("ens1")
    return machine, machine.add_device("ens1", irq=5, **traits)


def watch(machine):
    """Start, and return what it says of ens1."""
    text = machine.start("--panic").stdout
    return " ".join(re.search(r"(?m)^  ens1 (.*\n(?: {13}.*\n)?)", text)[1].split())


def assert_quiet(machine, seconds=8):
    machine.wait(seconds)
    assert machine.buffer.on and machine.watcher and not machine.panicked


def assert_freezes(machine, nic, queue=None, within=7, least=2.9, place=""):
    assert_quiet(machine, least)
    machine.wait(within - least)
    assert machine.panicked
    cause = "silent stall on ens1" + f" queue {queue}" * (queue is not None)
    assert machine.status == cause and machine.marks[-1] == f"frozen: {cause}"
    finding, _, lasted = machine.marks[-2].partition(" for_ms=")
    assert finding == (f"stall: ens1 netns={machine.netns} ifindex={nic.ifindex}"
                       + f" queue={queue}" * (queue is not None))
    lasted, _, found_in = lasted.partition(" in=")
    assert found_in == place and 3000 <= int(lasted) <= within * 1000


@pytest.mark.parametrize("kernel", ["6.1", "rhel8", "rhel7"])
@pytest.mark.parametrize("load_afterwards", [0, 1])
def test_one_queue_among_namesakes(build, kernel, load_afterwards):
    machine, nic = add_nic(build, kernel, pods=True)
    queue, = nic.queues
    queue.load, queue.keeps = 2, 4
    assert "a stall of any queue" in watch(machine)
    assert_quiet(machine)
    queue.dead = True
    machine.wait(0.1)
    queue.load = load_afterwards
    assert_freezes(machine, nic, 0)


@pytest.mark.parametrize("kernel, dead, mq, tc", [
    ("6.1", 0, 0, False), ("6.1", 3, 0, False), ("rhel8", 2, 0, False), ("6.1", 0, 1, False),
    ("6.1", 0, 1, True), ("6.1", 10, 0, True), ("rhel7", 2, 0x10, True), ("6.1", 2, None, True)])
def test_one_dead_queue_among_saturated_ones(build, kernel, dead, mq, tc):
    machine, nic = add_nic(build, kernel, tc, pods=True, queues=max(4, dead + 1))
    nic.mq, nic.qdisc = mq, "fq"
    for queue in nic.queues:
        queue.load, queue.keeps = 2, 4
    assert "a stall of any queue" in watch(machine)
    assert_quiet(machine, 9)
    nic.queues[dead].dead = True
    machine.wait(0.1)
    nic.queues[dead].load = 0
    assert_freezes(machine, nic, dead, within=8, least=1.9 if tc else 2.9)
    assert not any(machine.buffer.triggers[event] for event in machine.buffer.triggers
                   if event != "net/net_dev_xmit_timeout")


def test_dead_queue_that_is_still_given_packets(build):
    machine, nic = add_nic(build, tc=True, pods=True, queues=2)
    nic.queues[0].load = nic.queues[1].load = 1
    watch(machine)
    nic.queues[0].dead = True
    assert_freezes(machine, nic, 0)


def test_dead_queue_while_the_rtnl_is_held(build):
    machine, nic = add_nic(build, tc=True, queues=2)
    nic.queues[1].load = 1
    watch(machine)
    machine.write("tools/rtnl-held")
    nic.queues[0].dead, nic.queues[0].backlog = True, 3
    assert_freezes(machine, nic, 0, within=10)


@pytest.mark.parametrize("kernel, traits, qdisc, stuck, shown", [
    ("6.1", {}, "pfifo_fast", 0, 0), ("rhel7", {}, "fq_codel", 0, 0), ("6.1", {}, "fq", 0, 0),
    ("6.1", {"bql": False}, "pfifo_fast", 0, None), ("6.1", {"queues": 3}, "fq", 1, 1),
    ("rhel8", {"queues": 3, "bql": False}, "sfq", 2, 2)], ids=str)
def test_packets_left_in_a_qdisc(build, kernel, traits, qdisc, stuck, shown):
    machine, nic = add_nic(build, kernel, tc=True, **traits)
    nic.qdisc = qdisc
    for queue in nic.queues:
        queue.load = 1
    if stuck:
        # Another queue's shaper is no excuse.
        nic.queues[0].shaper = "htb"
    watch(machine)
    assert_quiet(machine, 4)
    nic.queues[stuck].forgotten = True
    machine.wait(0.3)
    nic.queues[stuck].load = 0
    assert_freezes(machine, nic, shown, within=9, place="qdisc")


@pytest.mark.parametrize("queues", [1, 2])
def test_backlog_that_moves_is_no_stall(build, queues):
    machine, nic = add_nic(build, tc=True, queues=queues)
    machine.install("ethtool")
    nic.queues[0].load, nic.queues[0].keeps, nic.queues[0].backlog = 2, 198, 1000
    watch(machine)
    assert_quiet(machine, 12)
    assert nic.queues[0].backlog > 500 and not machine.calls("ethtool")


@pytest.mark.parametrize("traits, load, most", [
    ({}, 0, 0), ({"queues": 4}, 0, 0), ({"bql": False}, 0, 1), ({"queues": 4}, 1, 7)], ids=str)
def test_healthy_nic_is_spared_the_rtnl(build, traits, load, most):
    machine, nic = add_nic(build, tc=True, **traits)
    machine.install("ethtool")
    nic.queues[0].load = load
    watch(machine)
    at_start = len(machine.calls("tc"))
    assert_quiet(machine, 20)
    assert not machine.calls("ethtool") and len(machine.calls("tc")) - at_start <= most


def test_no_watch_leaves_a_stall_alone(build):
    machine, nic = add_nic(build, tc=True)
    machine.start("--no-watch", "--panic")
    nic.queues[0].dead, nic.queues[0].load = True, 1
    assert_quiet(machine)
    assert machine.status == "Recording" and not machine.calls("tc")


@pytest.mark.parametrize("name", ["*", "a\\c", "$(id)", 'x"y'])
def test_odd_names_are_watched(build, name):
    machine = build()
    machine.install("tc")
    nic = machine.add_device(name, irq=5)
    machine.start()
    nic.queues[0].forgotten, nic.queues[0].load = True, 1
    machine.wait(9)
    assert machine.status == f"silent stall on {name} queue 0"


def test_without_triggers_only_a_whole_device_is_promised(build):
    machine, nic = add_nic(build, "rhel7", queues=2)
    for queue in nic.queues:
        queue.load, queue.keeps = 2, 4
    assert watch(machine) == ("will freeze on a stall of the whole device will not freeze on a "
                              "timeout, a stall of one queue (this kernel has no event triggers)")
    assert_quiet(machine)
    for queue in nic.queues:
        queue.dead = True
    assert_freezes(machine, nic, 0)


@pytest.mark.parametrize("traits", [{}, {"queues": 2}, {"bql": False, "tc": True}, {"bql": False}],
                         ids=str)
def test_counters_that_come_every_two_seconds(build, traits):
    machine, nic = add_nic(build, **traits)
    nic.steps_between_updates = 20
    nic.queues[0].load, nic.queues[0].keeps = 2, 4
    watch(machine)
    assert_quiet(machine, 12)


@pytest.mark.parametrize("traits", [{}, {"bql": False, "tc": True}], ids=str)
def test_link_that_is_down_does_not_stall(build, traits):
    machine, nic = add_nic(build, **traits)
    watch(machine)
    nic.link, nic.queues[0].dead, nic.queues[0].load = False, True, 1
    assert_quiet(machine)


@pytest.mark.parametrize("traits", [{}, {"bql": False, "tc": True}], ids=str)
def test_time_that_the_watcher_did_not_see_does_not_count(build, traits):
    machine, nic = add_nic(build, **traits)
    watch(machine)
    nic.queues[0].dead, nic.queues[0].load = True, 1
    assert_quiet(machine, 2.9)
    machine.wait(60, watcher_runs=False)
    # By now the ring is full.
    assert_freezes(machine, nic, 0 if nic.bql else None, within=9, place="" if nic.bql else "qdisc")


@pytest.mark.parametrize("kernel, traits", [
    ("6.1", {"tc": True, "pods": True}), ("rhel7", {"tc": True, "queues": 4}), ("rhel8", {})],
    ids=str)
def test_dead_device_without_bql(build, kernel, traits):
    machine, nic = add_nic(build, kernel, bql=False, **traits)
    for queue in nic.queues:
        queue.load, queue.keeps = 1, 1
    assert "a stall of the whole device" in watch(machine)
    assert_quiet(machine, 5)
    # Each queue's last packet is counted only when the next one comes.
    for queue in nic.queues:
        queue.load = 0
    assert_quiet(machine)
    for queue in nic.queues:
        queue.load, queue.dead = 1, True
    assert_freezes(machine, nic)


@pytest.mark.parametrize("tc", [True, False])
def test_first_packet_of_a_lazy_driver(build, tc):
    machine, nic = add_nic(build, bql=False, tc=tc)
    watch(machine)
    machine.wait(4)
    nic.queues[0].keeps = nic.queues[0].backlog = 1
    assert_quiet(machine)


def test_devices_without_bql_or_tc_share_the_trigger(build):
    machine, nic = add_nic(build, bql=False)
    for name in ("ens0", "ens2"):
        machine.add_device(name, irq=6, bql=False)
    watch(machine)
    nic.queues[0].load, nic.queues[0].dead = 1, True
    assert_freezes(machine, nic, within=18)


@pytest.mark.parametrize("qdisc", ["tbf", "fq", "netem", "htb"])
@pytest.mark.parametrize("traits", [{}, {"bql": False, "queues": 2}], ids=str)
def test_shaper_may_hold_packets(build, qdisc, traits):
    machine, nic = add_nic(build, tc=True, **traits)
    nic.queues[0].shaper, nic.queues[0].load = qdisc, 1
    watch(machine)
    assert_quiet(machine, 10)


@pytest.mark.parametrize("kernel, traits, qdisc, why", [
    ("rhel7", {}, "sfq", "tc is not installed"),
    ("6.1", {"pods": True}, "sfq", "tc is not installed"),
    ("6.1", {"pods": True, "tc": True}, "noqueue", "has no qdisc")], ids=str)
def test_no_promise_for_a_device_that_cannot_be_watched(build, kernel, traits, qdisc, why):
    machine, nic = add_nic(build, kernel, bql=False, **traits)
    nic.qdisc = qdisc
    text = machine.start("--watch", "--dev", "ens1").stdout
    assert f"a silent stall (it has shown no use of byte queue limits, and {why})" in text
    assert "a stall of" not in text
    assert_quiet(machine, 12)


def test_held_rtnl_does_not_stop_the_watcher(build):
    machine, nic = add_nic(build)
    machine.install("ethtool")
    machine.write("tools/rtnl-held")
    watch(machine)
    nic.queues[0].dead, nic.queues[0].load = True, 1
    assert_freezes(machine, nic, 0)
    assert machine.calls("ethtool") == ["ethtool -S ens1"]


def test_rx_silence(build):
    machine, nic = add_nic(build)
    machine.start("--dev", "ens1", "--rx-silence", "3")
    for _ in range(5):
        nic.counters["rx_packets"] += 1
        assert_quiet(machine, 1)
    assert_quiet(machine, 2)
    machine.wait(2)
    assert machine.status == "nothing received on ens1 for 3 s"


def test_changed_counters_are_marked_once_a_second(build):
    machine, nic = add_nic(build)
    machine.add_device("down0", irq=6, up=False)
    nic.counters.update(rx_missed_errors=500, rx_errors=7, rx_fifo_errors=2 ** 64 - 9)
    watch(machine)
    machine.wait(2)
    nic.counters.update(rx_missed_errors=20, carrier_changes=2, rx_errors=-7, rx_fifo_errors=1)
    machine.wait(2)
    label = f"counters: ens1 netns={machine.netns} ifindex={nic.ifindex}"
    assert [mark.removeprefix(label) for mark in machine.marks if "ens1" in mark] == [
        "", "", " rx_missed_errors=520(+20) carrier_changes=2(+2)", ""]
    assert {mark.split()[1] for mark in machine.marks[1:]} == {"ens1", "eth0", "eth1", "eth10"}


def test_pause_frames_of_a_stall_are_marked(build):
    machine, nic = add_nic(build)
    machine.install("ethtool")
    nic.ethtool = {"rx_flow_control_xoff": 1, "rx_flow_control_xon": 0, "tx_flow_control_xoff": 0,
                   "rx_prio3_pause": 2, "rx_prio3_pause_duration": 0}
    watch(machine)
    nic.queues[0].dead, nic.queues[0].load = True, 1
    for _ in range(5):
        nic.ethtool = {name: value + 10 for name, value in nic.ethtool.items()}
        machine.wait(1)
    assert machine.panicked and set(machine.calls("ethtool")) == {"ethtool -S ens1"}
    assert set(re.findall(r"rx_pause=\d+(\S+)", " ".join(machine.marks))) == {"(+20)"}


def test_counters_go_on_while_a_queue_is_followed(build):
    machine, nic = add_nic(build)
    machine.start("--stall", "10", "--dev", "ens1")
    nic.queues[0].dead, nic.queues[0].load = True, 1
    assert_quiet(machine, 9)
    assert sum(mark.startswith("counters: ens1") for mark in machine.marks) == 9
