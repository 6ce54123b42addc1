# SPDX-License-Identifier: GPL-2.0-or-later
"""The recorder on real kernels: starting, stopping, and what must not freeze it."""
import re
import shutil
from pathlib import Path

import pytest

from recorder.guests import kept, output, record, skb_offsets, trace_of, views
from rig.cache import CHECKOUT, call

TRACEPOINTS = {
    "irq:irq_handler_entry", "irq:irq_handler_exit", "irq:softirq_raise", "irq:softirq_entry",
    "irq:softirq_exit", "napi:napi_poll", "net:netif_receive_skb", "net:netif_rx",
    "net:net_dev_queue", "net:net_dev_start_xmit", "net:net_dev_xmit", "net:net_dev_xmit_timeout",
    "skb:consume_skb", "skb:kfree_skb", "skb:skb_copy_datagram_iovec"}


@pytest.fixture(scope="module", params=["dash", "sh"], ids=["dash", "busybox"])
def life(request):
    return record("lifecycle", interpreter=request.param, offsets=skb_offsets("bookworm"))


def test_stop_restores_everything(life):
    assert "theirs/probe" in kept(life, "state.before")
    assert kept(life, "state.after") == kept(life, "state.before")
    assert output(life, "stop") == (0, "Stopped. The buffer is discarded.\n")
    assert output(life, "stop-again") == (0, "Not started.\n")


def test_top_buffer_shrinks_again(life):
    assert life.facts["top_kb"].startswith("7 (expanded") and life.facts["top_kb_after"] == "7"


def test_tracefs_is_mounted_only_for_as_long_as_needed(life):
    assert output(life, "mounting")[0] == 0
    assert "tracefs" not in kept(life, "state.unmounted")
    assert kept(life, "state.unmounted-again") == kept(life, "state.unmounted")


@pytest.mark.parametrize("attempt, cause", [
    ("no-kdump", "needs a loaded kdump kernel"),
    ("too-big", "400M would endanger"),
    ("too-long", "would endanger")])
def test_failed_start_leaves_nothing(life, attempt, cause):
    status, text = output(life, attempt)
    assert status == 2 and cause in text
    assert kept(life, "state.failed") == kept(life, "state.before")


def test_starting_twice_changes_nothing(life):
    assert [output(life, name)[0] for name in ("first", "second", "different")] == [0, 0, 2]
    assert re.fullmatch(r".*netdev-times-record: started \d{4}-\S+Z uptime [\d.]+\n",
                        kept(life, "marker"))
    assert kept(life, "marker-after") == kept(life, "marker")


def test_events_and_filters(life):
    headers = {"netdev_times:tx_header", "netdev_times:rx_header"}
    assert set(kept(life, "events").split()) == TRACEPOINTS | headers
    names = 'name == "vlan7" || name == "eth0"'
    assert dict(re.findall(r"(\w+)/filter:(.*)", kept(life, "filters"))) == {
        **dict.fromkeys(["irq_handler_entry", "irq_handler_exit"], f"irq == {life.facts['irqs']}"),
        **dict.fromkeys(["softirq_raise", "softirq_entry", "softirq_exit"], "vec == 2 || vec == 3"),
        **dict.fromkeys(["net_dev_queue", "net_dev_start_xmit", "net_dev_xmit", "netif_rx",
                         "netif_receive_skb"], names),
        "napi_poll": 'dev_name == "vlan7" || dev_name == "eth0" || dev_name == "(no_device)"'}


def test_printed_memory_is_what_the_kernel_allocated(life):
    printed = re.search(r"memory +([\d.]+)M", output(life, "sized")[1])
    assert float(printed[1]) == pytest.approx(int(kept(life, "sized.kb")) / 1024, abs=0.6)


def test_status(life):
    assert output(life, "idle") == (3, "Not started.\n")
    status, text = output(life, "running")
    assert status == 0 and text.startswith("Recording.")


