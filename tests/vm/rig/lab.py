# SPDX-License-Identifier: GPL-2.0-or-later
"""The fault lab's cases, as "SCENARIO NAME=VALUE..." for dump_of().

Each dump's facts say what a diagnosis should find.
"""
from .dumps import dump, stated_facts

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
    "fault-qdisc-not-run qdisc=fq",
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

# A client or a server behind a gateway, which proves that it was answered and no longer is.
FIELD_FAULTS = (
    "fault-lease-withdrawn",
    "fault-ovs-uplink",
    "fault-upstream-dark",
    "fault-sends-refused",
    "fault-sends-refused form=firewall",
    "fault-inspector-stopped",
    "fault-inspector-stopped form=filling",
    "fault-reader-deadlocked",
    "fault-reader-deadlocked lags=7",
    "fault-time-wait-ports",
    "fault-receiver-dead",
    "fault-frames-unpolled",
    "fault-frames-unpolled ending=none",
    "fault-cpu-locked",
    "fault-cpu-locked form=bh-off ending=watchdog",
    "fault-tickless-cpu-locked",
    "fault-cleanup-spinning",
    "fault-fq-claimed",
    "fault-hang-across-resets",
    "fault-gateway-dead",
    "fault-gateway-dead pod=1",
    "fault-device-quiesced pause=15",
    "fault-segment-behind-datagrams",
)

# The host itself stops traffic, between the socket and the NIC. These also state what `why` says.
BLOCKED = (
    *(f"fault-client-blocked form={form}" for form in (
        "kill-switch", "rule", "lifetime", "ipsec", "tc", "bridge", "netem", "one-server")),
    *(f"fault-server-blocked form={form}" for form in ("policy", "new-only", "queue")),
    "fault-server-blocked form=xdp nic=virtio peer_nic=e1000",
    "fault-server-blocked form=rp_filter extra=e1000",
    "fault-duplicate-address",
    "fault-pods-blocked form=forwarding",
    "fault-pods-blocked form=stale-nat",
    "fault-tunnel form=checksum",
    "fault-tunnel form=dark",
    "fault-tunnel form=dark kind=wireguard",
    "fault-bridge-remade",
    *(f"{case} kernel={suite}" for suite in ("bullseye", "trixie") for case in (
        "fault-client-blocked form=kill-switch", "fault-server-blocked form=policy")),
)

NOT_BLOCKED = (
    "twin-filtered",
    "twin-xdp",
    "twin-crowded-node",
    "fault-pods-blocked form=stale-nat fault=0",
    "fault-tunnel form=none",
    "fault-bridge-remade fault=0",
)

# One program, guest or pod is stuck, while others prove that they are answered.
PARTIAL = (
    "partial-download-stopped",
    "partial-pod-deleted",
    "partial-guest-paused",
    "partial-file-system-frozen",
)

# Each proves that it was answered just before the dump, or before it began to shut down.
FIELD_TWINS = (
    "twin-serving",
    "twin-serving ending=none",
    "twin-serving pause=15",
    "twin-near-limits",
    "twin-rebooting",
    "twin-suspended",
    "twin-busy-poll",
    "twin-uncabled-backup",
    "twin-failover-standby",
    "twin-unmonitored-bond",
    "twin-shaped-uppers",
    "twin-usb-nic",
    "twin-reconfigured",
    "twin-conntrack-evicting",
    "twin-nfs-recovered",
    "twin-slow-rtnl-holder",
    "twin-slow-reset",
    "twin-slow-reset form=under-way",
    "fault-ovs-uplink fault=0",
)

# Mounts and disks on real servers, which stop answering, are slow, or have come back.
STORAGE = (
    "fault-nfs-silent",
    "fault-nfs-silent lasts=200",
    *(f"fault-nfs-silent form={form}" for form in ("stopped", "frozen", "firewall", "cable")),
    "fault-storage-silent",
    "fault-storage-silent form=stalled",
    "twin-storage",
    "twin-storage form=recovered",
)

NICS = ("nic=e1000", "nic=e1000e", "nic=igb", "nic=vmxnet3", "nic=virtio",
        "nic=virtio nic_options=packed=on")

# Only the descriptor rings tell these apart. A guest cannot mask virtio's interrupts unseen.
RING_FAULTS = tuple(f"fault-device {nic} form={form}" for nic in NICS for form in ("dead", "masked")
                    if form == "dead" or "virtio" not in nic)

# A packed ring with event indexes may stall under load, so it is in MEASURED instead.
UNDER_LOAD = tuple(f"twin-full-load {nic}{',event_idx=off' * ('packed' in nic)} "
                   f"run={1 + number // len(NICS)}" for number, nic in enumerate((NICS * 2)[:10]))

# The guest finds out whether it is healthy.
MEASURED = ("packed-ring-under-load",)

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

# Server NICs' drivers on stand-in devices. All dumps of one "stand-in" come from one boot.
STAND_IN_NICS = (
    *(f"nic={name}" for name in ("ena", "mlx5_core", "i40e", "iavf", "ice", "bnxt_en", "gve")),
    "nic=bnxt_en nic_options=p5",
    *(f"nic={name} kernel=trixie" for name in ("ena", "mlx5_core", "ice")),
)
STAND_INS = (
    *(f"stand-in {nic} at={at}" for nic in STAND_IN_NICS for at in (
        "idle", "loaded", "irq-withheld", "dead-full", "dead-three", "dead-slow", "after-reset")),
    *(f"stand-in-flood {nic}" for nic in STAND_IN_NICS),
    *(f"stand-in-xdp-tx at={at}" for at in ("reflecting", "dead")),
    *(f"stand-in-xsk{form} at={at}" for form in ("", " ring=2048", " ring=2048 zero_copy=1")
      for at in ("reading", "stopped")),
    "stand-in-lost-completion",
    "stand-in-receiver-dead",
)

# QEMU's igb has virtual functions.
VIRTUAL_FUNCTIONS = ("fault-igbvf", "fault-igbvf fault=0")

ALL = (*FAULTS, *UNTRACED_FAULTS, *OUTAGES, *RING_FAULTS, *FIELD_FAULTS, *PARTIAL, *MEASURED,
       *BLOCKED, *NOT_BLOCKED, *TWINS, *FIELD_TWINS, *STORAGE, *UNDER_LOAD, *STAND_INS,
       *VIRTUAL_FUNCTIONS)


def _parse(case):
    scenario, *words = case.split()
    return scenario, dict(word.split("=", 1) for word in words)


def dump_of(case):
    scenario, params = _parse(case)
    return dump(scenario, **params)


def facts_of(case, recorded):
    """A case's facts as its scenario states them now, given those that its guest once recorded."""
    scenario, params = _parse(case)
    return recorded | stated_facts(scenario, **params)
