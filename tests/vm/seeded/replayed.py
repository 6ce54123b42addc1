# SPDX-License-Identifier: GPL-2.0-or-later
"""The seeds that `diagnose` once got wrong, whose recordings `make test` replays."""
import dataclasses
import json

from . import plans, scores

# By the outcome that each must have. For any but the first, the dump does not show more.
OUTCOMES = {
}
CASES = {f"seed {seed}": outcome for outcome, seeds in OUTCOMES.items() for seed in seeds}


def plan_of(case):
    return plans.draw(int(case.split()[1]))


def facts_to_keep(case):
    """A new piece may win the seed, so its recording keeps the plan that it was made with."""
    return {"plan": json.dumps(dataclasses.asdict(plan_of(case)))}


def score(facts, document):
    return scores.score(plans.Plan(**json.loads(facts["plan"])), facts, document)
