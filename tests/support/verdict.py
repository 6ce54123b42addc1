# SPDX-License-Identifier: GPL-2.0-or-later
"""Compare a diagnosis with a scenario's facts, which docs/testing.md lists."""
import json
import re

from . import crash

MAX_LINES = 45
LINES_FOR_ANOTHER = 12


def assert_commands_run(made, suggested):
    """The lab's modules are not where crash looks for them, so `mod -s` is given the file."""
    commands = [f"{command} {made.module(command.split()[-1])}" if command.startswith("mod -s")
                else command for command in suggested]
    for command, output in zip(commands, crash.run(crash.without_lines(made), commands)):
        assert output.strip() and not re.match(r"(struct|bt|mod|crash|netdev_times): ", output), \
            (command, output)


def assert_diagnosis(made, document, text):
    """`made` needs only its `facts`."""
    facts, verdict = made.facts, document["verdict"]
    assert verdict in facts["verdict"].split("|"), text
    assert text.startswith(f"VERDICT  {verdict}"), text
    lines = text.splitlines()
    assert len(lines) <= MAX_LINES + LINES_FOR_ANOTHER * len(document["findings"][1:]), text
    assert all(re.fullmatch(r"[ -~]{0,80}", line) for line in lines), text
    assert _mentions([json.dumps(document["not_checked_why"])], facts.get("not_checked")), text

    if verdict == "clear" or "class" not in facts:
        assert document["findings"] == [], text
    if document["findings"]:
        first, *others = document["findings"]
        _assert_cause(facts, first, text)
        _assert_dates(facts, first, text)
        _assert_followers(facts, others, text)
    elif verdict == "unknown":
        assert _mentions(document["doubts"], facts.get("doubt")), text
    else:
        assert verdict == "clear" and _mentions(document["notes"], facts.get("note")), text


def assert_why(facts, document):
    """A flow of a scenario that states its `hop` stops there, and any other passes."""
    stops_at = facts.get("hop") if facts["verdict"] != "clear" else None
    first = document["flows"][0]
    assert first["stops_at"] == stops_at, json.dumps(first, indent=1)
    assert first["result"] == facts.get("why_result", "stopped" if stops_at else "passed"), \
        json.dumps(first, indent=1)


def _mentions(sentences, patterns):
    """Whether one sentence matches every pattern, if there are any."""
    return not patterns or any(all(re.search(pattern, sentence) for pattern in patterns.split())
                               for sentence in sentences)


def _allows(facts, name, value):
    """A fact that is missing or empty allows anything."""
    return not facts.get(name) or str(value) in facts[name].split("|")


def _is_outside(facts, finding):
    """The gateway and the far host are namespaces of the guest, but not the machine under test."""
    return str(finding["netns"]) in facts.get("outside", "").split("|")


def _assert_cause(facts, finding, text):
    # A dump cannot show every cause, but then it must leave the true one open.
    left_open = finding["alternatives"] if "may_be_alternative" in facts else []
    assert any(_allows(facts, "class", name) for name in (finding["class"], *left_open)), text
    assert not _is_outside(facts, finding), text
    for name in ("dev", "queue", "netns", "pid", "hop"):
        assert _allows(facts, name, finding[name]), f"{name}\n{text}"
    if "reach" in facts:
        assert _allows(facts, "reach", finding["reach"]), f"reach\n{text}"
    assert finding["evidence"] and finding["checks"] and finding["next"], text
    for name in ("task", "reason", "shows"):
        for words in facts.get(name, "").split(" & "):
            assert words in " ".join(text.split()), f"{name}\n{text}"


def _assert_dates(facts, finding, text):
    ongoing = finding["ongoing"]
    assert _allows(facts, "ongoing", None if ongoing is None else int(ongoing)), f"ongoing\n{text}"
    if finding["since"] is not None:
        # The last sign of life may come shortly before the fault.
        assert float(finding["since"]) > float(facts["fault_time"]) - 1, f"since\n{text}"
    if "began_by" in facts:
        assert float(finding["since"] or "inf") <= float(facts["began_by"]), f"began_by\n{text}"
    if "at_least" in facts:
        assert finding["duration_ns"] >= float(facts["at_least"]) * 1e9, f"at_least\n{text}"


def _assert_followers(facts, findings, text):
    classes = {finding["class"] for finding in findings if not _is_outside(facts, finding)}
    needed = set(facts.get("must_follow", "").split())
    assert needed <= classes <= needed | set(facts.get("may_follow", "").split()), text
