# SPDX-License-Identifier: GPL-2.0-or-later
"""Run one guest in QEMU until it has ended and its memory is saved."""
import contextlib
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import time
import warnings

from . import qemu, stand_ins
from .cache import call

DISK_BYTES = 8 << 30

# What "#: extra=" adds to the machine. A third NIC is alone on a hub of its own.
THIRD_PORT = "-netdev hubport,id=port2,hubid=1 -device"
EXTRAS = {
    "": "",
    "e1000": f"{THIRD_PORT} e1000,id=nic2,netdev=port2,addr=6,romfile=,mac=52:54:00:00:00:03",
    "usb-net": f"-device qemu-xhci,addr=6 {THIRD_PORT} usb-net,id=nic2,netdev=port2",
    # net_failover pairs it with eth0, by their address.
    "standby": f"{THIRD_PORT} virtio-net-pci,id=nic2,netdev=port2,addr=6,romfile=,failover=on,"
               "mac=52:54:00:00:00:01",
    # It finishes no write after the first. Its slot comes after the NICs' in a shutdown.
    "dead-disk": "-drive if=none,id=dead,driver=null-co,read-zeroes=on,throttling.bps-write=1 "
                 "-device nvme,drive=dead,serial=dead,addr=2",
}

# What the console shows of each "#: ending=". Some scenarios make their own kind of panic,
# and an NMI's lines reach only the log, as kdump starts before the console is flushed.
PANICS = {"sysrq": "", "none": "", "nmi": "", "hung-task": "not syncing: hung_task",
          "watchdog": "not syncing: softlockup"}


class QemuFailed(RuntimeError):
    pass


class Monitor:
    """QEMU's machine protocol, over a socket pair."""

    def __init__(self, connection):
        self.stream = connection.makefile("rw")
        self.ask("qmp_capabilities")

    def ask(self, command, **arguments):
        print(json.dumps({"execute": command, "arguments": arguments}), file=self.stream,
              flush=True)
        for reply in map(json.loads, self.stream):
            if "error" in reply:
                raise RuntimeError(f"QEMU refused {command}: {reply['error']}")
            if "return" in reply:
                return reply["return"]
        raise ConnectionError("QEMU has ended")


def run(kernel, settings, folder):
    """Boot folder/initramfs. Leave folder/vmcore and folder/results.

    Now and then QEMU dies at a panic, or stops a CPU's timer for good. Only those get a second try.
    """
    try:
        _run(kernel, settings, folder)
    except QemuFailed as error:
        warnings.warn(f"QEMU failed, and is started again: {error}")
        shutil.rmtree(folder / "results")
        _run(kernel, settings, folder)


def _run(kernel, settings, folder):
    results = folder / "results"
    results.mkdir()
    for disk in ("results.disk", "dump.disk"):
        with open(folder / disk, "wb") as file:
            file.truncate(DISK_BYTES)

    ours, theirs = socket.socketpair()
    devices = stand_ins.Pair(settings) if settings["nic"] in stand_ins.MODELS else None
    argv = _argv(kernel, settings, theirs.fileno(), devices)
    with devices or contextlib.nullcontext(), qemu.turn(), ours, \
            open(folder / "qemu.log", "w") as log:
        with theirs:
            guest = subprocess.Popen(argv, cwd=folder, stdin=subprocess.DEVNULL, stdout=log,
                                     stderr=log, pass_fds=[theirs.fileno()])
        try:
            monitor = Monitor(ours)
            _wait_for_end(guest, monitor, settings, results, devices)
            _check_console(settings, (results / "console").read_text(errors="replace"))
            with devices.held_still() if devices else contextlib.nullcontext():
                if settings["format"] == "elf":
                    _dump_memory(monitor, folder)
                facts = _facts(results, devices)
        except (ConnectionError, RuntimeError) as error:
            logs = call("tail", "-n", "25", log.name, *results.glob("console"))
            lost_timer = "still ran" in str(error) and "Possible timer handling issue" in logs
            kind = QemuFailed if lost_timer or isinstance(error, ConnectionError) else RuntimeError
            raise kind(f"{error}\n{logs}") from None
        finally:
            guest.terminate()
            guest.wait()
    (results / "facts").write_bytes(facts)
    _collect(settings, folder)


