# SPDX-License-Identifier: GPL-2.0-or-later
"""A folder that stands in for /sys, /proc and /run, for machines that no guest can be.

The recorder reads the folder as it is. Its writes and its sleeps come here through a pipe, so
time passes only when a test says so, and only while the watcher sleeps.
"""
import os
import select
import shutil
import signal
import subprocess
import time
from pathlib import Path

from .guests import RECORDER
from .nics import Nic
from .threads import Thread
from .tracefs import PERSONALITIES, Tracefs

NETNS_FILE = "proc/self/ns/net"

SYSTEM_CALLS = r"""
ask_mock() {
    read -r mock_pid _ </proc/self/stat
    [ -p "$ROOT/pipes/$mock_pid" ] || mkfifo "$ROOT/pipes/$mock_pid"
    printf '%s\t%s\t%s\t%s\n' "$mock_pid" "$1" "$2" "${3-}" >"$ROOT/pipes/requests"
    read -r mock_reply <"$ROOT/pipes/$mock_pid"
    [ "$mock_reply" = True ]
}
put() { [ -e "$1" ] && ask_mock put "$1" "$2"; }
mkdir() { case $1 in -p) command mkdir "$@" ;; *) ask_mock mkdir "$1" ;; esac; }
rmdir() { ask_mock rmdir "$1"; }
mount() { return 1; }
sleep() { [ -e "$ROOT/tools/rtnl-held" ] || wait; ask_mock sleep "$1" "${own_pid-}"; }
"""

TOOL = """#!/bin/sh
case $1 in -V | --version) echo "{version}"; exit ;; esac
echo "{name} $*" >>"{root}/tools/calls"
while [ -e "{root}/tools/rtnl-held" ]; do sleep 0.05; done
case $* in
"-s qdisc show") exec cat "{root}"/tools/tc.* ;;
"-s qdisc show dev "*) exec sed 's/ dev [^ ]*//' "{root}/tools/tc.$5" ;;
"-S "*) exec cat "{root}/tools/ethtool.$2" ;;
esac
exit 1
"""


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


