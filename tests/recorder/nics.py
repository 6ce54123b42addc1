# SPDX-License-Identifier: GPL-2.0-or-later
"""Network devices that send in steps of a tenth of a second, as sysfs, tc and ethtool show them."""
from collections import Counter
from dataclasses import dataclass

FRAME = 100
RING = 200
STATISTICS = ("rx_packets tx_packets rx_missed_errors rx_fifo_errors rx_over_errors rx_dropped "
              "tx_dropped rx_errors tx_errors").split()


@dataclass
class Queue:
    # Packets offered in each step.
    load: int = 0
    # Packets that a live queue has not yet completed at any look.
    keeps: int = 0
    dead: bool = False
    # The qdisc is not run, so the driver gets nothing.
    forgotten: bool = False
    # Its own qdisc is a shaper that lets nothing through for now.
    shaper: str = ""
    held: int = 0
    backlog: int = 0
    dequeued: int = 0
    timeouts: int = 0


class Nic:
    def __init__(self, machine, name, ifindex, queues=1, bql=True, up=True):
        self.machine, self.name, self.ifindex = machine, name, ifindex
        self.queues = [Queue() for _ in range(queues)]
        self.bql, self.up, self.link = bql, up, up
        self.qdisc, self.offered = "pfifo_fast", 0
        # The handle of the mq at the root, or None if one qdisc serves all queues.
        self.mq = 0 if queues > 1 else None
        self.counters = Counter(tx_packets=5)
        # Some drivers fetch their counters from the device only now and then.
        self.steps_between_updates, self.steps, self.shown = 1, 0, Counter(self.counters)
        self.ethtool = {}

    def step(self):
        fire = self.machine.tracefs.fire
        for number, queue in enumerate(self.queues):
            queue.backlog += queue.load
            self.offered += queue.load
            while queue.backlog and queue.held < RING and not (queue.shaper or queue.forgotten):
                queue.backlog, queue.held = queue.backlog - 1, queue.held + 1
                if self.qdisc != "noqueue":
                    queue.dequeued += 1
                    fire("qdisc/qdisc_dequeue", ifindex=self.ifindex, packets=1,
                         parent=0xffffffff if self.mq is None else self.mq << 16 | number + 1)
                fire("net/net_dev_queue", name=self.name)
                fire("net/net_dev_start_xmit", name=self.name, queue_mapping=number)
            if not queue.dead:
                # Once nothing more comes, a driver with BQL completes the rest.
                keeps = queue.keeps if queue.load or not self.bql else 0
                self.counters["tx_packets"] += max(queue.held - keeps, 0)
                queue.held = min(queue.held, keeps)
        self.steps += 1
        if self.steps % self.steps_between_updates == 0:
            self.shown = Counter(self.counters)

    def show(self):
        files = {"flags": "0x1003" if self.up else "0x1002", "ifindex": self.ifindex,
                 "operstate": "up" if self.link else "down",
                 "carrier_changes": self.counters["carrier_changes"],
                 **{f"statistics/{name}": self.shown[name] for name in STATISTICS}}
        for number, queue in enumerate(self.queues):
            files[f"queues/tx-{number}/tx_timeout"] = queue.timeouts
            folder = f"queues/tx-{number}/byte_queue_limits"
            files[f"{folder}/inflight"] = queue.held * FRAME * self.bql
            files[f"{folder}/limit"] = RING * FRAME * self.bql
        for name, value in files.items():
            self.machine.write(f"sys/class/net/{self.name}/{name}", f"{value}\n")
        self.machine.write(f"tools/tc.{self.name}", self._tc())
        self.machine.write(f"tools/ethtool.{self.name}", "NIC statistics:\n" + "".join(
            f"     {name}: {value}\n" for name, value in self.ethtool.items()))

    def _tc(self):
        def qdisc(kind, handle, place, queues):
            sent = sum(queue.dequeued for queue in queues)
            backlog = sum(queue.backlog for queue in queues)
            text = (f"qdisc {kind} {handle:x}: dev {self.name} {place} \n"
                    f" Sent {sent * FRAME} bytes {sent} pkt (dropped 0, overlimits 0 requeues 0) \n"
                    f" backlog {backlog * FRAME}b {backlog}p requeues 0\n")
            if kind == "fq":
                paced = int(bool(backlog and queues[0].shaper))
                text += f"  flows {2 + bool(backlog)} (inactive 2 throttled {paced})\n"
            if kind == "htb":
                text += qdisc("pfifo", handle + 0x100, f"parent {handle:x}:1", queues)
            return text

        if self.mq is None or self.qdisc == "noqueue":
            return qdisc(self.queues[0].shaper or self.qdisc, 0x8001, "root refcnt 2", self.queues)
        return qdisc("mq", self.mq, "root", self.queues) + "".join(
            qdisc(queue.shaper or self.qdisc, 0x8001 + number if self.mq or queue.shaper else 0,
                  f"parent {self.mq:x}:{number + 1:x}".replace(" 0:", " :"), [queue])
            for number, queue in enumerate(self.queues))
