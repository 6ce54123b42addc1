# SPDX-License-Identifier: GPL-2.0-or-later
"""The recorder's options, filters and sizes, on the mock."""
import re
import subprocess

import pytest

from recorder.guests import RECORDER
from rig.cache import CHECKOUT

SHELLS = ["dash", "busybox"]
MB = 1 << 20
OFFSETS = "len=112,data_len=116,protocol=176,head=192,data=200,network_header=180"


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
    assert machine.buffer.size_kb == 384 * 1024


@pytest.mark.parametrize("time", ["120", "120s", "2m", "2 min", "119.5sec"])
def test_seconds_follow_the_busiest_cpu(machine, time):
    machine.loads[1] = MB
    machine.loads[2] = MB // 2
    assert re.search(r"holds 2(39|40) s", machine.start("--seconds", time).stdout)
    assert machine.buffer.size_kb == pytest.approx(2 * 120 * 1024, abs=1)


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
    (["start", "--skb-offsets", "len=0x70"], "needs len=DECIMAL"),
    (["start", "--skb-offsets", f"{OFFSETS},arg1=%di"], "one register's name for arg1"),
    (["start", "--skb-offsets", f"{OFFSETS},arg2=si,arg2=di"], "one register's name for arg2"),
    (["start", "--skb-offsets", f"{OFFSETS},rx_indirect=yes"], "rx_indirect=0 or 1"),
    (["start", "--light", "--skb-offsets", OFFSETS], "--light records no packets"),
    (["start", "--no-watch", "--stall", "5"], "--no-watch contradicts"),
    (["start", "--discard"], "only stop takes --discard"),
    (["stop", "--discard=no"], "'--discard=no' is not understood"),
    (["start", "--config", "/nowhere/x.conf"], "cannot read the file '/nowhere/x.conf'"),
    (["status", "--light"], "status takes no options")])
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
    machine.loads[7] = 25 * MB
    assert re.search(r"holds [12] s", machine.start().stdout)
    assert machine.buffer.size_kb * 64 == 3200 * 1024


def test_what_a_filter_discarded_is_no_load(build):
    machine = build("rhel7")
    machine.loads[0] = 1024
    machine.tracefs.discarded_bytes = 100 * MB
    assert "holds over 3600 s" in machine.start("--size", "256M").stdout


def test_seconds_that_would_endanger_the_machine(build):
    machine = build(available_mb=1000)
    machine.loads[0] = 25 * MB
    assert "the limit is 500M" in machine.refusal("start", "--seconds", "10")


def test_failed_allocation(machine):
    machine.tracefs.refused.add("buffer_size_kb")
    assert "could not allocate" in machine.refusal("start")


def test_kernel_without_tracefs(machine):
    (machine.tracefs.folder / "instances").rmdir()
    assert "offers no tracefs" in machine.refusal("start")


def test_old_kernel_records_what_it_has(build):
    machine = build("rhel7")
    done = machine.start("--no-watch")
    assert "lacks these tracepoints: net_dev_start_xmit net_dev_xmit_timeout\n" in done.stderr
    assert "freezes on the freeze command only" in done.stdout
    assert "net/net_dev_queue" in machine.buffer.enabled


def test_help_and_manuals_name_the_same_options(machine):
    options = set(re.findall(r"(?m)^  (--[a-z-]+)", machine.run("--help").stdout))
    manual = (CHECKOUT / "docs/man/netdev-times-record.8.scd").read_text()
    assert set(re.findall(r"(?m)^\*(--[a-z-]+)\*", manual)) == options
    page = (CHECKOUT / "docs/recorder.md").read_text()
    assert set(re.findall(r"(?m)^\| `(--[a-z-]+)", page)) == options - {"--help"}


def test_script_is_plain_ascii():
    assert RECORDER.read_bytes().isascii()


def test_copy_with_crlf_names_the_cure(machine):
    copy, mended = machine.root / "COPY", machine.root / "MENDED"
    copy.write_bytes(RECORDER.read_bytes().replace(b"\n", b"\r\n"))
    done = subprocess.run([*machine.shell, copy, "--help"], capture_output=True, text=True)
    line, = done.stderr.splitlines()
    assert done.returncode == 2 and "CRLF line ends" in line
    subprocess.run(line.partition("Mend it: ")[2], shell=True, cwd=machine.root, check=True)
    assert mended.read_bytes() == RECORDER.read_bytes()


def test_light_records_no_packets(machine):
    assert "without packets" in machine.start("--light").stdout
    assert {event.split("/")[1] for event in machine.buffer.enabled} == {
        "irq_handler_entry", "irq_handler_exit", "softirq_raise", "softirq_entry", "softirq_exit",
        "napi_poll", "net_dev_xmit_timeout", "kfree_skb"}
    machine.wait(1)
    assert machine.marks[-1].startswith("counters: ")
    assert "with other options" in machine.run("start").stderr


@pytest.mark.parametrize("size, words, advised", [
    ("116M", [], True), ("124M", [], False), ("116M", ["--light"], False)])
def test_light_is_advised_for_less_than_30_s(machine, size, words, advised):
    machine.loads[0] = MB
    assert ("--light" in machine.start("--size", size, *words).stderr) == advised


@pytest.mark.parametrize("kernel, keys, tx, rx", [
    ("rhel8", "arg1=di,arg2=si,rx_indirect=0", "netdev_core_pick_tx skbaddr=%si len=+112(%si):u32",
     "skbaddr=%di len=+112(%di):u32"),
    ("rhel7", "arg1=r3,arg2=r4,rx_indirect=0", "netdev_pick_tx skbaddr=%r4 ", "skbaddr=%r3 "),
    ("rhel8", "arg1=r2,arg2=r3,rx_indirect=1", "skbaddr=%r3 ",
     "skbaddr=+0(%r2) len=+112(+0(%r2)):u32"),
    ("6.1", "arg1=di,arg2=si,rx_indirect=1", "net.net_dev_queue skbaddr=$skbaddr", "=$skbaddr")])
def test_probes_without_argument_names(build, kernel, keys, tx, rx):
    machine = build(kernel)
    machine.start("--skb-offsets", f"{OFFSETS},{keys}")
    assert tx in machine.tracefs.probes["netdev_times/tx_header"]
    assert rx in machine.tracefs.probes["netdev_times/rx_header"]
    machine.run("stop")
    assert not machine.tracefs.probes


@pytest.mark.parametrize("keys", ["", ",arg1=di,arg2=si"])
def test_probes_are_not_guessed(build, keys):
    machine = build("rhel8")
    assert "refused a kprobe" in machine.refusal("start", "--skb-offsets", OFFSETS + keys)
    assert not machine.tracefs.probes
