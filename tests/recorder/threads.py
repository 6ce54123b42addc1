# SPDX-License-Identifier: GPL-2.0-or-later
"""Threads, as proc(5) shows them."""
from dataclasses import dataclass

SCHED_OTHER, SCHED_FIFO, SCHED_RR = range(3)


@dataclass
class Thread:
    """It is runnable at every look. It is not the first thread of its process."""
    machine: object
    tid: int
    name: str = "lcore-worker-3"
    policy: int = SCHED_FIFO
    cpu: int = 3
    sleeps: bool = False
    # A thread that waits behind a poller is runnable too.
    runs: bool = True
    ticks: int = 0
    slept: int = 4

    @property
    def shuts_others_out(self):
        files = self.machine.files
        throttled = files["proc/sys/kernel/sched_rt_runtime_us"] == "950000\n"
        return (self.policy != SCHED_OTHER and self.runs and not self.sleeps
                and (not throttled or "PREEMPT_RT" in files.get("proc/version", "")))

    def step(self):
        self.ticks += 10 * self.runs
        self.slept += self.sleeps

    def show(self):
        fields = dict.fromkeys(range(1, 53), 0)
        fields.update({1: self.tid, 2: f"({self.name})", 3: "R", 14: self.ticks, 39: self.cpu,
                       40: 50 * bool(self.policy), 41: self.policy})
        folder = f"proc/4000/task/{self.tid}"
        self.machine.write(f"{folder}/stat", " ".join(map(str, fields.values())) + "\n")
        self.machine.write(f"{folder}/status", f"voluntary_ctxt_switches:\t{self.slept}\n"
                                               f"nonvoluntary_ctxt_switches:\t{self.ticks}\n")
        # proc finds a thread's folder by its id, though it lists only processes.
        link = self.machine.root / f"proc/{self.tid}"
        if not link.exists():
            link.symlink_to("4000")
