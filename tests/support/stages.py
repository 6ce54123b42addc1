# SPDX-License-Identifier: GPL-2.0-or-later
"""The exact time of each stage, paired here from trace text, for traffic on plain devices."""
import collections
import math

from .trace_cmd import nanoseconds

STAGES = ("irq_to_softirq", "softirq_to_receive", "receive_to_application", "qdisc", "driver")
FIGURES = {"min": 0, "p50": 500, "p99": 990, "p999": 999, "max": 1000}
FREES = ("consume_skb", "kfree_skb")
NET_RX = "3"
# IPv4 and TCP with timestamps. It has nothing to read, and TCP frees it with no event.
BARE_ACK = "52"


def lives(lines):
    """The first event of each packet or GSO segment, with the later events at its address."""
    found, latest, sending = [], {}, {}
    for line in lines:
        address = line.fields.get("skbaddr")
        is_segment = line.name == "net_dev_start_xmit" and \
            (address not in latest or latest[address][-1].name != "net_dev_queue")
        if is_segment or line.name in ("net_dev_queue", "netif_receive_skb"):
            found.append([line])
            latest[address] = found[-1]
        elif line.name == "net_dev_xmit" and (line.cpu, address) in sending:
            # By now the packet may be freed, and its address in use again.
            sending.pop((line.cpu, address)).append(line)
        elif address in latest:
            latest[address].append(line)
        if line.name == "net_dev_start_xmit":
            sending[line.cpu, address] = latest[address]
    return found


def _first(life, *names):
    return next((nanoseconds(line.time) for line in life if line.name in names), None)


def _receive_runs(lines, add):
    """Adds the first two stages, and returns the events that ran in a task."""
    irq, raised, entry, served = {}, {}, {}, {}
    in_softirq, in_task = set(), set()
    for line in lines:
        cpu, time, is_net_rx = line.cpu, nanoseconds(line.time), line.fields.get("vec") == NET_RX
        if line.name == "irq_handler_entry":
            irq[cpu] = time
        elif line.name == "irq_handler_exit":
            irq.pop(cpu, None)
        elif line.name == "softirq_raise" and is_net_rx and cpu in irq:
            raised.setdefault(cpu, irq[cpu])
        elif line.name == "softirq_entry":
            in_softirq.add(cpu)
            if is_net_rx:
                entry[cpu], served[cpu] = (raised.pop(cpu, None), time), set()
        elif line.name == "softirq_exit":
            in_softirq.discard(cpu)
            entry.pop(cpu, None)
        elif line.name in ("napi_poll", "netif_receive_skb") and cpu in entry:
            (began, entered), dev = entry[cpu], line.fields.get("dev", line.fields.get("dev_name"))
            if began and dev not in served[cpu]:
                add(dev, "irq_to_softirq", entered - began)
            served[cpu].add(dev)
            if line.name == "netif_receive_skb":
                add(dev, "softirq_to_receive", time - entered)
        if cpu not in irq and cpu not in in_softirq:
            in_task.add(id(line))
    return in_task


def exact(lines):
    """The durations in nanoseconds, by device and stage."""
    spans = collections.defaultdict(list)

    def add(dev, stage, span):
        spans[dev, stage].append(span)

    in_task = _receive_runs(lines, add)
    for start, *later in lives(lines):
        dev, began = start.fields["dev"], nanoseconds(start.time)
        if start.name == "netif_receive_skb":
            if later and later[0].name in ("skb_copy_datagram_iovec", "consume_skb") and \
                    id(later[0]) in in_task and start.fields["len"] != BARE_ACK:
                add(dev, "receive_to_application", nanoseconds(later[0].time) - began)
        elif sent := _first(later, "net_dev_xmit"):
            if start.name == "net_dev_queue":
                add(dev, "qdisc", sent - began)
            if freed := _first(later, *FREES):
                add(dev, "driver", max(freed - sent, 0))
        elif split := _first(later, "consume_skb"):
            add(dev, "qdisc", split - began)
    return spans


def assert_percentiles_agree(document, lines, rounding_ns):
    """Within 3%, and the rounding of the text's times."""
    spans = exact(lines)
    ours = {(group["dev"], stage): figures for group in document["stats"]
            for stage, figures in group["stages"].items() if figures["count"]}
    assert {stage for _, stage in spans} == set(STAGES)
    assert {key: figures["count"] for key, figures in ours.items()} == \
        {key: len(values) for key, values in spans.items()}
    for key, values in spans.items():
        values.sort()
        for name, per_mille in FIGURES.items():
            wanted = values[max(math.ceil(len(values) * per_mille / 1000), 1) - 1]
            assert abs(ours[key][f"{name}_ns"] - wanted) <= 0.03 * wanted + rounding_ns, (key, name)
