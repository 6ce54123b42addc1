# SPDX-License-Identifier: GPL-2.0-or-later
"""Selectors as `ip` and the views print them, and suggested commands pasted back."""
import json
import re
import subprocess

import pytest

from rig import dump
from support import crash
from support.program import PROGRAM

HOSTILE_DEVICES = ["x|id", "x>ran", "it's(", "x`id`"]
HOSTILE_INSTANCES = {"x|touch ran", "it's>ran", "(x);touch ran"}


@pytest.fixture(scope="module")
def made():
    return dump("pasted-names")


def links(made, name):
    """The index of each link, and its name as `ip` printed it, colon and all."""
    return re.findall(r"(?m)^(\d+): (\S+) ", (made.results / name).read_text())


def test_each_name_that_ip_prints_selects_that_device(made):
    printed = [(int(index), name) for index, name in links(made, "links")
               if re.fullmatch(r"[\w.,@:]+", name)]
    assert {"a,b:", "bond0.7@bond0:"} < {name for _, name in printed}
    documents = crash.documents(made, *(f"state netns=host dev={name}" for _, name in printed))
    for (index, name), document in zip(printed, documents):
        below = {"bond0"} if name.startswith("bond0.7") else set()
        assert [device["ifindex"] for device in document["devices"]
                if device["name"] not in below] == [index], name


def test_a_containers_eth0_is_not_the_hosts(made):
    name, = (name for _, name in links(made, "links.box1") if name.startswith("eth0@"))
    document, = crash.documents(made, f"state dev={name}")
    assert [device["netns"] for device in document["devices"]] == [int(made.facts["netns.box1"])]


def test_an_address_with_its_port_is_one_end_of_a_socket(made):
    document, = crash.documents(made, "sockets dst=10.0.0.2:7001")
    assert [(socket["sport"], socket["dport"]) for socket in document["sockets"]] == [(7002, 7001)]


@pytest.mark.parametrize("words", ["queue=1", "dev=eth1", "dev=eth0 queue=tx-1"])
def test_a_selector_that_matches_nothing_gives_no_verdict(made, words):
    done = subprocess.run([PROGRAM, made.vmlinux, made.vmcore,
                           "diagnose", *words.split()], capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stdout) == (2, "") and " matches no " in done.stderr


def test_suggested_options_do_what_they_say_and_run_nothing(made, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    warnings = "\n".join(crash.documents(made, "tx netns=host")[0]["warnings"])
    devices = re.findall(r"; (dev=.*) alone shows them", warnings)
    instances = re.search(r"network events are also in: (.*)", warnings)[1].split(", ")
    commands = [*(f"tx json {words}" for words in devices),
                *(f"info json {words}" for words in instances)]
    in_crash = crash.run(made, [f"netdev_times {command}" for command in commands])
    shown = [crash.parse(text) for text in in_crash]
    assert [[packet["dev"] for packet in document["packets"]] for document in shown[:len(devices)]
            ] == [[name] * count for count, name in enumerate(HOSTILE_DEVICES, 1)]
    assert {buffer["instance"] for document in shown[len(devices):]
            for buffer in document["buffers"] if buffer["chosen"]} == HOSTILE_INSTANCES
    start = f"{PROGRAM} {made.vmlinux} {made.vmcore}"
    for command, document in zip(commands, shown):
        done = subprocess.run(f"{start} {command}", shell=True, capture_output=True, timeout=300)
        assert json.loads(done.stdout) == document
    assert not list(tmp_path.iterdir())
