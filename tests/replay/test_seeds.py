# SPDX-License-Identifier: GPL-2.0-or-later
"""The random lab: how it draws and scores, and the seeds that were once judged wrongly."""
import collections
import json

import pytest

from seeded import plans, replayed, scores

from . import recordings

DRAWN = [plans.draw(seed) for seed in range(1, 1001)]


@pytest.mark.parametrize("case", replayed.CASES)
def test_outcome(case, tmp_path):
    recording = recordings.of_case(case, tmp_path)
    if recordings.UNPACKED and not recording.path.exists():
        pytest.skip(f"{recordings.UNPACKED} does not have it")
    document = json.loads(recording.run("diagnose json"))
    score = replayed.score(recording.guest_facts, document)
    assert not [warning for warning in document["warnings"] if "damaged" in warning]
    assert score.outcome == replayed.CASES[case], score


def test_every_piece_is_drawn_and_a_third_of_the_seeds_have_no_fault():
    drawn = {"topologies": {plan.topology for plan in DRAWN},
             "workloads": {name for plan in DRAWN for name, _ in plan.workloads},
             "noises": {name for plan in DRAWN for name in plan.noises},
             "faults": {plan.fault for plan in DRAWN}}
    for folder, names in drawn.items():
        assert names == {path.stem for path in (plans.FOLDER / folder).iterdir()}
    assert 280 < collections.Counter(plan.strikes for plan in DRAWN)[False] < 390


def test_every_fault_has_a_place_that_a_finding_can_name():
    for plan in DRAWN:
        assert plans.piece("faults", plan.fault).value("place") in scores.PLACES


def _score(wait, verdict, findings=(), unchecked=(), fault="firewall-port", role="client"):
    plan = plans.Plan(0, "bookworm", "igb", "plain", [["long", role]], 4, 1, ["stopped-job"], fault,
                      True, 8, "none", "kdump")
    facts = {"end": "30", "before": '[["long", 9, 20]]', "early": '[["long", 9, 20]]',
             "late": json.dumps([["long", 0, wait]])}
    findings = [{"class": name, "hop": hop, "comm": comm, "reach": "program", "alternatives": []}
                for name, hop, comm in findings]
    return scores.score(plan, facts, {
        "verdict": verdict, "headline": "", "findings": findings,
        "not_checked_why": [{"class": "any", "reason": reason} for reason in unchecked]}).outcome


def test_scores():
    firewall, job = ("blocked-here", "netfilter", "long"), ("app-not-reading", None, "job")
    assert _score(8000, "fault", [firewall]) == scores.RIGHT
    assert _score(8000, "fault", [("blocked-here", "route", "long")]) == scores.WRONG_PLACE
    assert _score(8000, "partial", [job, firewall]) == scores.WRONG_PLACE
    assert _score(8000, "clear") == _score(8000, "partial", [job]) == scores.MISSED
    assert _score(8000, "clear", unchecked=["XDP programs are not evaluated"]) == scores.MISSED
    assert _score(8000, "clear", unchecked=["the firewall is not read"]) == scores.NOT_CHECKED
    assert _score(20, "partial", [job]) == scores.RIGHT
    assert _score(20, "partial", [firewall]) == scores.FALSE_ALARM


def test_only_traffic_that_leaves_no_mark_is_excused():
    clear = {"wait": 8000, "verdict": "clear", "unchecked": ["they leave no mark"]}
    assert _score(**clear, fault="upstream-dark", role="server") == scores.NOT_CHECKED
    assert _score(**clear, fault="upstream-dark", role="client") == scores.MISSED
