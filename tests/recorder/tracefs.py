# SPDX-License-Identifier: GPL-2.0-or-later
"""A tracefs whose writes act as kernel/trace/ has them act, in three generations of kernels."""
import re
from dataclasses import dataclass, field

EVENTS = ["irq/irq_handler_entry", "irq/irq_handler_exit", "irq/softirq_raise", "irq/softirq_entry",
          "irq/softirq_exit", "napi/napi_poll", "net/netif_receive_skb", "net/netif_rx",
          "net/net_dev_queue", "net/net_dev_start_xmit", "net/net_dev_xmit",
          "net/net_dev_xmit_timeout", "skb/consume_skb", "skb/kfree_skb",
          "skb/skb_copy_datagram_iovec", "task/task_newtask", "task/task_rename",
          "qdisc/qdisc_dequeue"]
OPTIONS = {"overwrite": True, "markers": True, "record-cmd": True, "stacktrace": False,
           "userstacktrace": False}


@dataclass(frozen=True)
class Personality:
    lacks: tuple = ()
    triggers: bool = True
    local_traceoff: bool = True
    shared_settings: bool = False
    modern_probes: bool = True
    pick_tx: str = "netdev_core_pick_tx"
    # Without the option pause-on-trace, a reader always pauses the buffer.
    can_read_without_pause: bool = False


PERSONALITIES = {
    "6.1": Personality(can_read_without_pause=True),
    "rhel8": Personality(local_traceoff=False, modern_probes=False),
    "rhel7": Personality(
        lacks=("net/net_dev_start_xmit", "net/net_dev_xmit_timeout", "qdisc/qdisc_dequeue"),
        triggers=False, shared_settings=True, modern_probes=False, pick_tx="netdev_pick_tx"),
}


def matches(condition, fields):
    python = (condition or "True").replace("&&", "and").replace("||", "or").replace("!(", "not (")
    return eval(python, {}, fields)


@dataclass
class Trigger:
    command: str
    target: str
    count: int
    condition: str

    def __str__(self):
        return (":".join([self.command, *filter(None, self.target.split("/"))])
                + f":count={self.count}" + (f" if {self.condition}" if self.condition else ""))


@dataclass
class Buffer:
    options: dict
    filters: dict
    overwrites: bool = True
    on: bool = True
    # A reader of "trace" stops the ring without touching its switch.
    being_read: bool = False
    clock: str = "local"
    size_kb: int = 0
    enabled: set = field(default_factory=set)
    triggers: dict = field(default_factory=dict)
    records: list = field(default_factory=list)

    @property
    def recording(self):
        return self.on and not self.being_read


