# SPDX-License-Identifier: GPL-2.0-or-later
"""`stats` on the samples, against stages paired from the kernel's text and from trace-cmd's."""
import json
import re

import pytest

from support import crash, stages, trace_cmd, trace_text

WINDOW = (12.5, 13.2)
VARIANTS = ("", "by=cpu", "by=queue", "dev=eth0", "cpu=1", "slower=2ms", "queue=0",
            "since={} until={}".format(*WINDOW), "since=99")


@pytest.fixture(scope="module")
def healthy(tmp_path_factory):
    dat = tmp_path_factory.mktemp("stats") / "trace.dat"
    commands = [*(f"stats {words} json" for words in VARIANTS), "rx json"]
    *outputs, _ = crash.run(crash.sample("healthy"), [
        f"netdev_times {command}" for command in (*commands, f"export out={dat}")])
    return {**dict(zip((*VARIANTS, "rx"), map(json.loads, outputs))), "dat": dat}


@pytest.fixture(scope="module")
def hang():
    document, text, mistake = crash.run(crash.sample("tx-hang"), [
        "netdev_times stats dev=eth0 json", "netdev_times stats", "netdev_times stats by=flow"])
    return json.loads(document)["stats"][0], text, mistake


def kernel_lines(name="healthy"):
    return trace_text.read(crash.sample(name).trace)


def packets_in(document, stage, dev="eth0"):
    return sum(group["stages"][stage][key] for group in document["stats"] if group["dev"] == dev
               for key in ("count", "unfinished", "dropped", "bypassed", "not_seen"))


def logged(name, wanted=lambda line: True):
    return sum(line.name == name and line.fields["dev"] == "eth0" and wanted(line)
               for line in kernel_lines())


def test_percentiles_agree_with_the_kernels_text(healthy):
    stages.assert_percentiles_agree(healthy[""], kernel_lines(), rounding_ns=1000)


def test_percentiles_agree_with_trace_cmd_to_the_nanosecond(healthy):
    stages.assert_percentiles_agree(healthy[""], trace_cmd.read(healthy["dat"]), rounding_ns=0)


@pytest.mark.parametrize("words", ["", "by=cpu", "by=queue", "dev=eth0"])
def test_no_packet_is_left_out(healthy, words):
    for stage, event in (("softirq_to_receive", "netif_receive_skb"), ("qdisc", "net_dev_queue"),
                         ("receive_to_application", "netif_receive_skb"),
                         ("driver", "net_dev_xmit")):
        assert packets_in(healthy[words], stage) == logged(event) > 0


def test_groups(healthy):
    def keys(words):
        return [(group["dev"], group["queue"], group["cpu"]) for group in healthy[words]["stats"]]

    assert keys("") == [("eth0", None, None), ("peer0", None, None)]
    assert keys("dev=eth0") == [("eth0", None, None)]
    assert keys("by=queue")[:2] == [("eth0", None, None), ("eth0", 0, None)]
    for group in healthy["by=cpu"]["stats"][:2]:
        assert packets_in({"stats": [group]}, "qdisc") == \
            logged("net_dev_queue", lambda line: line.cpu == group["cpu"])


def test_filters(healthy):
    window = healthy["since={} until={}".format(*WINDOW)]
    assert packets_in(window, "qdisc") == \
        logged("net_dev_queue", lambda line: WINDOW[0] <= line.seconds <= WINDOW[1]) > 0
    assert packets_in(healthy["cpu=1"], "qdisc") == \
        logged("net_dev_queue", lambda line: line.cpu == 1)
    exact = stages.exact(trace_cmd.read(healthy["dat"]))
    slow = [sum(span > 2_000_000 for span in exact["eth0", stage]) for stage in ("qdisc", "driver")]
    assert 0 < max(slow) <= packets_in(healthy["slower=2ms"], "qdisc") <= sum(slow)
    assert packets_in(healthy["queue=0"], "softirq_to_receive") == 0
    assert "no queue number" in healthy["queue=0"]["warnings"][0]
    assert healthy["since=99"]["stats"] == []
    assert "no packet matches" in healthy["since=99"]["warnings"][0]


def test_histograms_and_slowest(healthy):
    exact = stages.exact(trace_cmd.read(healthy["dat"]))
    run_times = {run["time"] for run in healthy["rx"]["runs"]}
    for group in healthy[""]["stats"]:
        for stage, figures in group["stages"].items():
            spans = exact[group["dev"], stage]
            assert sum(row["count"] for row in figures["histogram"]) == len(spans)
            for row in figures["histogram"]:
                assert row["count"] == sum(row["from_ns"] <= s < row["below_ns"] for s in spans)
            assert [slow["duration_ns"] for slow in figures["slowest"]] == sorted(spans)[:-4:-1]
            # since= selects a run by its start, so that is the time to give.
            if stage not in ("qdisc", "driver"):
                assert {slow["time"] for slow in figures["slowest"]} <= run_times


def test_polls_and_mean_held(healthy):
    group = healthy[""]["stats"][0]
    polls = [line.fields for line in kernel_lines()
             if line.name == "napi_poll" and line.fields["dev_name"] == "eth0"]
    assert group["polls"] == len(polls)
    assert group["full_budget_polls"] == sum(poll["work"] == poll["budget"] for poll in polls)
    held, exact = group["held"], stages.exact(trace_cmd.read(healthy["dat"]))
    span = trace_cmd.nanoseconds(held["until"]) - trace_cmd.nanoseconds(held["since"])
    for place in ("driver", "qdisc"):
        assert sum(held[place]) / len(held[place]) * span == \
            pytest.approx(sum(exact["eth0", place]), rel=0.001)


def test_unfinished_packets_stand_beside_the_percentiles(hang):
    group, text, _ = hang
    facts = crash.sample("tx-hang").facts
    for place, fact in (("driver", "in_driver"), ("qdisc", "backlog")):
        figures = group["stages"][place]
        assert figures["unfinished"] == group["held"][place][-1] == int(facts[fact])
        assert figures["oldest_unfinished_ns"] > 100 * figures["max_ns"]
        assert re.search(rf"\n  {place} +\d+ .*\n    not timed: {facts[fact]} UNFINISHED", text)
    assert max(map(len, text.splitlines())) <= 80


def test_an_unknown_grouping_is_refused(hang):
    assert hang[2] == "netdev_times: by=flow: expected queue, cpu or dev\n"
