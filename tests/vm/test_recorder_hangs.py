# SPDX-License-Identifier: GPL-2.0-or-later
"""A recorded hang is still in the dump, whatever the machine did afterwards."""
import functools
import re

import pytest

from recorder.guests import output, record, skb_offsets, trace_of, views

BUFFER_BYTES = 1 << 20
# The three transmit events and the free alone take more than this.
LEAST_BYTES_A_PACKET = 120
FRAME = {"watchdog": 1400 + 42, "stall": 200 + 42}


@functools.cache
def analysed(scenario, suite="bookworm", **params):
    made = record(scenario, suite, **params)
    return made, views(made, "info", "tx dev=eth0", "rx", "diagnose")


def assert_flood_did_not_enter(made):
    assert int(made.facts["flooded"]) * LEAST_BYTES_A_PACKET > 2 * BUFFER_BYTES
    assert sum(event == "net_dev_queue" for _, event, _ in trace_of(made)) < 2000


def assert_hang_is_shown(scenario, made, shown, frozen_by):
    buffer, = (buffer for buffer in shown["info"]["buffers"] if buffer["frozen_by"])
    assert re.search(frozen_by, buffer["frozen_by"])
    fault = float(made.facts["fault_time"])
    held = [packet for packet in shown["tx dev=eth0"]["packets"]
            if packet["outcome"] in ("in_driver", "in_qdisc")]
    assert held and all(float(packet["time"]) > fault for packet in held)
    assert {packet["len"] for packet in held} == {FRAME[scenario]}
    if scenario == "stall":
        assert [packet["outcome"] for packet in held] == ["in_driver"] * int(made.facts["stuck"])
    assert shown["rx"]["runs"]
    assert shown["diagnose"]["verdict"] == "fault"
    finding = shown["diagnose"]["findings"][0]
    assert finding["class"] in ("tx-not-completing", "irq-lost")
    assert (finding["dev"], finding["queue"]) == ("eth0", 0)
    return finding


@pytest.mark.matrix
def test_watchdog_freezes(suite):
    made = record("watchdog", suite)
    assert_flood_did_not_enter(made)
    trace = trace_of(made)
    timeout, = (time for time, event, _ in trace if event == "net_dev_xmit_timeout")
    assert trace[-1][0] - timeout < 0.05
    status, text = output(made, "status")
    assert status == 1 and text.startswith("Frozen: transmit timeout.")
    seconds = float(re.search(r"holds +([\d.]+) s", text)[1])
    # The watcher notes the time of a freeze, and looks once a second.
    assert -0.5 < seconds - (timeout - trace[0][0]) < 1.5
    status, text = output(made, "again")
    assert status == 0 and "Frozen" in text


@pytest.mark.quick
@pytest.mark.matrix
def test_watchdog_hang_is_shown_after_a_flood(suite):
    finding = assert_hang_is_shown("watchdog", *analysed("watchdog", suite), "timeout")
    assert finding["ongoing"] is False


@pytest.mark.matrix
def test_watcher_freezes_a_silent_stall(suite):
    made = record("stall", suite)
    assert_flood_did_not_enter(made)
    assert made.facts["timeouts"] == "0"
    trace = trace_of(made)
    frozen, = (time for time, _, text in trace
               if text == "netdev-times-record: frozen: silent stall on eth0 queue 0")
    first_stuck = min(time for time, event, _ in trace
                      if event == "net_dev_start_xmit" and time > float(made.facts["fault_time"]))
    assert frozen - first_stuck >= 3
    status, text = output(made, "status")
    assert status == 1 and text.startswith("Frozen: silent stall on eth0 queue 0.")


@pytest.mark.matrix
def test_silent_stall_is_shown_after_a_flood(suite):
    assert_hang_is_shown("stall", *analysed("stall", suite), "silent stall on eth0 queue 0")


@pytest.mark.parametrize("scenario, params, reason", [
    ("watchdog", {}, "timeout"),
    ("stall", {"interpreter": "sh"}, "silent stall on eth0 queue 0")])
