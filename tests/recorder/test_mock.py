# SPDX-License-Identifier: GPL-2.0-or-later
"""The recorder's options, filters and sizes, on a mock tracefs, under dash and busybox."""
import functools
import re
import shutil

import pytest

from recorder.guests import RECORDER
from recorder.mock import Machine
from rig.cache import CHECKOUT

MB = 1 << 20


@pytest.fixture(params=[["dash"], ["busybox", "sh"]], ids=["dash", "busybox"])
def build(request, tmp_path):
    return functools.partial(Machine, tmp_path, request.param)


@pytest.fixture
def machine(build):
    return build()


@pytest.mark.parametrize("words", [
    ["--dev", "eth0,eth1"], ["--dev=eth0,eth1"], ["dev=eth0,eth1"], ["--DEV", "eth0, eth1,"],
    ["--dev", "eth0", "--dev", "eth1", "--dev", "eth0"], ["--dev", "eth?"], ["-dev", "eth[01]"],
    ["start", "--dev", "eth0 eth1\r"]])
def test_devices_as_people_type_them(machine, words):
    machine.start(*words)
    assert machine.filter("net/net_dev_queue") == 'name == "eth0" || name == "eth1"'
    assert machine.filter("irq/irq_handler_exit") == "irq == 11 || irq == 40 || irq == 41"


@pytest.mark.parametrize("size", ["1536M", "1536m", "1536MB", "1536 MiB", "1.5G", "1572864k"])
def test_sizes_as_people_type_them(machine, size):
    assert "1536M (384M on each of 4 CPUs)" in machine.start("--size", size).stdout
    assert machine.cpu_kb == 384 * 1024


@pytest.mark.parametrize("time", ["120", "120s", "2m", "2 min", "119.5sec"])
def test_seconds_follow_the_busiest_cpu(machine, time):
    machine.load(1, MB)
    machine.load(2, MB // 2)
    assert re.search(r"holds 2(39|40) s", machine.start("--seconds", time).stdout)
    assert machine.cpu_kb == pytest.approx(2 * 120 * 1024, abs=1)


@pytest.mark.parametrize("words, cause", [
    ([], "say start, status"),
    (["strat"], "'strat' is not understood"),
    (["start", "stop"], "choose one"),
    (["stop", "--dev", "eth0"], "stop takes no options"),
    (["start", "--dev"], "--dev needs a value"),
    (["start", "--dev", "--watch"], "--dev needs a value"),
    (["start", "--dev", ","], "names no device"),
    (["start", "--dev", "eth"], "no device is named 'eth'; there are: eth0 eth1 eth10 lo"),
    (["start", "--dev", "../net/eth0"], "no device is named"),
    (["start", "--size", "64"], "with its unit"),
    (["start", "--size", "1,5G"], "not '1,5G'"),
    (["start", "--size", "-1M"], "not '-1M'"),
    (["start", "--size", "0M"], "not '0M'"),
    (["start", "--size", "99999999999999999999G"], "wants a size"),
    (["start", "--size", "8K"], "at least 256K"),
    (["start", "--size", "4097M"], "the limit is 4096M"),
    (["start", "--seconds", "500ms"], "not '500ms'"),
    (["start", "--seconds", "5", "--size", "8M"], "not both"),
    (["start", "--stall", "1"], "at least 3s"),
    (["start", "--rx-silence", "10"], "needs --dev"),
    (["start", "--panic=no"], "'--panic=no' is not understood"),
    (["start", "--panic", "no"], "'no' is not understood"),
    (["start", "--panic"], "needs a loaded kdump kernel"),
    (["start", "--skb-offsets", "len=112"], "needs data_len=DECIMAL"),
    (["start", "--skb-offsets", "len=0x70"], "needs len=DECIMAL")])
def test_bad_input_is_named(machine, words, cause):
    assert cause in machine.refusal(*words)


def test_lower_devices_are_recorded_too(machine):
    machine.add_device("bond0", lowers=["eth0", "eth1"])
    machine.add_device("bond0.7", lowers=["bond0"])
    machine.start("--dev", "bond0.7")
    assert re.findall('"(.*?)"', machine.filter("napi/napi_poll")) == [
        "bond0.7", "bond0", "eth0", "eth1", "(no_device)"]
    assert machine.filter("skb/consume_skb") == machine.filter("net/net_dev_xmit_timeout") == ""


@pytest.mark.parametrize("doubtful", [{"irq": 0}, {"irq": 5, "up": False}])
def test_interrupts_in_doubt_are_not_filtered(machine, doubtful):
    machine.add_device("eth2", **doubtful)
    machine.start("--dev", "eth0,eth2")
    assert machine.filter("irq/irq_handler_entry") == ""


def test_name_that_would_change_a_filter(machine):
    machine.add_device('a"||b')
    assert "cannot hold the name" in machine.refusal("start", "--dev", "a*")


def test_default_size_is_modest_and_says_what_it_holds(build):
    machine = build(cpus=64, memory_mb=64000)
    machine.load(7, 25 * MB)
    assert re.search(r"holds [12] s", machine.start().stdout)
    assert machine.cpu_kb * 64 == 3200 * 1024


def test_seconds_that_would_endanger_the_machine(build):
    machine = build(available_mb=1000)
    machine.load(0, 25 * MB)
    assert "the limit is 500M" in machine.refusal("start", "--seconds", "10")


def test_failed_allocation(machine):
    (machine.root / "new-instance/buffer_size_kb").unlink()
    assert "could not allocate" in machine.refusal("start")


def test_kernel_without_tracefs(machine):
    shutil.rmtree(machine.root / "sys/kernel/tracing")
    assert "offers no tracefs" in machine.refusal("start")


def test_old_kernel_records_what_it_has(machine):
    shutil.rmtree(machine.root / "new-instance/events/net/net_dev_xmit_timeout")
    done = machine.start()
    assert "lacks these tracepoints: net_dev_xmit_timeout\n" in done.stderr
    assert "freezes on the freeze command only" in done.stdout
    assert (machine.instance / "events/net/net_dev_queue/enable").read_text() == "1\n"


def test_help_and_manuals_name_the_same_options(machine):
    options = set(re.findall(r"(?m)^  (--[a-z-]+)", machine.run("--help").stdout))
    manual = (CHECKOUT / "docs/man/netdev-times-record.8.scd").read_text()
    assert set(re.findall(r"(?m)^\*(--[a-z-]+)\*", manual)) == options
    page = (CHECKOUT / "docs/recording.md").read_text()
    assert set(re.findall(r"(?m)^\| `(--[a-z-]+)", page)) == options - {"--help"}


def test_script_is_plain_ascii():
    assert RECORDER.read_bytes().isascii()
