# SPDX-License-Identifier: GPL-2.0-or-later
"""Compare a diagnosis with the fault that a scenario injected."""
import re

MOST_LINES = 45


def assert_diagnosis(made, document, text):
    facts = made.facts
    assert document["verdict"] == facts["verdict"], text
    assert text.startswith(f"VERDICT  {facts['verdict']}")
    lines = text.splitlines()
    assert len(lines) <= MOST_LINES and all(re.fullmatch(r"[ -~]{0,80}", line) for line in lines)
    if facts["verdict"] == "clear":
        assert document["findings"] == []
        return

    finding, = document["findings"]
    assert (finding["class"], finding["dev"]) == (facts["class"], facts["dev"]), text
    assert finding["evidence"] and finding["checks"] and finding["next"]
    # A fault that only the receive side shows has no transmit queue.
    if facts["queue"] and "received packets that nobody took" not in finding["evidence"][-1]:
        assert finding["queue"] == int(facts["queue"]), text
    if finding["ongoing"] is None:
        # Only the trace shows these, and it stopped some time before the dump.
        assert finding["class"] in ("drops", "rx-stalled", "irq-storm"), text
    else:
        assert finding["ongoing"] == (facts["ongoing"] == "1"), text
    if finding["since"] is not None:
        # The last sign of life may come shortly before the fault.
        assert float(finding["since"]) > float(facts["fault_time"]) - 1, text
    assert str(finding["netns"]) == facts.get("netns", str(finding["netns"]))
    for fact in ("task", "reason"):
        assert facts.get(fact, "") in text
