# SPDX-License-Identifier: GPL-2.0-or-later
"""The fault lab's cases, as "SCENARIO NAME=VALUE..." for dump_of().

Each dump's facts say what a diagnosis should find: verdict, class, dev, queue and ongoing.
"""
from .dumps import dump

FAULTS = (
    "tx-hang",
    "tx-hang nic=virtio",
    "tx-hang nic=virtio format=elf",
    "tx-hang stop=0",
    "fault-silent",
    "fault-cleared",
    "fault-one-queue",
    "fault-namesakes",
    "fault-irq-late",
    "fault-irq-lost",
    "fault-irq-lost form=msix nic=virtio peer_nic=e1000",
    "fault-irq-lost form=masked",
    "fault-queue-not-woken",
    "fault-bql-leak",
    "fault-qdisc-not-run",
    "fault-napi-stuck",
    "fault-napi-stuck form=spinning",
    "fault-napi-stuck form=in-poll",
    "fault-softirq-starved",
    "fault-softirq-starved form=irqs-off cmdline=tsc=reliable",
    "fault-softirq-starved form=hog",
    "fault-starved-briefly",
    "fault-irq-storm",
    "fault-rx-stalled",
    "fault-rx-stalled form=ring nic=virtio",
    "fault-reset-stuck",
    "fault-reset-stuck form=loop",
    "fault-app-not-reading",
    "fault-app-not-reading protocol=tcp",
    "fault-drops",
    "fault-drops form=backlog",
    "fault-igb-queue",
    "fault-vmxnet3",
    "fault-stacked",
    "fault-containers",
    "fault-mid-reset",
    "fault-reset-failed",
)

# The faults that leave their mark in the kernel's state, with ftrace never used.
UNTRACED_FAULTS = tuple(f"{case} tracing=0" for case in (
    "tx-hang",
    "tx-hang nic=virtio",
    "fault-irq-lost",
    "fault-queue-not-woken",
    "fault-qdisc-not-run",
    "fault-napi-stuck",
    "fault-softirq-starved",
    "fault-reset-stuck",
    "fault-app-not-reading",
    "fault-vmxnet3",
))

# These scenarios never trace, as a customer's first dump does not.
OUTAGES = (
    "fault-rps-hog",
    "fault-link-down",
    "fault-link-down form=lacp",
    "fault-link-flapping",
    "fault-rtnl-stuck",
    "fault-unregister-stuck",
    "fault-neighbour-failed",
    "fault-peer-silent",
    *(f"fault-limit limit={name}" for name in (
        "nf_conntrack_max", "gc_thresh3", "tcp_mem", "udp_mem", "tcp_max_orphans",
        "ip_local_port_range")),
    *(f"fault-queue-not-read form={form}" for form in ("accept", "tap", "nfqueue")),
)

NICS = ("nic=e1000", "nic=e1000e", "nic=igb", "nic=vmxnet3", "nic=virtio",
        "nic=virtio nic_options=packed=on")

# Only the descriptor rings tell these apart. A guest cannot mask virtio's interrupts unseen.
RING_FAULTS = tuple(f"fault-device {nic} form={form}" for nic in NICS for form in ("dead", "masked")
                    if form == "dead" or "virtio" not in nic)

# With event indexes, a packed ring really stalls under load in QEMU 7.2, and TCP times out.
UNDER_LOAD = tuple(f"twin-full-load {nic}{',event_idx=off' * ('packed' in nic)} "
                   f"run={1 + number // len(NICS)}" for number, nic in enumerate((NICS * 2)[:10]))

TWINS = (
    "healthy",
    "no-tracing",
    "twin-idle",
    "twin-paused-trace",
    "twin-device-down",
    "twin-shaped",
    "twin-shaped shaper=netem",
    "twin-lazy-frees",
    "twin-threaded-napi",
    "twin-saturated",
    "twin-saturated form=tcp",
    "twin-saturated tracing=0",
    "twin-lazy-frees tracing=0",
    "twin-slow-reader",
    "twin-background-drops",
    "fault-stacked fault=0",
    "fault-containers fault=0",
    "twin-tables",
    "twin-dead-peers",
    "twin-links",
    "twin-links form=bond",
)

ALL = (*FAULTS, *UNTRACED_FAULTS, *OUTAGES, *RING_FAULTS, *TWINS, *UNDER_LOAD)


def dump_of(case):
    scenario, *words = case.split()
    return dump(scenario, **dict(word.split("=", 1) for word in words))
