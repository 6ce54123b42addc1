# SPDX-License-Identifier: GPL-2.0-or-later
"""Checks a Perfetto export against the rules of its format and against the kernel's text."""
import collections
import decimal
import json

from . import trace_text


def load(path):
    return json.loads(path.read_text(), parse_float=decimal.Decimal)["traceEvents"]


def assert_well_formed(events):
    """Slices on a CPU nest, async ones are closed once, and every track has a name."""
    named = {(event["pid"], event["tid"]) for event in events if event["ph"] == "M"}
    assert {(event["pid"], event["tid"]) for event in events} == named
    ends = collections.defaultdict(list)
    for event in sorted((event for event in events if event["ph"] == "X"),
                        key=lambda event: (event["ts"], -event["dur"])):
        around = ends[event["tid"]]
        while around and around[-1] <= event["ts"]:
            around.pop()
        assert not around or event["ts"] + event["dur"] <= around[-1], event
        around.append(event["ts"] + event["dur"])
    edges = collections.defaultdict(list)
    for event in events:
        if "id2" in event:
            edges[event["id2"]["local"]].append(event)
    for first, *rest in edges.values():
        assert [first["ph"], *(edge["ph"] for edge in rest)] in (["b", "e"], ["n"])
        assert all(edge["name"] == first["name"] and edge["ts"] >= first["ts"] for edge in rest)


def assert_agrees(events, kernel_text):
    """One slice or mark for each event of the kernel's text, at its time."""
    lines = trace_text.read(kernel_text)

    def logged(name):
        return sorted(round(line.seconds * 10**6) for line in lines if line.name == name)

    def shown(key, value, at_end=False):
        return sorted(int(event["ts"] + at_end * event.get("dur", 0) + decimal.Decimal("0.5"))
                      for event in events if event.get(key) == value and event["ph"] != "e")

    assert shown("cat", "irq") == logged("irq_handler_entry")
    assert shown("cat", "softirq") == logged("softirq_entry")
    assert shown("cat", "poll", at_end=True) == logged("napi_poll")
    assert shown("cat", "timeout") == logged("net_dev_xmit_timeout")
    assert shown("name", "received") == logged("netif_receive_skb")
    assert shown("name", "qdisc") == logged("net_dev_queue")
    assert shown("name", "driver") == logged("net_dev_xmit")
    assert set(shown("cat", "drop")) <= set(logged("kfree_skb"))
