# SPDX-License-Identifier: GPL-2.0-or-later
"""Write the table of docs/fault-lab.md. It reports results, and no test takes it for the truth."""
import re

from rig import lab
from rig.cache import CHECKOUT

from . import crash

PAGE = CHECKOUT / "docs/fault-lab.md"
COLUMNS = ("Case", "Right answer", "Verdict", "Findings", "Reach", "Confidence")


def _right_answer(facts):
    verdicts = facts["verdict"].split("|")
    if not {"fault", "partial"} & set(verdicts):
        return " or ".join(verdicts)
    return f"{' or '.join(verdicts)}: `{facts['class'].replace('|', '` or `')}`"


def _finding(finding):
    place = f" on {finding['dev']}" if finding["dev"] else ""
    queue = "" if finding["queue"] is None else f" txq {finding['queue']}"
    return f"`{finding['class']}`{place}{queue}"


def _cells(case, facts, document):
    findings = document["findings"]
    first = (findings[0]["reach"], findings[0]["confidence"]) if findings else ("", "")
    return (f"`{case}`", _right_answer(facts), document["verdict"],
            ", then ".join(map(_finding, findings)), *first)


def table(results):
    """Markdown, from (case, facts, the JSON of `diagnose`) for each row."""
    lines = [f"| {' | '.join(cells)} |\n"
             for cells in (COLUMNS, *(_cells(*result) for result in results))]
    return "".join([lines[0], "|---" * len(COLUMNS) + "|\n", *lines[1:]])


def write(results, page=PAGE):
    text, tables = re.subn(r"(?m)^\| Case \|.*\n(\|.*\n)*", lambda _: table(results),
                           page.read_text())
    if tables != 1:
        raise ValueError(f"{page} must have one table whose first column is Case")
    page.write_text(text)


def _diagnosed(case):
    made = lab.dump_of(case)
    return case, made.facts, *crash.documents(made, "diagnose")


if __name__ == "__main__":
    write([_diagnosed(case) for case in lab.ALL])
