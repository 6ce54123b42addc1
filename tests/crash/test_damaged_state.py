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
