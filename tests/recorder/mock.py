# SPDX-License-Identifier: GPL-2.0-or-later
"""A folder that stands in for /sys, /proc and /run, for machines that no guest can be."""
import os
import subprocess

from .guests import RECORDER

EVENTS = ["irq/irq_handler_entry", "irq/irq_handler_exit", "irq/softirq_raise", "irq/softirq_entry",
          "irq/softirq_exit", "napi/napi_poll", "net/netif_receive_skb", "net/netif_rx",
          "net/net_dev_queue", "net/net_dev_start_xmit", "net/net_dev_xmit",
          "net/net_dev_xmit_timeout", "skb/consume_skb", "skb/kfree_skb",
          "skb/skb_copy_datagram_iovec"]

# What the kernel would do: fill a new instance, empty a removed one, and let a second pass.
PROLOGUE = """
mkdir() { case $1 in -p) command mkdir "$@" ;; *) cp -r "$ROOT/new-instance" "$1" ;; esac; }
rmdir() { rm -r "$1"; }
mount() { return 1; }
sleep() { echo "101.00 0" >"$ROOT/proc/uptime"; }
"""


class Machine:
    def __init__(self, root, shell, cpus=4, memory_mb=16384, available_mb=None):
        self.root, self.shell = root, shell
        self.instance = root / "sys/kernel/tracing/instances/netdev_times"
        self.instance.parent.mkdir(parents=True)
        self.write("sys/kernel/tracing/events/net/enable")
        self.write("sys/kernel/tracing/dynamic_events")
        self.write("proc/uptime", "100.00 0\n")
        self.write("proc/stat", "cpu  0\n" + "".join(f"cpu{cpu} 0\n" for cpu in range(cpus)))
        self.write("proc/meminfo", f"MemTotal: {memory_mb << 10} kB\n"
                                   f"MemAvailable: {(available_mb or memory_mb) << 10} kB\n")
        for name in ("tracing_on", "trace_marker", "buffer_size_kb", "events/enable",
                     *(f"events/{event}/{file}" for event in EVENTS
                       for file in ("enable", "filter", "trigger"))):
            self.write(f"new-instance/{name}")
        for cpu in range(cpus):
            self.load(cpu, 0)
        self.add_device("lo")
        self.add_device("eth0", irq=11)
        self.add_device("eth1", irq=10, vectors=[40, 41])
        self.add_device("eth10", irq=9)

    def write(self, name, text=""):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text)

    def load(self, cpu, bytes_a_second):
        """The CPU wrote this much while the recorder measured; three quarters were overwritten."""
        events = bytes_a_second // 4 // 32
        self.write(f"new-instance/per_cpu/cpu{cpu}/stats",
                   f"entries: {events}\noverrun: {events * 3}\ncommit overrun: 0\n"
                   f"bytes: {events * 32}\noldest event ts: 100.5\nnow ts: 101.0\n")

    def add_device(self, name, irq=None, vectors=(), lowers=(), up=True):
        folder = f"sys/class/net/{name}"
        self.write(f"{folder}/flags", "0x1003\n" if up else "0x1002\n")
        if irq is not None:
            self.write(f"{folder}/device/irq", f"{irq}\n")
        for path in [*(f"device/msi_irqs/{vector}" for vector in vectors),
                     *(f"lower_{lower}" for lower in lowers)]:
            self.write(f"{folder}/{path}")

    def run(self, *arguments):
        return subprocess.run(
            [*self.shell, "-s", "--", *arguments], input=PROLOGUE + RECORDER.read_text(), text=True,
            capture_output=True, env={**os.environ, "NETDEV_TIMES_RECORD_ROOT": str(self.root)},
            timeout=60)

    def start(self, *arguments):
        done = self.run("start", *arguments)
        assert done.returncode == 0, done.stderr
        return done

    def refusal(self, *arguments):
        """The one-line message of a command that must fail and leave nothing behind."""
        done = self.run(*arguments)
        assert (done.returncode, done.stdout) == (2, "")
        assert not self.instance.exists() and not list(self.root.glob("run/*"))
        line, = done.stderr.splitlines()
        return line

    def filter(self, event):
        return (self.instance / "events" / event / "filter").read_text().strip()

    @property
    def cpu_kb(self):
        return int((self.instance / "buffer_size_kb").read_text())