class Tracefs:
    def __init__(self, machine, personality):
        self.machine, self.kind = machine, personality
        self.folder = machine.root / "sys/kernel/tracing"
        self.events = [event for event in EVENTS if event not in personality.lacks]
        self.top = Buffer(dict(OPTIONS), {}, size_kb=7)
        if personality.can_read_without_pause:
            self.top.options["pause-on-trace"] = False
        # The top buffer keeps its boot minimum until any instance is used.
        self.expanded = False
        self.buffers = {self.folder: self.top}
        self.probes, self.refused = {}, set()
        self.discarded_bytes = 0
        self.top_was_switched = False
        (self.folder / "instances").mkdir(parents=True)
        self.show()

    def _wait_for_every_cpu(self):
        assert not self.machine.is_hogged, "the recorder blocks behind a poller"

    def mkdir(self, path):
        if path in self.buffers:
            return False
        shared = self.kind.shared_settings
        self.buffers[path] = Buffer(self.top.options if shared else dict(self.top.options),
                                    self.top.filters if shared else {},
                                    self.top.options["overwrite"])
        self.show()
        return True

    def rmdir(self, path):
        self._wait_for_every_cpu()
        del self.buffers[path]
        self.machine.remove(path)
        return True

    def write(self, path, text):
        folder = max((folder for folder in self.buffers if folder in path.parents), key=str)
        buffer, event = self.buffers[folder], "/".join(path.relative_to(folder).parts[1:-1])
        if path.name not in ("tracing_on", "trace_marker", "enable"):
            self._wait_for_every_cpu()
        done = path.name not in self.refused and getattr(self, f"_write_{path.name}")(
            buffer, event, text) is not False
        self.show()
        return done

    def _write_tracing_on(self, buffer, _, text):
        self.top_was_switched |= buffer is self.top
        buffer.on = text == "1"

    def _write_trace_marker(self, buffer, _, text):
        if not buffer.recording or not buffer.options["markers"]:
            return False
        buffer.records.append((self.machine.now, "print", text))

    def _write_trace_clock(self, buffer, _, text):
        buffer.clock, buffer.records = text, []

    def _write_buffer_size_kb(self, buffer, _, text):
        buffer.size_kb, self.expanded = int(text), True

    def _write_trace_options(self, buffer, _, text):
        name, value = text.removeprefix("no"), not text.startswith("no")
        if name not in buffer.options:
            return False
        if name == "overwrite" and buffer.options[name] != value:
            buffer.overwrites = value
        buffer.options[name] = value

    def _write_enable(self, buffer, event, text):
        if not self.expanded:
            self.top.size_kb, self.expanded = 1410, True
        events = {event} if event else set(self.events)
        buffer.enabled = buffer.enabled | events if text == "1" else buffer.enabled - events

    def _write_filter(self, buffer, event, text):
        buffer.filters[event] = "" if text == "0" else text

    def _write_trigger(self, buffer, event, text):
        remove, command, system, name, count, condition = re.fullmatch(
            r"(!?)(\w+)(?::([a-z_]+):(\w+))?(?::(\d+))?(?: if (.*))?", text).groups()
        target = f"{system}/{name}" if system else ""
        triggers = buffer.triggers.setdefault(event, [])
        same = [old for old in triggers if (old.command, old.target) == (command, target)]
        if remove:
            triggers[:] = [old for old in triggers if old not in same]
        elif same or target not in ("", *self.events):
            return False
        else:
            triggers.append(Trigger(command, target, int(count or -1), condition))
            # Some process is always forking.
            self.fire("task/task_newtask")

    def _write_kprobe_events(self, _, __, text):
        kind, event = re.match(r"(.):(\S+)", text).groups()
        if kind == "-":
            del self.probes[event]
            self.events.remove(event)
            for buffer in self.buffers.values():
                buffer.records.clear()
            return True
        if not self.kind.modern_probes and (kind == "e" or "$arg" in text):
            return False
        if kind == "p" and text.split()[1] not in self.machine.functions:
            return False
        self.probes[event] = text
        self.events.append(event)

    _write_dynamic_events = _write_kprobe_events

    def fire(self, event, **fields):
        if event not in self.events:
            return
        for buffer in self.buffers.values():
            # A stopped ring has no record for a trigger's condition to test.
            due = [trigger for trigger in buffer.triggers.get(event, []) if trigger.count and (
                not trigger.condition or buffer.recording and matches(trigger.condition, fields))]
            for trigger in due:
                if trigger.target:
                    self._switch_event(buffer, trigger)
            if (buffer.recording and event in buffer.enabled
                    and matches(buffer.filters.get(event), fields)):
                buffer.records.append((self.machine.now, event.split("/")[1], fields))
            for trigger in due:
                if not trigger.target:
                    self._switch_buffer(buffer, trigger)

    def _switch_event(self, buffer, trigger):
        if (trigger.command == "enable_event") != (trigger.target in buffer.enabled):
            trigger.count -= 1
            buffer.enabled ^= {trigger.target}

    def _switch_buffer(self, holder, trigger):
        buffer = holder if self.kind.local_traceoff else self.top
        is_on = buffer.recording if self.kind.local_traceoff else buffer.on
        if (trigger.command == "traceon") != is_on:
            trigger.count -= 1
            buffer.on = not is_on
            self.top_was_switched |= buffer is self.top

    def show(self):
        """Bring the files up to date."""
        write = self.machine.write
        write(self.folder / ("dynamic_events" if self.kind.modern_probes else "kprobe_events"),
              "".join(f"{probe}\n" for probe in self.probes.values()))
        for folder, buffer in self.buffers.items():
            files = {
                "tracing_on": int(buffer.recording), "current_tracer": "nop", "trace": "#",
                "trace_marker": "", "trace_clock": "", "events/enable": "",
                "buffer_size_kb": f"{buffer.size_kb}" + " (expanded: 1408)" * (not self.expanded),
                "set_event": "\n".join(sorted(buffer.enabled)),
                "trace_options": "\n".join("no" * (not on) + name
                                           for name, on in buffer.options.items())}
            for event in self.events:
                files[f"events/{event}/enable"] = int(event in buffer.enabled)
                files[f"events/{event}/filter"] = buffer.filters.get(event) or "none"
                if self.kind.triggers:
                    files[f"events/{event}/trigger"] = "\n".join(
                        map(str, buffer.triggers.get(event, [])))
            for cpu, rate in enumerate(self.machine.loads):
                # Three quarters of what the CPU wrote in a second were overwritten.
                held = rate // 4 // 32 if buffer.enabled else 0
                files[f"per_cpu/cpu{cpu}/stats"] = (
                    f"entries: {held}\noverrun: {held * 3}\ncommit overrun: 0\n"
                    f"bytes: {held * 32 + self.discarded_bytes}\n"
                    "oldest event ts: 100.5\nnow ts: 101.0")
            for name, text in files.items():
                write(f"{folder}/{name}", f"{text}\n" if text != "" else "")
