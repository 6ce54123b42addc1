# SPDX-License-Identifier: GPL-2.0-or-later
"""The recorder harms no healthy host, misses no stall, and loses no evidence."""
import re

import pytest

from recorder.guests import kept, output, record, skb_offsets, views

with_and_without_rt = pytest.mark.parametrize("kernel", ["bookworm", "bookworm-rt"])
POLLER = r"the real-time task poller \(pid \d+\) never leaves CPU 1"


@with_and_without_rt
def test_timeout_of_a_namesake_neither_panics_nor_ends_the_recording(kernel):
    made = record("namesake", kernel)
    assert made.facts["host_timeouts"] == "0"
    for way in ("named", "all", "traceoff", "disable_event"):
        status, text = output(made, way)
        assert status == 0 and text.startswith("Recording."), way
        assert int(made.facts[f"{way}.timeouts"]) > 0 and made.facts[f"{way}.sent"] == "5", way
        foreseen = way in ("named", "all")
        assert made.facts[f"{way}.resumed"] == ("0" if foreseen else "1")
        assert foreseen or kept(made, f"{way}.trigger").startswith(f"{way}:")


@with_and_without_rt
def test_own_timeout_beside_a_namesake_panics(kernel):
    made = record("namesake", kernel)
    assert "panic_time" not in made.facts, "the rig, not the recorder, panicked"
    shown = views(made, "info", "events", "diagnose")
    buffer, = (buffer for buffer in shown["info"]["buffers"] if buffer["chosen"])
    assert buffer["frozen_by"].endswith("transmit timeout on eth0")
    timeout, = (event for event in shown["events"]["events"]
                if event["name"] == "net_dev_xmit_timeout")
    assert float(timeout["time"]) > float(made.facts["fault_time"])


@with_and_without_rt
def test_no_command_waits_for_a_poller(kernel):
    made = record("poller", kernel)
    assert made.facts["resizer"] == "D", "the poller held nothing up, so this proves nothing"
    for step in ("refused", "stopping", "hindered", "discarding"):
        status, text = output(made, step)
        assert status == 2 and re.search(POLLER, text), step
    assert kept(made, "instances") == ""
    assert [output(made, step)[0] for step in ("revived", "other-tracer", "frozen", "discarded")
            ] == [0, 0, 1, 0]
    assert '"port0"' in kept(made, "filter")
    # On PREEMPT_RT, throttling does not let RCU's threads run.
    assert output(made, "throttled")[0] == (2 if kernel == "bookworm-rt" else 0)


@pytest.mark.parametrize("way", ["with-tc", "without-tc"])
def test_dead_queue_under_mq_with_a_handle(way):
    made = record("queues")
    assert output(made, f"{way}.healthy")[0] == 0 and made.facts[f"{way}.timeouts"] == "0"
    assert output(made, way)[1].startswith("Frozen: silent stall on eth0 queue 0.")


def test_backlog_with_nothing_in_flight():
    made = record("queues")
    assert output(made, "shaped")[0] == 0
    for way in ("with-fq", "with-default"):
        assert made.facts[f"{way}.waiting"] == "30 0"
        assert output(made, way)[1].startswith("Frozen: silent stall on eth0 queue 0.")
        began, ended = map(float, made.facts[f"{way}.seconds"].split())
        assert 3 <= ended - began < 10
    finding = views(made, "diagnose")["diagnose"]["findings"][0]
    assert (finding["class"], finding["dev"], finding["queue"]) == ("qdisc-not-run", "eth0", 0)


def test_only_a_suspect_takes_the_rtnl():
    made = record("queues")
    assert kept(made, "idle.calls") == ""
    assert "ethtool -S eth0\n" in kept(made, "stall.calls")


@pytest.fixture(scope="module")
def changes():
    return record("changes", offsets=skb_offsets("bookworm"))


@pytest.mark.parametrize("change", ["logged-out", "revived", "renamed", "reloaded"])
def test_recording_goes_on(changes, change):
    assert output(changes, change)[0] == 0
    assert changes.facts[f"{change}.sent"] == changes.facts[f"{change}.headers"] == "5"
    assert kept(changes, f"{change}.irqs") == f"irq == {changes.facts['irqs']}\n"


def test_buffer_grows_with_the_load(changes):
    before, after = (int(changes.facts[f"{when}_kb"]) for when in ("idle", "loaded"))
    assert after > 1.25 * before
    printed = re.search(r"\((\d+)M on each", output(changes, "grown")[1])
    assert int(printed[1]) == pytest.approx(after / 1024, abs=1)


def test_new_port_of_a_bond_is_recorded(changes):
    assert changes.facts["port.sent"] == "5"


def test_status_fails_until_it_records_and_watches_again(changes):
    for step, cause in (("killed", "the watcher has ended"), ("unloaded", "named 'eth0'")):
        status, text = output(changes, step)
        assert status == 2 and cause in text and "Recording" not in text
    assert output(changes, "revive")[0] == 0 and changes.facts["kept"] == "5"


def test_dead_transmitter_freezes_by_default_and_outlives_stop(changes):
    assert changes.facts["timeouts"] == "0"
    for step, expected in (("stop", 0), ("start", 0), ("other", 2), ("stop-again", 0)):
        status, text = output(changes, step)
        assert status == expected and "frozen buffer is kept" in text, step
    assert output(changes, "status")[1].startswith("Frozen: silent stall on eth0 queue 0.")
    assert kept(changes, "kept.trace") == kept(changes, "frozen.trace")
    shown = views(changes, "diagnose", "tx dst=10.0.0.2 port=9")
    assert shown["diagnose"]["findings"][0]["class"] == "tx-not-completing"
    assert [packet["len"] for packet in shown["tx dst=10.0.0.2 port=9"]["packets"]
            if packet["outcome"] in ("in_driver", "in_qdisc")] == [306 + 42] * 8
