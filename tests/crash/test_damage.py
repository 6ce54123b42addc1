# SPDX-License-Identifier: GPL-2.0-or-later
"""Damage patched into a real dump costs what it touched, and is named by CPU and page."""
import re

import pytest

from support import crash, trace_text
from support.patch import PAGE
from support.ring import DATA, NEXT, PREV, Sample

CAPS = {"timeout": 60, "memory_mb": 1024}
WILD = 0xdead000000000100
VICTIM = 5
RECORD = 20
NOTHING = range(0)


def whole(page):
    return range(page.first, page.first + page.events)


def from_record(page):
    return whole(page)[RECORD:]


# Each of these damages CPU 1's ring and returns the events that must be lost, by their numbers.

def commit_too_large(sample, page):
    sample.put(page.data + 8, 0x7fffff0)
    return NOTHING


def commit_too_small(sample, page):
    sample.put(page.data + 8, 100)
    return NOTHING


def padding_of_negative_length(sample, page):
    sample.put(sample.records(page)[RECORD], 29 | 1 << 5 | -4 << 32)
    return from_record(page)


def record_longer_than_its_page(sample, page):
    sample.put(sample.records(page)[RECORD], 1 << 52)
    return from_record(page)


def string_outside_its_record(sample, page):
    number = next(number for number in whole(page) if logged(1)[number].name == "net_dev_queue")
    sample.put(sample.records(page)[number - page.first] + 4 + 20, 5 << 16 | 0xfff0, 4)
    return [number]


def looping_list(sample, page):
    sample.put(page.node + NEXT, sample.pages[VICTIM - 2].node)
    return NOTHING


def list_broken_twice(sample, page):
    sample.put(page.node + NEXT, WILD)
    sample.put(sample.pages[VICTIM + 2].node + PREV, WILD)
    return whole(sample.pages[VICTIM + 1])


def wild_page_pointer(sample, page):
    sample.put(page.node + DATA, WILD)
    return whole(page)


def unmapped_page_pointer(sample, page):
    sample.put(page.node + DATA, 0xffffc9ffdead0000)
    return whole(page)


def absurd_page_count(sample, page):
    sample.put(sample.page_count, 1 << 50)
    return NOTHING


def no_head_flag(sample, page):
    sample.put(sample.pages[-1].node + NEXT, sample.pages[0].node)
    return NOTHING


def zeroed_page(sample, page):
    sample.write(sample.physical(page.data), bytes(PAGE))
    return whole(page)


def excluded_page(sample, page):
    sample.exclude(sample.physical(page.data))
    return whole(page)


def truncated_dump(sample, page):
    sample.truncate([sample.physical(each.data) for each in sample.pages[VICTIM:VICTIM + 3]])
    return range(page.first, sample.pages[VICTIM + 3].first)


# The reader page is page 0.
ON_PAGE = r"CPU 1 page 6 \(0x{data:x}, {events} events\): "
CASES = [
    (commit_too_large, [], ON_PAGE + "bad commit word"),
    (commit_too_small, [], ON_PAGE + "bad commit word"),
    (padding_of_negative_length, [], ON_PAGE + "bad record length"),
    (record_longer_than_its_page, [], ON_PAGE + "bad record length"),
    (string_outside_its_record, [], ON_PAGE + "a string outside its record"),
    (looping_list, [], "CPU 1: the page list is broken or loops after page 0x{data:x}"),
    (list_broken_twice, [], "CPU 1: .* after page 0x{data:x} .* pages behind it are lost"),
    (wild_page_pointer, [], r"CPU 1 page 6 \(0xdead000000000100, {events} events\): unreadable"),
    (unmapped_page_pointer, [], r"CPU 1 page 6 \(0xffffc9ffdead0000, .*: unreadable"),
    (absurd_page_count, [], "CPU 1: the page count says 1125899906842624, .* page 0x{head:x}"),
    (no_head_flag, [], "CPU 1: no page is flagged as the head; starting at page 0x{head:x}"),
    (zeroed_page, [], ON_PAGE + "reads as zeros"),
    (excluded_page, [], ON_PAGE + "unreadable: not in the dump"),
    (excluded_page, ["--zero_excluded"], ON_PAGE + "reads as zeros: excluded"),
    (truncated_dump, [], ON_PAGE + "(unreadable|reads as zeros)"),
]


def logged(cpu):
    return [line for line in trace_text.read(crash.sample("healthy").trace) if line.cpu == cpu]


@pytest.mark.parametrize("damage, options, warning", CASES,
                         ids=[case[0].__name__ + "".join(case[1]) for case in CASES])
def test_damage_costs_only_what_it_touched(damage, options, warning, tmp_path):
    sample = Sample("healthy")
    page = sample.pages[VICTIM]
    lost = damage(sample, page)
    document, *views = crash.run(
        sample.save(tmp_path / "vmcore"),
        [f"netdev_times {words}" for words in ("events json", "rx", "tx", "info")],
        options=options, **CAPS)
    document = crash.parse(document)

    expected = {0: logged(0), 1: [line for n, line in enumerate(logged(1)) if n not in lost]}
    for cpu, lines in expected.items():
        assert [(trace_text.as_printed(event), event["name"]) for event in document["events"]
                if event["cpu"] == cpu] == [(line.time, line.name) for line in lines]

    pattern = warning.format(data=page.data, events=page.events, head=sample.pages[0].data)
    warnings = "\n".join(document["warnings"])
    assert re.search(pattern, warnings) and "CPU 0" not in warnings
    count = f"CPU 1: found {len(expected[1])} events on .* the kernel counted {len(logged(1))}"
    assert bool(re.search(count, warnings)) == bool(lost)
    for text in views:
        assert re.search(f"^warning: {pattern}", text, re.MULTILINE)
    queued = sum(line.name == "net_dev_queue" for lines in expected.values() for line in lines)
    assert f"\n{queued} queued: " in views[1]


def test_no_control_byte_in_a_name_reaches_the_terminal(tmp_path):
    """eth0 is the name of a device and of its interrupt."""
    sample = Sample("healthy")
    task = next(line.comm for line in logged(1) if line.name == "net_dev_queue" and line.pid)
    for page in sample.pages:
        sample.replace(page.data, PAGE, b"eth0\0", b"\x1b[H\r\0")
    devices, = crash.run(sample.dump, ["net"], extend=False)
    sample.replace(int(re.search(r"(\w+) +eth0", devices)[1], 16), 16, b"eth0", b"\x1b[H\r")
    sample.replace(sample.saved_names, 128 * 16, task.encode()[:4], b"\x07\x9b\n\xff")
    views = ["rx", "tx", "events", "state", "info", "drops", "stats", "diagnose"]
    outputs = crash.run(sample.save(tmp_path / "vmcore"),
                        [f"netdev_times {view}{word}" for word in ("", " json") for view in views],
                        **CAPS)

    for output in outputs:
        assert re.fullmatch(r"[ -~\n]+", output)
    for output in outputs[len(views):]:
        crash.parse(output)
    rx, tx, events, state, *_ = outputs
    assert "\n" r"\x1b[H\x0d  net_device" in state
    assert r"irq=11:\x1b[H\x0d)" in rx and "\n" r"\x1b[H\x0d " in tx
    assert r":\x07\x9b\x0a\xff" in events