def test_panic_flag_dumps_the_hang(scenario, params, reason):
    made, shown = analysed(scenario, panic=1, **params)
    assert "panic_time" not in made.facts, "the rig, not the recorder, panicked"
    assert_hang_is_shown(scenario, made, shown, reason)


@pytest.mark.parametrize("params, queue", [
    ({}, 0), ({"options": "--light"}, 0), ({"nic": "vmxnet3"}, None),
    ({"nic": "igb", "cpus": 4, "queue": 0}, 0), ({"nic": "igb", "cpus": 4, "queue": 2}, 2)],
    ids=str)
def test_stall_on_a_container_host(params, queue):
    made = record("devices", **params)
    facts, light = made.facts, "options" in params
    assert [output(made, name)[0] for name in ("start", "loaded", "idle")] == [0, 0, 0]
    assert int(facts["tx_packets"]) > 500
    cause = "silent stall on eth0" + f" queue {queue}" * (queue is not None)
    assert output(made, "status")[1].startswith(f"Frozen: {cause}.")

    shown = views(made, "info", "events dev=eth0", "tx dev=eth0", "diagnose")
    buffer, = (buffer for buffer in shown["info"]["buffers"] if buffer["chosen"])
    assert buffer["clock"] == "perf" and re.search(f"watcher at .*: {cause}$", buffer["frozen_by"])
    fault, frozen = float(facts["fault_time"]), float(buffer["covered_until"])
    assert float(buffer["covered_from"]) < fault < frozen - 3
    logged = re.search(r"\[ *([\d.]+)\] netdev-times-record: frozen",
                       (made.results / "dmesg").read_text())
    assert frozen < float(logged[1])

    marks = [(time, text) for time, _, text in trace_of(made) if "record: " in text][1:]
    assert [event["fields"]["buf"] for event in shown["events dev=eth0"]["events"]
            if event["name"] == "print"] == [text for _, text in marks]
    label = f"eth0 netns={facts['netns']} ifindex={facts['ifindex']}"
    assert f"stall: {label} " in marks[-2][1]
    assert any(f"counters: {label}" in text and f"tx_packets={facts['tx_packets']}(" in text
               for _, text in marks)
    stuck = [packet for packet in shown["tx dev=eth0"].get("packets", [])
             if packet["outcome"] == "in_driver" and packet["len"] == 333 + 42]
    assert bool(stuck) != light
    finding = shown["diagnose"]["findings"][0]
    assert finding["class"] in ("tx-not-completing", "irq-lost"), finding
    assert (finding["dev"], str(finding["netns"])) == ("eth0", facts["netns"]), finding
    assert queue is None or finding["queue"] == queue, finding
    assert fault - 1 < float(finding["since"]) < frozen, finding


def test_light_still_dates_a_stall():
    made = record("devices", options="--light")
    trace, fault = trace_of(made), float(made.facts["fault_time"])
    assert not {"net_dev_queue", "netif_receive_skb", "consume_skb"} & {row[1] for row in trace}
    for sign_of_life, late in (("for device eth0", 0), ("tx_packets=", 2)):
        last = max(time for time, _, text in trace if sign_of_life in text)
        assert -1 < last - fault < 1 + late


def test_disabled_events_keep_a_timeout_and_its_old_count_does_not_panic():
    made = record("disable", offsets=skb_offsets("bookworm"))
    assert_flood_did_not_enter(made)
    assert made.facts["tracing_on"] == "1" and "panic_time" in made.facts
    for name in ("unwatched", "status"):
        assert output(made, name)[1].startswith("Frozen: transmit timeout.")
    timeout, = (time for time, event, _ in trace_of(made) if event == "net_dev_xmit_timeout")
    shown = views(made, "info", "tx dev=eth0")
    buffer, = (buffer for buffer in shown["info"]["buffers"] if buffer["chosen"])
    assert buffer["frozen_by"].startswith("net_dev_xmit_timeout on eth0 queue 0")
    assert float(buffer["covered_until"]) == pytest.approx(timeout, abs=0.05)
    assert not any("not known to be on" in text for text in shown["tx dev=eth0"]["warnings"])
    assert any(packet["outcome"] == "in_driver" for packet in shown["tx dev=eth0"]["packets"])
