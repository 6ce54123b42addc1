# SPDX-License-Identifier: GPL-2.0-or-later
"""Write the table of docs/fault-lab.md from the recordings. No test takes it for the truth."""
import collections
import json
import re
import tempfile
import types
from pathlib import Path

from replay import recordings
from rig import lab
from rig.cache import CHECKOUT

from .verdict import assert_diagnosis

PAGE = CHECKOUT / "docs/fault-lab.md"
VERDICTS = ("fault", "partial", "unknown", "clear")
GROUPS = {
    "Faults of a device, queue, interrupt or CPU": (
        *lab.FAULTS, *lab.UNTRACED_FAULTS, *lab.RING_FAULTS),
    "Outages of links, tables, gateways and peers": (*lab.OUTAGES, *lab.FIELD_FAULTS),
    "Traffic that the host itself stops": lab.BLOCKED,
    "One stuck program, guest or pod": lab.PARTIAL,
    "Storage servers, silent and healthy": lab.STORAGE,
    "Server NICs, hung and healthy": (*lab.STAND_INS, *lab.VIRTUAL_FUNCTIONS),
    "Healthy hosts that look alike": (
        *lab.TWINS, *lab.FIELD_TWINS, *lab.NOT_BLOCKED, *lab.UNDER_LOAD, *lab.MEASURED),
}


def _outcome(case):
    """The verdict, and "right" if all of the diagnosis is what the scenario states."""
    with tempfile.TemporaryDirectory() as scratch:
        recording = recordings.of_case(case, Path(scratch))
        made = types.SimpleNamespace(facts=lab.facts_of(case, recording.guest_facts))
        document = json.loads(recording.run("diagnose json"))
        try:
            assert_diagnosis(made, document, recording.run("diagnose"))
        except AssertionError:
            return [document["verdict"]]
    return [document["verdict"], "right"]


def table():
    rows = [("Cases", "Dumps", *(f"`{verdict}`" for verdict in VERDICTS), "As the scenario states")]
    assert sorted(case for cases in GROUPS.values() for case in cases) == sorted(lab.ALL)
    for title, cases in GROUPS.items():
        counts = collections.Counter(word for case in cases for word in _outcome(case))
        rows.append((title, len(cases), *(counts[word] for word in (*VERDICTS, "right"))))
    lines = [f"| {' | '.join(map(str, cells))} |\n" for cells in rows]
    return "".join([lines[0], "|---" * len(rows[0]) + "|\n", *lines[1:]])


if __name__ == "__main__":
    text, tables = re.subn(r"(?m)^\| Cases? \|.*\n(\|.*\n)*", lambda _: table(), PAGE.read_text())
    assert tables == 1, f"{PAGE} must have one table whose first column is Cases"
    PAGE.write_text(text)