class Machine:
    def __init__(self, root, shell, kernel="6.1", cpus=4, memory_mb=16384, available_mb=None):
        self.root, self.shell, self.files = root, shell, {}
        self.tenths, self.loads, self.nics, self.pods = 1000, [0] * cpus, {}, 0
        self.watcher, self.wakes_at, self.pipes = None, None, {}
        self.last_ifindex, self.threads, self.sleeper = 0, [], None
        # Called with each line that the recorder logs.
        self.on_log = lambda line: None
        self.instance = root / "sys/kernel/tracing/instances/netdev_times"
        self.functions = [PERSONALITIES[kernel].pick_tx, "__netif_receive_skb_core"]
        self.tracefs = Tracefs(self, PERSONALITIES[kernel])
        self.write("proc/kallsyms", "".join(f"ffff0000 t {name}\n" for name in self.functions))
        self.write("proc/stat", "cpu  0\n" + "".join(f"cpu{cpu} 0\n" for cpu in range(cpus)))
        self.write("proc/meminfo", f"MemTotal: {memory_mb << 10} kB\n"
                                   f"MemAvailable: {(available_mb or memory_mb) << 10} kB\n")
        self.write("proc/sys/kernel/sched_rt_period_us", "1000000\n")
        self.write("proc/sys/kernel/sched_rt_runtime_us", "950000\n")
        for name in ("proc/sysrq-trigger", "dev/kmsg", "tools/calls", NETNS_FILE):
            self.write(name)
        self.netns = (root / NETNS_FILE).stat().st_ino
        (root / "pipes").mkdir()
        os.mkfifo(root / "pipes/requests")
        self.requests = self._pipe("requests")
        self.add_device("lo", bql=False)
        self.add_device("eth0", irq=11)
        self.add_device("eth1", irq=10, vectors=[40, 41])
        self.add_device("eth10", irq=9)

    def close(self):
        (self.root / "tools/rtnl-held").unlink(missing_ok=True)
        if self.watcher:
            self.kill_watcher()
        for pipe in self.pipes.values():
            os.close(pipe)

    def write(self, name, text=""):
        if self.files.get(str(name)) != text:
            self.files[str(name)] = text
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text)

    def forget(self, folder):
        self.files = {name: text for name, text in self.files.items()
                      if not name.startswith(f"{folder}/")}

    def remove(self, folder):
        self.forget(folder)
        self.forget(self.root / folder)
        shutil.rmtree(self.root / folder)

    def add_device(self, name, irq=None, vectors=(), lowers=(), **traits):
        self.last_ifindex += 1
        nic = self.nics[name] = Nic(self, name, self.last_ifindex, **traits)
        if irq is not None:
            self.write(f"sys/class/net/{name}/device/irq", f"{irq}\n")
            self.write(f"sys/bus/pci/devices/{nic.ifindex}/net/{name}")
        for path in [*(f"device/msi_irqs/{vector}" for vector in vectors),
                     *(f"lower_{lower}" for lower in lowers)]:
            self.write(f"sys/class/net/{name}/{path}")
        return nic

    def remove_device(self, name):
        del self.nics[name]
        self.remove(f"sys/class/net/{name}")

    def rename(self, old, new):
        self.nics[new] = self.nics.pop(old)
        self.nics[new].name = new
        self.forget(f"sys/class/net/{old}")
        (self.root / "sys/class/net" / old).rename(self.root / "sys/class/net" / new)

    def add_foreign_nic(self, name, process=True):
        """A NIC in another namespace, of which sysfs shows only an empty folder."""
        (self.root / "sys/bus/pci/devices/foreign/net").mkdir(parents=True, exist_ok=True)
        if process:
            self.add_pod(name)
        else:
            self.write("run/netns/empty")

    def add_thread(self, **traits):
        self.threads.append(Thread(self, 5000 + len(self.threads), **traits))
        return self.threads[-1]

    @property
    def is_hogged(self):
        """Whether whatever waits for every CPU would wait for ever."""
        return any(thread.shuts_others_out for thread in self.threads)

    def calls(self, tool):
        return [line for line in (self.root / "tools/calls").read_text().splitlines()
                if line.startswith(f"{tool} ")]

    def add_pod(self, device):
        """A process in another namespace, whose veth has this name and never stops sending."""
        self.pods += 1
        self.pod_device = device
        self.write(f"proc/{self.pods}/ns/net")
        self.write(f"proc/{self.pods}/net/dev",
                   f"Inter-|\n face |\n    lo: 0 0\n{device:>6}: 9 9\n")

    def install(self, name):
        version = {"tc": "tc utility, iproute2-6.1.0", "ethtool": "ethtool version 6.1"}[name]
        self.write(f"usr/sbin/{name}", TOOL.format(root=self.root, name=name, version=version))
        (self.root / "usr/sbin" / name).chmod(0o755)

    def load_kdump(self):
        self.write("sys/kernel/kexec_crash_loaded", "1\n")

    def time_out(self, device="eth0", queue=0, foreign=False):
        """dev_watchdog() counts the timeout, and then traces it."""
        if not foreign:
            self.nics[device].queues[queue].timeouts += 1
        self.tracefs.fire("net/net_dev_xmit_timeout", name=device)

    @property
    def now(self):
        return self.tenths / 10

    def wait(self, seconds, watcher_runs=True):
        for _ in range(round(seconds * 10)):
            self._step()
            if watcher_runs and self.watcher and self.tenths >= self.wakes_at:
                self._show()
                self.wakes_at = None
                self._reply(self.watcher, True)
                self._let_watcher_run()
        self._show()

    def kill_watcher(self):
        if is_alive(self.watcher):
            os.kill(self.watcher, signal.SIGKILL)
        self._serve_until(lambda: not is_alive(self.watcher))
        self.watcher = self.wakes_at = None

    def run(self, *arguments):
        body, last_line = RECORDER.read_text().rstrip().rsplit("\n", 1)
        self.write("script", body + SYSTEM_CALLS + last_line)
        self._show()
        with open(self.root / "script") as script:
            self.command = subprocess.Popen(
                [*self.shell, "-s", "--", *arguments], stdin=script, text=True,
                stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                env={**os.environ, "NETDEV_TIMES_RECORD_ROOT": str(self.root)})
        self._serve_until(lambda: self.command.poll() is not None)
        state = self.root / "run/netdev-times-record/watcher"
        if state.exists() and state.read_text():
            watcher = int(state.read_text().split()[0])
            if watcher != self.watcher and watcher != self.sleeper:
                self.wakes_at = None
            self.watcher = watcher
        if self.watcher:
            self._let_watcher_run()
        return subprocess.CompletedProcess(arguments, self.command.returncode,
                                           *self.command.communicate())

    def start(self, *arguments):
        done = self.run("start", *arguments)
        assert done.returncode == 0, done.stderr
        return done

    def refusal(self, *arguments):
        """The one-line message of a command that must fail and leave nothing behind."""
        done = self.run(*arguments)
        assert (done.returncode, done.stdout) == (2, "")
        assert not self.instance.exists() and not list(self.root.glob("run/netdev*"))
        line, = done.stderr.splitlines()
        return line

    @property
    def buffer(self):
        return self.tracefs.buffers[self.instance]

    def filter(self, event):
        return self.buffer.filters.get(event, "")

    @property
    def marks(self):
        return [text.removeprefix("netdev-times-record: ")
                for _, event, text in self.buffer.records if event == "print"]

    @property
    def status(self):
        """"Recording", "Impaired: ...", or what `status` says froze the buffer."""
        done = self.run("status")
        line = done.stdout.split(".")[0]
        statuses = {"Recording": 0, "Frozen": 1, "Impaired": 2}
        assert done.returncode == statuses.get(line.split(":")[0]), done
        return line.removeprefix("Frozen: ")

    @property
    def panicked(self):
        return (self.root / "proc/sysrq-trigger").read_text() != ""

    def _step(self):
        self.tenths += 1
        for part in (*self.nics.values(), *self.threads):
            part.step()
        if self.pods:
            self.tracefs.fire("net/net_dev_start_xmit", name=self.pod_device, queue_mapping=0)

    def _show(self):
        self.write("proc/uptime", f"{self.now:.2f} 0\n")
        offered = sum(nic.offered for nic in self.nics.values())
        self.write("proc/net/snmp", "Ip: Forwarding DefaultTTL InReceives InHdrErrors InAddrErrors "
                   "ForwDatagrams InUnknownProtos InDiscards InDelivers OutRequests OutDiscards\n"
                   f"Ip: 2 64 0 0 0 0 0 0 0 {offered} 0\n")
        self.write("proc/net/dev", "Inter-|\n face |\n" + "".join(
            f"{name:>6}: 0 {nic.shown['rx_packets']} 0 0 0 0 0 0 0 {nic.shown['tx_packets']} 0 0\n"
            for name, nic in self.nics.items()))
        for part in (self.tracefs, *self.nics.values(), *self.threads):
            part.show()

    def _pipe(self, name):
        if name not in self.pipes:
            self.pipes[name] = os.open(self.root / f"pipes/{name}", os.O_RDWR)
        return self.pipes[name]

    def _reply(self, pid, success):
        os.write(self._pipe(pid), f"{success}\n".encode())

    def _let_watcher_run(self):
        self._serve_until(lambda: self.wakes_at or not is_alive(self.watcher))
        if not is_alive(self.watcher):
            self.watcher = self.wakes_at = None

    def _serve_until(self, finished):
        deadline = time.monotonic() + 60
        while not finished():
            assert time.monotonic() < deadline, "the recorder hangs"
            if select.select([self.requests], [], [], 0.005)[0]:
                for line in os.read(self.requests, 1 << 16).decode().splitlines():
                    pid, call, argument, text = line.split("\t")
                    self._serve(int(pid), call, argument, text)

    def _serve(self, pid, call, argument, text):
        # Only the watcher knows its own pid.
        if call == "sleep" and text:
            self.sleeper = pid
            self.wakes_at = self.tenths + round(float(argument) * 10)
            return
        success = True
        if call == "sleep":
            self.wait(int(float(argument)), watcher_runs=False)
        elif call != "put":
            success = getattr(self.tracefs, call)(Path(argument))
        elif self.tracefs.folder in Path(argument).parents:
            success = self.tracefs.write(Path(argument), text)
        else:
            assert self.root in Path(argument).parents
            with open(argument, "a") as file:
                print(text, file=file)
            if argument.endswith("kmsg"):
                self.on_log(text)
        self._reply(pid, success)
