# SPDX-License-Identifier: GPL-2.0-or-later
"""With device structures damaged or missing, values are unknown and the verdict is not clear."""
import functools
import json
import re

import pytest

from support import crash
from support.patch import Patched, physical

WILD = (0xdead000000000100).to_bytes(8, "little")
MEMBERS = ("net_device._tx", "net_device.dev_list", "net_device.napi_list",
           "net_device.real_num_tx_queues", "netdev_queue.qdisc", "netdev_queue.state")


@functools.cache
def places():
    """Physical addresses of eth0's structures in the healthy sample, and members' offsets."""
    healthy = crash.sample("healthy")
    state, *members = crash.run(
        healthy, ["netdev_times state json", *(f"struct -ox {member}" for member in MEMBERS)])
    device, = (d for d in json.loads(state)["devices"] if d["name"] == "eth0")
    queue, = device["queues"]
    virtual = [int(item["address"], 16) for item in (device, queue, queue["qdisc"])]
    found = dict(zip(("net_device", "netdev_queue", "Qdisc"), physical(healthy, virtual)))
    for member, text in zip(MEMBERS, members):
        found[member] = found[member.split(".")[0]] + int(re.search(r"\[(0x\w+)\]", text)[1], 16)
    return found


DAMAGE = {
    "queue zeroed": lambda dump, at: dump.write(at["netdev_queue"], bytes(256)),
    "queue excluded": lambda dump, at: dump.exclude(at["netdev_queue"]),
    "qdisc excluded": lambda dump, at: dump.exclude(at["Qdisc"]),
    "device excluded": lambda dump, at: dump.exclude(at["net_device"]),
    "wild queues": lambda dump, at: dump.write(at["net_device._tx"], WILD),
    "wild qdisc": lambda dump, at: dump.write(at["netdev_queue.qdisc"], WILD),
    "wild state": lambda dump, at: dump.write(at["netdev_queue.state"], WILD),
    "absurd queue count": lambda dump, at: dump.write(at["net_device.real_num_tx_queues"],
                                                      b"\xff" * 4),
    "broken NAPI list": lambda dump, at: dump.write(at["net_device.napi_list"], WILD),
    "broken device list": lambda dump, at: dump.write(at["net_device.dev_list"], WILD),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_is_never_clear(damage, tmp_path):
    dump = Patched(crash.sample("healthy"))
    DAMAGE[damage](dump, places())
    text, state, diagnosis = crash.run(
        dump.save(tmp_path / "vmcore"),
        ["netdev_times state", "netdev_times state json", "netdev_times diagnose json"], timeout=60)
    diagnosis = json.loads(diagnosis)
    assert (diagnosis["verdict"], diagnosis["findings"]) == ("unknown", [])
    assert diagnosis["doubts"] and "damaged" in " ".join(json.loads(state)["warnings"])
    assert "peer0" in text
    if "list" not in damage and damage != "device excluded":
        assert "unknown" in text[text.index("\neth0"):text.index("\npeer0")]


def addresses(dump, expressions):
    """The physical address that each of gdb's expressions points to."""
    outputs = crash.run(dump, [f"p/x (unsigned long)({text})" for text in expressions])
    virtual = [int(re.search(r"= (0x\w+)", text)[1], 16) for text in outputs]
    return list(zip(virtual, physical(dump, virtual)))


@functools.cache
def globals_of(name):
    dump = crash.sample(name)
    state, sockets = crash.documents(dump, "state", "sockets all")
    device, = (d for d in state["devices"] if d["name"] == "eth0")
    wanted = {
        "devices": "&init_net.dev_base_head",
        "namespaces": "&net_namespace_list",
        "ring": "&global_trace.array_buffer.buffer",
        "log": "prb->text_data_ring.data",
        "state": f"&((struct net_device *){device['address']})->state",
        "qdisc": f"&((struct Qdisc *){device['queues'][0]['qdisc']['address']})->q",
        "irq": device["irqs"][0]["address"],
        "socket": sockets["sockets"][0]["address"],
    }
    return dict(zip(wanted, addresses(dump, wanted.values())))


def self_linked(place):
    return place[1], place[0].to_bytes(8, "little") * 2


# Each of these could pass for an empty list, an idle device or a fault.
PLAUSIBLE = {
    "empty device list": ("tx-hang", lambda at: self_linked(at["devices"])),
    "empty namespace list": ("healthy", lambda at: self_linked(at["namespaces"])),
    "zeroed socket": ("healthy", lambda at: (at["socket"][1] & ~4095, bytes(4096))),
    "state of zeros": ("healthy", lambda at: (at["state"][1], bytes(8))),
    "state of ones": ("healthy", lambda at: (at["state"][1], b"\xff" * 8)),
    "no ring buffer": ("healthy", lambda at: (at["ring"][1], bytes(8))),
    "zeroed log": ("healthy", lambda at: (at["log"][1], bytes(8192))),
    "irq_desc of ones": ("healthy", lambda at: (at["irq"][1], b"\xff" * 256)),
    "qdisc length of ones": ("healthy", lambda at: (at["qdisc"][1], b"\xff" * 24)),
}


@pytest.mark.parametrize("damage", PLAUSIBLE)
def test_damage_is_not_taken_for_fact(damage, tmp_path):
    sample, overwrite = PLAUSIBLE[damage]
    dump = Patched(crash.sample(sample))
    dump.write(*overwrite(globals_of(sample)))
    diagnosis, = crash.documents(dump.save(tmp_path / "vmcore"), "diagnose")
    assert (diagnosis["verdict"], diagnosis["findings"]) == ("unknown", [])
    assert re.search("damaged|unreadable|not all", " ".join(diagnosis["doubts"]))
