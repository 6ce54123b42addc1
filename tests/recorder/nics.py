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
    held: int = 0
    backlog: int = 0


class Nic:
    def __init__(self, machine, name, ifindex, queues=1, bql=True, up=True):
        self.machine, self.name, self.ifindex = machine, name, ifindex
        self.queues = [Queue() for _ in range(queues)]
        self.bql, self.up, self.link = bql, up, up
        self.qdisc, self.shaper_is_shut, self.dequeued = "pfifo_fast", False, 0
        self.counters = Counter(tx_packets=5)
        # Some drivers fetch their counters from the device only now and then.
        self.steps_between_updates, self.steps, self.shown = 1, 0, Counter(self.counters)
        self.ethtool = {}

    def step(self):
        fire = self.machine.tracefs.fire
        for number, queue in enumerate(self.queues):
            queue.backlog += queue.load
            while queue.backlog and queue.held < RING and not self.shaper_is_shut:
                queue.backlog, queue.held = queue.backlog - 1, queue.held + 1
                if self.qdisc != "noqueue":
                    self.dequeued += 1
                    fire("qdisc/qdisc_dequeue", ifindex=self.ifindex, packets=1,
                         parent=number + 1 if len(self.queues) > 1 else 0xffffffff)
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
            folder = f"queues/tx-{number}/byte_queue_limits"
            files[f"{folder}/inflight"] = queue.held * FRAME * self.bql
            files[f"{folder}/limit"] = RING * FRAME * self.bql
        for name, value in files.items():
            self.machine.write(f"sys/class/net/{self.name}/{name}", f"{value}\n")
        self.machine.write(f"tools/tc.{self.name}", self._tc())
        self.machine.write(f"tools/ethtool.{self.name}", "NIC statistics:\n" + "".join(
            f"     {name}: {value}\n" for name, value in self.ethtool.items()))

    def _tc(self):
        def qdisc(heading, sent, backlog):
            return (f"qdisc {heading} \n Sent {sent * FRAME} bytes {sent} pkt (dropped 0, "
                    "overlimits 0 requeues 0) \n"
                    f" backlog {backlog * FRAME}b {backlog}p requeues 0\n")

        backlog = sum(queue.backlog for queue in self.queues)
        if len(self.queues) == 1 or self.qdisc == "noqueue":
            return qdisc(f"{self.qdisc} 0: root refcnt 2", self.dequeued, backlog)
        return qdisc("mq 0: root", self.dequeued, backlog) + "".join(
            qdisc(f"{self.qdisc} 0: parent :{number + 1:x}", self.dequeued // len(self.queues),
                  queue.backlog) for number, queue in enumerate(self.queues))
