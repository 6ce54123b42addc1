# SPDX-License-Identifier: GPL-2.0-or-later
"""A damaged list, ring or count gives a doubt, not a fault; and a program cannot forge the log."""
import functools
import re

import pytest

from rig import dump
from support import crash
from support.damage import locate, overwritten, word, zeroed_page
from support.patch import Patched


@functools.cache
def host():
    made = dump("damageable")
    state, rings, sockets = crash.documents(made, "state all", "rings dev=eth0", "sockets port=80")
    devices = {device["name"]: device for device in state["devices"]}
    bond = f"((struct net_device *){devices['bond0']['address']})"
    fq = f"((struct Qdisc *){devices['paced0']['queues'][0]['qdisc']['address']})"
    tx, = (ring["address"] for ring in rings["rings"] if ring["name"] == "tx-0")
    listener = f"((struct sock *){sockets['sockets'][0]['address']})"
    return made, locate(made, {
        "ports": f"&{bond}->adj_list.lower",
        "port": f"{bond}->adj_list.lower.next",
        "port's device": f"(char *){bond}->adj_list.lower.next - "
                         "(long)&((struct netdev_adjacent *)0)->list",
        "next_to_use": f"&((struct e1000_tx_ring *){tx})->next_to_use",
        "next_to_clean": f"&((struct e1000_tx_ring *){tx})->next_to_clean",
        "backlog": f"&{listener}->sk_ack_backlog",
        "limit": f"&{listener}->sk_max_ack_backlog",
        "fq": f"&{fq}->privdata",
        "namespaces": "&init_net.list",
        "tasks": "init_task.tasks.next",
    }, ["e1000"])


def test_a_program_cannot_speak_for_a_driver():
    made, _ = host()
    log, timeline, document = crash.run(
        made, ["log", "netdev_times timeline all", "netdev_times diagnose json"])
    assert "NETDEV WATCHDOG: eth0" in log and "Detected Tx Unit Hang" in log
    assert "Link is Up" in timeline and "WATCHDOG" not in timeline and "Hang" not in timeline
    assert crash.parse(document)["verdict"] == "clear"


DAMAGE = {
    "bond's list of ports zeroed": lambda at: (at["ports"][1], bytes(16)),
    "bond's list of ports emptied": lambda at: (at["ports"][1], word(at["ports"][0]) * 2),
    "page of the bond's list zeroed": lambda at: zeroed_page(at["ports"]),
    "page of the bond's port zeroed": lambda at: zeroed_page(at["port"]),
    "port without its device": lambda at: (at["port's device"][1], bytes(8)),
    "next_to_use zeroed": lambda at: (at["next_to_use"][1], bytes(4)),
    "next_to_clean zeroed": lambda at: (at["next_to_clean"][1], bytes(4)),
    "backlog of ones": lambda at: (at["backlog"][1], b"\xff" * 4),
    "backlog just past its limit": lambda at: (at["backlog"][1], (6).to_bytes(4, "little")),
    "backlog's limit of ones": lambda at: (at["limit"][1], b"\xff" * 4),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_gives_a_doubt(damage, tmp_path):
    made, at = host()
    document, = crash.documents(overwritten(made, tmp_path / "vmcore", *DAMAGE[damage](at)),
                                "diagnose")
    assert (document["verdict"], document["findings"]) == ("unknown", [])
    assert re.search("damaged|not all devices", " ".join(document["doubts"]))


def test_a_link_into_another_list_adds_no_namespace(tmp_path):
    made, at = host()
    damaged = overwritten(made, tmp_path / "vmcore", at["namespaces"][1], word(at["tasks"][0]))
    (before,), (after, diagnosis) = (crash.documents(made, "state all"),
                                     crash.documents(damaged, "state all", "diagnose"))
    assert [d["address"] for d in after["devices"]] == [d["address"] for d in before["devices"]]
    assert "the list of network namespaces is damaged" in after["warnings"]
    assert (diagnosis["verdict"], diagnosis["findings"]) == ("unknown", [])


def test_a_whole_fq_is_not_called_broken():
    text, = crash.run(host()[0], ["netdev_times stuck dev=paced0"])
    assert "fq" in text and "broken" not in text


@pytest.mark.parametrize("trees_log", [18, 0xff])
def test_fq_with_too_many_trees_is_broken(trees_log, tmp_path):
    made, at = host()
    # The rig has no debug info of sch_fq. By default rate_enable is 1, and the next byte 10.
    found, = re.finditer(b"\x01\x0a", Patched(made).read(at["fq"][1], 320))
    damaged = overwritten(made, tmp_path / "vmcore", at["fq"][1] + found.start() + 1,
                          bytes([trees_log]))
    broken, = crash.run(damaged, ["netdev_times stuck dev=paced0"])
    assert "a list is broken" in " ".join(broken.split())


@functools.cache
def stuck_tap():
    made = dump("hostile-faults")
    rings, = crash.documents(made, "rings dev=vnet0")
    ring = f"((struct ptr_ring *){rings['rings'][0]['address']})"
    return made, locate(made, {"size": f"&{ring}->size", "slots": f"{ring}->queue"})


@pytest.mark.parametrize("damage", [
    lambda at: zeroed_page(at["size"]), lambda at: (at["size"][1], bytes(4)),
    lambda at: zeroed_page(at["slots"])], ids=["tun_file", "size", "slots"])
def test_a_stuck_tap_does_not_vanish(damage, tmp_path):
    made, at = stuck_tap()
    before, = crash.documents(made, "diagnose dev=vnet0")
    after, = crash.documents(overwritten(made, tmp_path / "vmcore", *damage(at)),
                             "diagnose dev=vnet0")
    assert "vnet0" in [finding["dev"] for finding in before["findings"]]
    assert any("vnet0" in doubt and "damaged" in doubt for doubt in after["doubts"])