def _dump_memory(monitor, folder):
    monitor.ask("dump-guest-memory", paging=False, protocol=f"file:{folder}/memory")
    call("cp", "--sparse=always", "--no-preserve=mode", "memory", "vmcore", cwd=folder)
    (folder / "memory").unlink()


def _facts(results, devices):
    """What the guest has recorded so far, and the rings as a stand-in device has them."""
    facts = (results / "facts").read_bytes().replace(b"\r", b"")
    return facts + (f"\nrings={json.dumps(devices.nic.truth())}\n".encode() if devices else b"")


def _board(kernel, settings, devices):
    """QEMU and its machine, with a line for the console and one for facts."""
    if kernel.foreign:
        program, *options = kernel.foreign.qemu.split()
        return [*(qemu.backported(program) if "ppc" in program else [program]), *options,
                "-serial", "file:results/console",
                "-device", f"virtio-serial-{_bus(kernel)},{_place(kernel, 10)}",
                "-chardev", "file,id=facts,path=results/facts",
                "-device", "virtserialport,chardev=facts"]
    program = "qemu-system-x86_64"
    if devices:
        start = [*qemu.with_vfio_user(), "-M", "pc,memory-backend=ram", "-object",
                 f"memory-backend-memfd,id=ram,size={settings['memory']}M,share=on"]
    elif "igb" in (settings["nic"], settings["peer_nic"]):
        start = [*qemu.backported(program), "-M", "q35"]
    else:
        start = [program]
    return [*start, "-serial", "file:results/console", "-serial", "file:results/facts",
            "-device", "vmcoreinfo"]


def _bus(kernel):
    return kernel.foreign.virtio_bus if kernel.foreign else "pci"


def _place(kernel, slot):
    return f"addr={slot:x}" if _bus(kernel) == "pci" else f"devno=fe.0.{slot:04x}"


def _argv(kernel, settings, monitor_fd, devices):
    console = f"{kernel.foreign.console} nokaslr" if kernel.foreign else "ttyS0"
    cmdline = f"console={console} quiet panic=-1 no_hash_pointers iomem=relaxed no_timer_check"
    # These two only make the boot shorter.
    cmdline += " cryptomgr.notests initcall_blacklist=ftrace_check_for_weak_functions"
    if settings["format"] == "kdump":
        cmdline += " crashkernel=192M"
    nics = [(settings["nic"], 3), (settings["peer_nic"] or settings["nic"], 5)]
    argv = [
        *_board(kernel, settings, devices),
        "-nodefaults", "-display", "none", "-no-shutdown", "-no-reboot",
        "-accel", "tcg" if kernel.foreign else os.environ.get("NETDEV_TIMES_ACCEL", "tcg"),
        "-smp", settings["cpus"], "-m", settings["memory"],
        "-kernel", str(kernel.image), "-initrd", "initramfs",
        "-append", f"{cmdline} {settings['cmdline']}",
        "-chardev", f"socket,id=monitor,fd={monitor_fd}", "-mon", "monitor,mode=control"]
    # The hub joins the two NICs and nothing else. These slots have separate interrupt lines.
    for number, (model, slot) in enumerate(nics):
        if devices:
            argv += ["-device", devices.device(number, slot)]
            continue
        place = _place(kernel, slot)
        if model == "igb":
            # Its virtual functions need a bus of their own.
            argv += ["-device", f"pcie-root-port,id=bus{slot},chassis={slot},addr={slot}"]
            place = f"bus=bus{slot}"
        if _bus(kernel) == "pci":
            place += ",romfile="
        device = f"virtio-net-{_bus(kernel)}" if model == "virtio" else model
        options = f",{settings['nic_options']}" if settings["nic_options"] and not number else ""
        argv += ["-netdev", f"hubport,id=port{number},hubid=0", "-device",
                 f"{device},id=nic{number},netdev=port{number},{place},"
                 f"mac=52:54:00:00:00:0{number + 1}{options}"]
    for name, slot in (("results", 8), ("dump", 9)):
        argv += ["-drive", f"if=none,id={name},file={name}.disk,format=raw,cache=unsafe",
                 "-device", f"virtio-blk-{_bus(kernel)},drive={name},{_place(kernel, slot)}"]
    return argv + EXTRAS[settings["extra"]].split()


