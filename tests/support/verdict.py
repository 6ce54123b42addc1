# SPDX-License-Identifier: GPL-2.0-or-later
"""Compare a diagnosis with the fault that a scenario injected."""
import re

from . import crash

MOST_LINES = 45


def assert_commands_run(made, suggested):
    """The lab's modules are not where crash looks for them, so `mod -s` is given the file."""
    commands = [f"{command} {made.module(command.split()[-1])}" if command.startswith("mod -s")
                else command for command in suggested]
    for command, output in zip(commands, crash.run(made, commands)):
        assert output.strip() and not re.match(r"(struct|bt|mod|crash|netdev_times): ", output), \
            (command, output)


def assert_diagnosis(made, document, text):
    facts = made.facts
    if "may_be_unknown" in facts and document["verdict"] == "unknown":
        assert facts["dev"] in " ".join(document["doubts"]), text
        return
    assert document["verdict"] == facts["verdict"], text
    assert text.startswith(f"VERDICT  {facts['verdict']}")
    lines = text.splitlines()
    assert len(lines) <= MOST_LINES and all(re.fullmatch(r"[ -~]{0,80}", line) for line in lines)
    if facts["verdict"] == "clear":
        assert document["findings"] == []
        return

    finding, = document["findings"]
    # A dump cannot show every cause, but then it must leave the true one open.
    allowed = finding["alternatives"] if "may_be_alternative" in facts else []
    assert facts["class"] in (finding["class"], *allowed), text
    assert str(finding["dev"]) == facts["dev"], text
    assert finding["evidence"] and finding["checks"] and finding["next"]
    # A fault that only the receive side shows has no transmit queue.
    if facts["queue"] and (finding["queue"] is not None or finding["class"] != "irq-lost"):
        assert finding["queue"] == int(facts["queue"]), text
    if finding["ongoing"] is None and finding["class"] == "unregister-stuck":
        # The task that waits wakes four times a second, and a running task's stack is not read.
        assert "netdev_run_todo" not in crash.run(made, ["foreach UN bt"])[0], text
    elif finding["ongoing"] is None:
        # Only the trace shows these, and it stopped some time before the dump.
        assert finding["class"] in ("drops", "limit-reached", "rx-stalled", "irq-storm"), text
    elif facts.get("shows") == "tcp_max_orphans":
        # The resets may have brought the orphans under their limit by the time of the dump.
        outputs = crash.run(made, ["p -d tcp_orphan_count:a", "p -d sysctl_tcp_max_orphans"])
        counts, (limit,) = ([*map(int, re.findall(r"(?m)= (-?\d+)$", each))] for each in outputs)
        assert counts and finding["ongoing"] == (sum(counts) % 2**32 >= limit), text
    else:
        assert finding["ongoing"] == (facts["ongoing"] == "1"), text
    if finding["since"] is not None:
        # The last sign of life may come shortly before the fault.
        assert float(finding["since"]) > float(facts["fault_time"]) - 1, text
    assert str(finding["netns"]) == facts.get("netns", str(finding["netns"]))
    if "at_least" in facts:
        assert finding["duration_ns"] >= float(facts["at_least"]) * 1e9, text
    assert str(finding["pid"]) == facts.get("pid", str(finding["pid"])), text
    for fact in ("task", "reason", "shows"):
        assert facts.get(fact, "") in " ".join(text.split()), text
