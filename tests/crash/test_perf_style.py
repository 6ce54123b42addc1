# SPDX-License-Identifier: GPL-2.0-or-later
"""style=perf against the installed perf script, on those runs and rows that it pairs rightly."""
import re

import pytest

from support import crash, perf_script, stages, trace_cmd

HEADER = re.compile(r"(?m)^(?=\d+\.\d{6}sec cpu=)")


@pytest.fixture(scope="module", params=["healthy", "tx-hang"])
def both(request, tmp_path_factory):
    dat = tmp_path_factory.mktemp("perf") / "trace.dat"
    words = ("rx", "tx", "tx rx debug", "tx dev=eth0")
    *outputs, _ = crash.run(crash.sample(request.param), [
        *(f"netdev_times {view} style=perf" for view in words), f"netdev_times export out={dat}"])
    return dict(zip(words, outputs)), trace_cmd.read(dat, "-R"), request.param


def plain_runs(lines):
    """The headers of runs with no interrupt during a softirq, and no packet with a doubtful end."""
    ends = ("skb_copy_datagram_iovec", "kfree_skb")
    last_end = {line.fields["skbaddr"]: line.seconds for line in lines if line.name in ends}
    doubtful = {id(start) for start, *later in stages.lives(lines)
                if (start.fields["len"] == stages.BARE_ACK or
                    [line.name for line in later[:1]] != ["skb_copy_datagram_iovec"]) and
                last_end.get(start.fields["skbaddr"], 0) > start.seconds}
    headers = set()
    for cpu in {line.cpu for line in lines}:
        irq = first = None
        inside, plain, next_is_plain = False, True, True
        for line in (line for line in lines if line.cpu == cpu):
            if line.name.startswith("irq_handler"):
                irq = line if line.name.endswith("entry") else None
            elif id(line) in doubtful or line.name == "netif_rx":
                plain = False
            elif line.fields.get("vec") != stages.NET_RX:
                continue
            elif line.name == "softirq_raise" and irq:
                first = first or irq
                plain, next_is_plain = plain and not inside, not inside
            elif line.name == "softirq_entry":
                inside = True
            elif line.name == "softirq_exit":
                if first and plain and inside:
                    headers.add(f"{first.time[:-3]}sec cpu={cpu}")
                first, inside, plain, next_is_plain = None, False, next_is_plain, True
    return headers


def plain_rows(lines):
    """The times of packets that were queued, sent and freed in that order."""
    steps = ["net_dev_queue", "net_dev_start_xmit", "net_dev_xmit", "consume_skb"]
    return {f"{life[0].time[:-3]}sec" for life in stages.lives(lines)
            if [line.name for line in life[:4]] == steps}


def test_rx_blocks_are_the_scripts(both):
    ours, lines, _ = both
    headers = plain_runs(lines)

    def blocks(text):
        return [block for block in HEADER.split(text) if block.split("\n")[0] in headers]

    wanted = blocks(perf_script.run(lines, "rx"))
    assert blocks(ours["rx"]) == wanted
    assert len(wanted) == len(headers) > 30
    assert any("skb_copy_datagram_iovec" in block for block in wanted) or both[2] != "healthy"


@pytest.mark.parametrize("words", ["tx", "tx dev=eth0"])
def test_tx_rows_are_the_scripts(both, words):
    ours, lines, _ = both
    times = plain_rows(lines)

    def rows(text):
        header, *rest = text.splitlines(keepends=True)
        return [header, *(row for row in rest if row.split()[2] in times)]

    wanted = rows(perf_script.run(lines, *words.split()))
    assert rows(ours[words]) == wanted
    assert len(wanted) > 20


def test_order_of_views_and_debug(both):
    ours, lines, name = both
    facts = crash.sample(name).facts
    charts, _, status = ours["tx rx debug"].partition("debug buffer status\n")
    theirs = perf_script.run(lines, "debug").partition("debug buffer status\n")[2]
    assert charts == ours["rx"] + ours["tx"]
    assert re.sub(r"remain:\d+", "", status) == re.sub(r"remain:\d+", "", theirs)
    assert re.findall(r"remain:(\d+)", status)[:2] == \
        [facts["backlog"], facts.get("in_driver", "0")]


def test_a_drop_is_not_shown_as_a_read(both):
    ours, lines, _ = both
    places = {line.fields["location"][2:] for line in lines if line.name == "kfree_skb"}
    shown = set(re.findall(r"\|      kfree_skb\(\+\d+\.\d{3}msec location=(\w+)\)", ours["rx"]))
    assert shown and shown <= places