def _reboot(monitor):
    """-no-reboot also stops the guest at this reset, and at the one that the firmware adds."""
    monitor.ask("set-action", reboot="reset")
    monitor.ask("system_reset")
    time.sleep(1)
    monitor.ask("cont")
    time.sleep(5)
    monitor.ask("set-action", reboot="shutdown")


def _serve(guest, monitor, action, *words):
    """Do what the guest's ask_host asked for."""
    if action == "link":
        monitor.ask("set_link", name=words[0], up=words[1] == "up")
    elif action == "nmi":
        time.sleep(float(words[0]))
        monitor.ask("inject-nmi")
    elif action == "pause":
        # QEMU's own "stop" would stop the guest's clocks too, which a starved host does not.
        guest.send_signal(signal.SIGSTOP)
        try:
            time.sleep(float(words[0]))
        finally:
            guest.send_signal(signal.SIGCONT)
    elif action == "stop":
        monitor.ask("stop")
    else:
        raise RuntimeError(f"the guest asked for {action}, which the rig cannot do")


def _order(monitor, devices, results, action, *words):
    """Do what the guest's `order` asked for. A dump gets a folder like that of the last one."""
    if action == "fault":
        with devices.lock:
            devices.nic.set_fault(words[0], int(words[1]))
    else:
        folder = results.parent / words[0]
        (folder / "results").mkdir(parents=True, exist_ok=True)
        monitor.ask("stop")
        with devices.held_still():
            _dump_memory(monitor, folder)
            (folder / "results/facts").write_bytes(_facts(results, devices))
        monitor.ask("cont")
    devices.nic.count_order()


def _wait_for_end(guest, monitor, settings, results, devices):
    deadline = time.monotonic() + int(settings["timeout"])
    reboots = int(settings["reboots"])
    served = 0
    while True:
        if monitor.ask("query-status")["status"] in ("shutdown", "guest-panicked", "paused"):
            if not reboots:
                return
            reboots -= 1
            _reboot(monitor)
        if time.monotonic() > deadline:
            raise RuntimeError(f"the guest still ran after {settings['timeout']} s")
        requests = re.findall(r"(?m)^host=(.*)\n", (results / "facts").read_text(errors="replace"))
        if devices and devices.error:
            raise RuntimeError(f"a stand-in device failed: {devices.error!r}")
        for action, *words in map(str.split, requests[served:]):
            if action in ("fault", "dump"):
                _order(monitor, devices, results, action, *words)
            else:
                _serve(guest, monitor, action, *words)
        served = len(requests)
        time.sleep(0.1)


def _check_console(settings, console):
    if "rig: scenario failed" in console:
        raise RuntimeError("the scenario failed")
    panicked = any(line in console for line in ("Kernel panic", "Oops", "rig: dump saved"))
    if panicked != (settings["ending"] != "none"):
        raise RuntimeError(f"the guest ended {'with' if panicked else 'without'} a panic")
    if PANICS[settings["ending"]] not in console:
        raise RuntimeError(f"the guest's panic was not by {settings['ending']}")
    if "Attempted to kill init" in console:
        raise RuntimeError("the guest's init died")
    if settings["format"] == "kdump" and "rig: dump saved" not in console:
        raise RuntimeError("kdump saved nothing")


def _collect(settings, folder):
    call("tar", "-xf", "results.disk", "-C", "results", "--no-same-owner", cwd=folder)
    if settings["format"] != "elf":
        with open(folder / "dump.disk", "rb") as flattened:
            call("makedumpfile", "-R", "vmcore", cwd=folder, stdin=flattened)
    (folder / "vmcore").chmod(0o444)
    for name in ("results.disk", "dump.disk", "initramfs", "qemu.log"):
        (folder / name).unlink(missing_ok=True)
