# SPDX-License-Identifier: GPL-2.0-or-later
"""The kernel's own text of a trace buffer, and what the views must say given that text."""
import collections
import re
from dataclasses import dataclass

LINE = re.compile(r"\s*(.*?)-(\d+)\s+\[(\d+)\] (\S+)\s+([\d.]+): (\w+): ?(.*)")
FIELD = re.compile(r"(\w+)(?:=|: )(\S+)")
POLL = re.compile(r"struct (?P<napi>\w+) for device (?P<dev_name>.*?)"
                  r"( work (?P<work>\d+) budget (?P<budget>\d+))?$")
# The text's labels that are not the names of the fields.
FIELD_NAMES = {"dev": "name", "action": None}
MODULES_START = "0xffffffffc0000000"
ADDRESSES = ("skbaddr", "napi", "rx_sk")


@dataclass(frozen=True)
class Line:
    comm: str
    pid: int
    cpu: int
    time: str
    name: str
    fields: dict

    @property
    def seconds(self):
        return float(self.time)


def read(path):
    lines = []
    for text in path.read_bytes().decode(errors="backslashreplace").split("\n"):
        if not text or text.startswith("#"):
            continue
        comm, pid, cpu, _, time, name, rest = LINE.fullmatch(text).groups()
        if name == "napi_poll":
            fields = {label: value for label, value in POLL.search(rest).groupdict().items()
                      if value is not None}
        elif name == "tracing_mark_write":
            name, fields = "print", {"buf": rest}
        else:
            fields = dict(FIELD.findall(rest))
        lines.append(Line(comm, int(pid), int(cpu), time, name, fields))
    return lines


def deferred_frees(path):
    """How many frees the kernel left to the CPU that allocated the skb."""
    return path.read_bytes().count(b"location=skb_defer_free_flush")


def between_marks(lines, case):
    """The times of the markers "begin CASE" and "end CASE"."""
    marks = {line.fields["buf"]: line.seconds for line in lines if line.name == "print"}
    return marks[f"begin {case}"], marks[f"end {case}"]


def as_printed(event):
    """The kernel rounds to microseconds, and prints ticks as they are."""
    if event["time"] is None:
        return str(event["time_ticks"])
    micros = (int(event["time"].replace(".", "")) + 500) // 1000
    return f"{micros // 10**6}.{micros % 10**6:06}"


def field_agrees(event, label, text):
    name = FIELD_NAMES.get(label, label)
    if name is None:
        return text.rstrip("]") == event["meanings"]["vec"]
    value, meaning = event["fields"][name], event["meanings"].get(name)
    if name == "buf":
        return value.removesuffix("\\x0a").rstrip("\n") == text
    if name == "ret":
        return bool(value) == (text == "handled")
    if name == "reason":
        return meaning == text
    if name == "location" and "+" in text:
        # A crash that was started with --no_modules has no name for an address in a module.
        return meaning == text.split("/")[0] or (meaning == value and value >= MODULES_START)
    if name in (*ADDRESSES, "location"):
        # A kernel that hashes pointers prints only 32 bits.
        return text.startswith("00000000") or text == "(____ptrval____)" or \
            int(value, 16) == int(text, 16)
    return value == (text if isinstance(value, str) else int(text, 0))


def assert_events_agree(document, path):
    """Record for record: count, order on each CPU, time, pid, task and every printed field."""
    ours, theirs = collections.defaultdict(list), collections.defaultdict(list)
    for event in document["events"]:
        ours[event["cpu"]].append(event)
    for line in read(path):
        theirs[line.cpu].append(line)
    assert theirs, "the kernel's text is empty"
    assert {cpu: len(events) for cpu, events in ours.items()} == \
        {cpu: len(lines) for cpu, lines in theirs.items()}
    for cpu, lines in theirs.items():
        for event, line in zip(ours[cpu], lines):
            assert (event["name"], as_printed(event), event["pid"]) == \
                (line.name, line.time, line.pid)
            assert line.comm in ("<...>", event["comm"]), (event, line)
            for label, text in line.fields.items():
                assert field_agrees(event, label, text), (label, event, line)


def assert_charts_agree(rx, tx, path):
    """Each net_dev_queue is one tx packet, and each receive and poll is in one rx run."""
    lines = read(path)

    def logged(name, *labels):
        return sorted((line.time, *(line.fields.get(label, "None") for label in labels))
                      for line in lines if line.name == name)

    def charted(items, *keys):
        return sorted((as_printed(item), *(str(item[key]) for key in keys)) for item in items)

    assert charted(tx["packets"], "dev", "len") == logged("net_dev_queue", "dev", "len")
    assert collections.Counter(packet["outcome"] for packet in tx["packets"]) == \
        {outcome: count for outcome, count in tx["totals"].items() if count and outcome != "queued"}
    assert charted((packet for run in rx["runs"] for packet in run["packets"]), "dev", "len") == \
        logged("netif_receive_skb", "dev", "len")
    assert charted((poll for run in rx["runs"] for poll in run["polls"]), "work") == \
        logged("napi_poll", "work")
    assert_spans_end_at_logged_events(rx, tx, lines)


def assert_spans_end_at_logged_events(rx, tx, lines):
    """A stage must end at an event of the right kind for the same skb."""
    # With hashed pointers in the text, only the kind and the time can be compared.
    plain = any(line.fields.get("skbaddr", "").startswith("ffff") for line in lines)
    logged = {(line.name, line.time, line.fields["skbaddr"] if plain else "")
              for line in lines if "skbaddr" in line.fields}

    def is_logged(packet, after_ns, *names):
        ns = int(packet["time"].replace(".", "")) + after_ns
        time = as_printed({"time": f"{ns // 10**9}.{ns % 10**9:09}"})
        return any((name, time, packet["skbaddr"][2:] if plain else "") in logged for name in names)

    for packet in tx["packets"]:
        if packet["outcome"] == "freed":
            assert is_logged(packet, packet["qdisc_ns"], "net_dev_xmit", "net_dev_start_xmit")
            assert not packet["driver_ns"] or is_logged(
                packet, packet["qdisc_ns"] + packet["driver_ns"], "consume_skb", "kfree_skb")
    for packet in (packet for run in rx["runs"] for packet in run["packets"]):
        if packet["end"] in ("skb_copy_datagram_iovec", "consume_skb", "kfree_skb"):
            assert is_logged(packet, packet["end_ns"], packet["end"])
