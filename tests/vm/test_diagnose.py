# SPDX-License-Identifier: GPL-2.0-or-later
"""The fault lab: each injected fault is found, and each healthy twin is clear."""
import functools
import re

import pytest

from rig import dump, lab
from rig.cache import CHECKOUT
from support import crash
from support.verdict import assert_diagnosis

CASES = (*lab.FAULTS, *lab.UNTRACED_FAULTS, *lab.TWINS)
QUICK = ("fault-cleared", "tx-hang tracing=0", "twin-shaped shaper=netem")


def diagnosed(made):
    text, document = crash.run(made, ["netdev_times diagnose", "netdev_times diagnose json"])
    return made, crash.parse(document), text


@functools.cache
def outcome(case):
    return diagnosed(lab.dump_of(case))


@pytest.mark.parametrize("case", [
    pytest.param(case, marks=[pytest.mark.quick] * (case in QUICK)) for case in CASES])
def test_lab(case):
    assert_diagnosis(*outcome(case))


@pytest.mark.matrix
@pytest.mark.parametrize("scenario", ["fault-fresh", "healthy"])
def test_same_answer_on_every_kernel(suite, scenario):
    made, document, text = diagnosed(dump(scenario, suite))
    assert_diagnosis(made, document, text)
    assert document["doubts"] == document["not_checked"] == []
    assert all("deferred" in warning for warning in document["warnings"])


@pytest.mark.parametrize("case", lab.UNTRACED_FAULTS)
def test_without_a_trace_it_ends_with_how_to_record(case):
    assert "netdev_times arm" in outcome(case)[2].splitlines()[-1]


def test_look_alikes_are_listed_as_candidates():
    finding, = outcome("tx-hang tracing=0")[1]["findings"]
    assert {"irq-lost", "bql-leak"} <= set(finding["alternatives"])


def test_merged_packets_are_not_drops():
    """GRO's parts are freed with kfree_skb, which must not be read as loss."""
    drops, = crash.documents(lab.dump_of("twin-saturated form=tcp"), "drops")
    assert "skb_release_data" not in {group["symbol"] for group in drops["drops"]}


def test_a_cleared_hang_is_dated():
    made, document, _ = outcome("fault-cleared")
    finding, = document["findings"]
    assert float(made.facts["fault_time"]) < float(finding["since"]) < float(finding["until"]) < \
        float(made.facts["recovered_time"])


def test_every_suggested_check_runs_in_crash():
    for case in lab.FAULTS:
        made, document, _ = outcome(case)
        checks = [check for finding in document["findings"] for check in finding["checks"]]
        for check, output in zip(checks, crash.run(made, checks)):
            assert output.strip() and not re.match(r"(struct|bt|crash|netdev_times): ", output), \
                (case, check, output)


def row(case):
    document = outcome(case)[1]
    cells = [document["verdict"], "", "", ""]
    for finding in document["findings"]:
        queue = "" if finding["queue"] is None else f" txq {finding['queue']}"
        cells[1:] = f"`{finding['class']}`", finding["dev"] + queue, finding["confidence"]
    return "| " + " | ".join([f"`{case}`", *cells]) + " |\n"


def test_the_manuals_table_is_what_the_lab_gives():
    table = "".join(map(row, CASES))
    (CHECKOUT / "build/lab-table.md").write_text(table)
    assert table in (CHECKOUT / "docs/fault-lab.md").read_text(), "see build/lab-table.md"
