# SPDX-License-Identifier: GPL-2.0-or-later
"""The drivers' readers on real rings, into which a known number of packets went at each stage."""
import re

import pytest

from rig import dump
from support import crash
from support.verdict import assert_commands_run

DEVICES = {"e1000": {}, "e1000e": {"nic": "e1000e"}, "igb": {"nic": "igb"},
           "vmxnet3": {"nic": "vmxnet3"}, "virtio": {"nic": "virtio"},
           "packed": {"nic": "virtio", "nic_options": "packed=on"}}


@pytest.mark.parametrize("name", DEVICES)
def test_counts_are_those_of_the_packets_sent(name):
    made = dump("rings-indexes", **DEVICES[name])
    rings, stuck, state = crash.documents(made, "rings dev=eth0", "stuck dev=eth0", "state eth0")
    tx, rx = ([ring for ring in rings["rings"]
               if ring["direction"] == direction and ring["queue"] is not None]
              for direction in ("tx", "rx"))
    done = int(made.facts["sent_unseen"])
    held = done + int(made.facts["not_sent"])
    if DEVICES[name].get("nic") == "virtio":
        # The next send cleans what is done, with or without an interrupt, and QEMU hands back the
        # rest when it stops the guest.
        done = held = int(made.facts["not_sent"])
    assert sum(ring["done"] for ring in tx) == done
    assert sum(ring["outstanding"] for ring in tx) == held
    assert sum(ring["done"] for ring in rx) == int(made.facts["received_unseen"])
    found = [(item["where"], item["flow"]["dport"]) for item in stuck["stuck"]]
    assert found == [("ring", 9)] * held
    assert {str(ring["irq"]) for ring in tx + rx} <= set(made.facts["irqs"].split())

    assert_commands_run(made, [tx[0]["before_check"], tx[0]["check"], rx[0]["check"]])

    settings = (made.results / "ring").read_text().split("Current")[1]
    assert {ring["size"] for ring in tx} == {int(re.search(r"TX:\s*(\d+)", settings)[1])}
    firmware, about = state["devices"][0]["firmware"], (made.results / "driver").read_text()
    assert not firmware or f"firmware-version: {firmware}\n" in about
