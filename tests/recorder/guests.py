# SPDX-License-Identifier: GPL-2.0-or-later
"""Run the recorder-* scenarios."""
import functools
import re
from pathlib import Path

from rig import dump, kernels
from rig.cache import CHECKOUT, call
from support import crash

RECORDER = CHECKOUT / "kernel/netdev-times-record"
SKB_MEMBERS = ("len", "data_len", "protocol", "head", "data", "network_header")


def record(scenario, suite="bookworm", script=RECORDER, files=None, **params):
    library = Path(__file__).with_name("guest.sh")
    return dump(f"recorder-{scenario}", kernel=suite, **params,
                files={"/recorder": script, "/rig/recorder.sh": library, **(files or {})})


@functools.cache
def skb_offsets(suite):
    """The value for --skb-offsets, by gdb's reading of the kernel's types."""
    questions = [f"-ex=output/d &((struct sk_buff *)0)->{member}" for member in SKB_MEMBERS]
    shown = call("gdb", "-batch", "-nx", kernels.find(suite).vmlinux,
                 *(word for question in questions for word in (question, r"-ex=echo \n")))
    offsets = re.findall(r"(?m)^\d+$", shown)
    return ",".join(map("=".join, zip(SKB_MEMBERS, offsets, strict=True)))


def kept(made, name):
    return (made.results / name).read_text()


def output(made, name):
    """The exit status and the text that the guest's `try NAME` kept."""
    return int(made.facts[name]), kept(made, name)


def trace_of(made):
    """The kernel's own text of the recorder's buffer, as (seconds, event, fields)."""
    text = (made.results / "trace.netdev_times").read_text()
    found = re.findall(r"(?m)^[^#].*? (\d+\.\d{6}): (\w+): (.*)$", text)
    return [(float(time), event, fields) for time, event, fields in found]


def views(made, *commands):
    """The extension's JSON for each command, from one run of crash."""
    return dict(zip(commands, crash.documents(made, *commands)))