def test_seconds_held_are_those_that_every_cpu_covers(life):
    times = {}
    for cpu, time in re.findall(r"\[(\d+)\] \S+ +([\d.]+): ", kept(life, "held")):
        times.setdefault(cpu, []).append(float(time))
    covered = max(map(max, times.values())) - max(map(min, times.values()))
    text = output(life, "freeze")[1]
    assert text.startswith("Frozen: on request.")
    assert float(re.search(r"holds +([\d.]+) s\n", text)[1]) == pytest.approx(covered, abs=0.5)


def test_stop_names_an_open_file(life):
    status, text = output(life, "busy")
    assert status == 2 and "has a file open" in text


def test_healthy_look_alikes_do_not_freeze_or_panic():
    made = record("quiet")
    # The queue must really have looked stuck, or this proves nothing.
    looks = [int(made.facts[f"inflight{look}"]) for look in range(1, 7)]
    assert min(looks) > 0 and len(set(looks)) <= 3
    assert output(made, "saturated")[0] == 0
    status, text = output(made, "by-hand")
    assert status == 1 and text.startswith("Frozen: tracing_on was set to 0.")
    assert "panicking" not in kept(made, "console")


def test_rx_silence_freezes():
    made = record("quiet")
    assert output(made, "receiving")[0] == 0
    assert output(made, "silent")[0] == 1
    trace = trace_of(made)
    frozen, = (time for time, _, text in trace if "frozen: nothing received on lab0" in text)
    assert frozen - max(time for time, event, _ in trace if event == "netif_receive_skb") >= 2.95


@pytest.fixture(scope="module")
def under_systemd():
    if not shutil.which("systemctl"):
        pytest.skip("needs the package systemd")
    files = {"/bin/systemd": "/lib/systemd/systemd", "/bin/systemctl": shutil.which("systemctl")}
    files |= {path: path for path in re.findall(r"(/\S+) \(0x", call("ldd", *files.values()))}
    for folder, name in (("/lib/systemd/system", "service"), ("/etc", "conf")):
        name = f"netdev-times-record.{name}"
        files[f"{folder}/{name}"] = CHECKOUT / "kernel" / name
    return record("unit", files={name: Path(path).resolve() for name, path in files.items()})


def test_unit_starts_with_its_settings_and_stops(under_systemd):
    assert [output(under_systemd, step)[0] for step in ("enable", "enabled", "disable", "disabled")
            ] == [0, 0, 0, 3]
    text = output(under_systemd, "enabled")[1]
    assert "eth0" in text and "2.0M" in text and "a stall of 3 s" in text
    assert output(under_systemd, "mistyped")[0] != 0


def test_restart_of_the_unit_keeps_a_frozen_buffer(under_systemd):
    assert [output(under_systemd, step)[0] for step in ("restart", "restarted")] == [0, 1]
    assert "frozen: on request" in kept(under_systemd, "kept.trace")
    assert kept(under_systemd, "kept.trace") == kept(under_systemd, "frozen.trace")


def test_documented_output_is_what_it_prints(under_systemd):
    def without_figures(text):
        return re.sub(r"(over )?\d[\d.]*| \(not full yet\)", "", text)

    page = re.sub(r"(?m)^ {4}", "", (CHECKOUT / "docs/recorder.md").read_text())
    for step, command in (("start", "start.*"), ("status", "status"), ("stop", "stop"),
                          ("discard", "stop --discard")):
        shown = re.search(rf"(?m)^# netdev-times-record {command}\n((?:[^#\n].*\n)+)", page)[1]
        assert without_figures(shown) == without_figures(output(under_systemd, step)[1])


@pytest.mark.matrix
def test_documented_boot_parameters(suite):
    page = (CHECKOUT / "docs/recorder.md").read_text()
    made = record("boot", suite, cmdline=" ".join(re.findall(r"(?m)^ {4}(trace_\w+=\S+)$", page)))
    assert set(kept(made, "events").split()) == TRACEPOINTS
    assert int(made.facts["buffer_kb"]) == pytest.approx(32 * 1024, rel=0.01)
    assert ("traceoff:" in kept(made, "trigger")) == (not made.facts["unknown_trigger"])
    packets = views(made, "tx dev=eth0")["tx dev=eth0"]["packets"]
    assert sum(packet["len"] == 333 + 42 for packet in packets) == 20
