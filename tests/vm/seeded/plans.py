# SPDX-License-Identifier: GPL-2.0-or-later
"""What a seed stands for. Nothing here knows a class or a threshold of the diagnosis."""
import math
import random
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from rig import dump, stand_ins
from rig.cache import CHECKOUT

FOLDER = Path(__file__).parent
KERNELS = {"bookworm": 6, "trixie": 3, "bookworm-rt": 1, "bullseye": 1}
EMULATED_NICS = {"e1000": 1, "e1000e": 1, "igb": 2, "vmxnet3": 2, "virtio": 3}
# The stand-ins answer only what these kernels' drivers ask.
STAND_IN_NICS = {"bookworm": [*stand_ins.MODELS], "bookworm-rt": [*stand_ins.MODELS],
                 "trixie": ["ena", "mlx5_core", "ice"]}
ENDINGS = {"kdump": {}, "nmi": {"ending": "nmi"}, "after-panic": {"format": "elf"},
           "hypervisor": {"ending": "none"}}
# Settings whose values add up over the pieces.
LISTS = ("modules", "programs", "packages")


@dataclass(frozen=True)
class Piece:
    """A file of a folder here. "#:" lines are as in a scenario, and "#?" lines describe it."""
    path: Path

    def lines(self, mark):
        return re.findall(rf"(?m)^#[{mark}] (\w+)=(.*)$", self.path.read_text())

    def value(self, name, default=None):
        return dict(self.lines("?")).get(name, default)

    def fits(self, chosen):
        needs = [value.split(":") for name, value in self.lines("?") if name == "needs"]
        return all(chosen[name] in allowed.split("|") for name, allowed in needs)


def piece(folder, name):
    return Piece(FOLDER / folder / f"{name}.sh")


@dataclass(frozen=True)
class Plan:
    seed: int
    kernel: str
    nic: str
    topology: str
    workloads: list
    family: int
    peers: int
    noises: list
    # Its preparations are made even if it does not strike.
    fault: str
    strikes: bool
    lasts: int
    trace: str
    ending: str

    def __str__(self):
        return ", ".join([
            self.kernel, self.nic, self.topology, *map(" ".join, self.workloads),
            f"IPv{self.family}", f"{self.peers} remote", *self.noises,
            f"{self.fault} for {self.lasts} s" if self.strikes else "no fault",
            f"trace: {self.trace}", self.ending])


def _ranked(seed, what, weights):
    """Each choice draws its own lot, so a new piece changes only the seeds that it wins."""
    def lot(choice):
        return -math.log(1 - random.Random(f"{seed} {what} {choice}").random()) / weights[choice]

    return sorted(weights, key=lot)


def draw(seed):
    def pick(what, weights):
        return _ranked(seed, what, weights)[0]

    def pieces(folder):
        fitting = [each for each in map(Piece, FOLDER.glob(f"{folder}/*.sh")) if each.fits(chosen)]
        return _ranked(seed, folder,
                       {each.path.stem: float(each.value("weight", 1)) for each in fitting})

    chosen = {"kernel": pick("kernel", KERNELS)}
    chosen["nic"] = pick("nic", EMULATED_NICS | dict.fromkeys(
        STAND_IN_NICS.get(chosen["kernel"], ()), 1))
    chosen["topology"] = pieces("topologies")[0]
    return Plan(
        seed, **chosen,
        workloads=[[name, pick(f"role {name}", {"client": 1, "server": 1})]
                   for name in pieces("workloads")[:pick("workloads", {1: 1, 2: 1})]],
        family=pick("family", {4: 3, 6: 1}), peers=pick("peers", {1: 1, 4: 2}),
        noises=pieces("noises")[:pick("noises", {0: 1, 1: 2, 2: 2, 3: 1})],
        fault=pieces("faults")[0], strikes=pick("strikes", {True: 2, False: 1}),
        lasts=pick("lasts", {8: 3, 14: 3, 26: 1}),
        trace=pick("trace", {"none": 6, "events": 1, "recorder": 1}),
        ending=pick("ending", {"kdump": 3, "nmi": 1, "after-panic": 1, "hypervisor": 3}))


def scenario_of(plan):
    """The text of the seed's scenario. Each piece gets a VARIANT, which is 0, 1 or 2."""
    settings = {"nic": plan.nic, "peer_nic": "ena" if plan.nic in stand_ins.MODELS else "e1000",
                "tracing": int(plan.trace == "events"), "buffer_kb": 1024, "timeout": 120,
                "cmdline": "tsc=reliable", "family": plan.family, "peers": plan.peers,
                "strikes": int(plan.strikes), "lasts": plan.lasts, "trace": plan.trace,
                **ENDINGS[plan.ending]}

    def text(folder, name):
        each = piece(folder, name)
        for key, value in each.lines(":"):
            settings[key] = f"{settings.get(key, '')} {value}".strip() if key in LISTS else value
        variant = random.Random(f"{plan.seed} variant {name}").randrange(3)
        return f"VARIANT={variant}\n" + re.sub(r"(?m)^#.*\n", "", each.path.read_text())

    steps = [". /rig/world.sh", "world_up", text("topologies", plan.topology),
             *(text("noises", name) for name in plan.noises), text("faults", plan.fault),
             "FAULT_VARIANT=$VARIANT", "wait_for_network", "start_trace",
             *(f"ROLE={role}\n{text('workloads', name)}" for name, role in plan.workloads),
             "VARIANT=$FAULT_VARIANT", "run_course"]
    if "packages" in settings:
        settings["packages"] += " iptables nftables"
    return "\n".join([*(f"#: {name}={value}" for name, value in settings.items()), *steps, ""])


def dump_of(plan):
    """Run the seed's guest, unless its dump is cached."""
    files = {"/rig/world.sh": FOLDER / "world.sh"}
    if plan.trace == "recorder":
        files["/recorder"] = CHECKOUT / "kernel/netdev-times-record"
    with tempfile.TemporaryDirectory() as scratch:
        (path := Path(scratch, f"seed-{plan.seed}.sh")).write_text(scenario_of(plan))
        return dump(path, kernel=plan.kernel, files=files)
