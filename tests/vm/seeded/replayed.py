# SPDX-License-Identifier: GPL-2.0-or-later
"""The seeds that `diagnose` once got wrong, whose recordings `make test` replays."""
import dataclasses
import json

from . import plans, scores

# By the outcome that each must have. The others hold what is reached so far.
OUTCOMES = {
    scores.RIGHT: (2, 3, 11, 15, 23, 31, 34, 53, 62, 67, 73, 88, 90, 98, 258, 259, 304, 306,
                   334, 394, 426, 461, 497, 498, 553, 608, 615, 620, 629, 631, 663, 713, 714,
                   734, 746, 1005, 1016, 1017, 1026, 1035, 3038, 3140, 4063, 5049, 7035, 7336,
                   961, 1056, 2019, 2022, 2055, 2066, 2078, 2084, 2085, 2126),
    scores.NOT_CHECKED: (1, 7, 38, 41, 44, 51, 92, 237, 313, 535, 551, 896, 1020, 1023),
    scores.UNKNOWN: (48, 270, 1014, 1031, 2067, 2125, 2136, 2144, 2156),
    scores.WRONG_PLACE: (912, 1060),
    scores.FALSE_ALARM: (2054,),
}
CASES = {f"seed {seed}": outcome for outcome, seeds in OUTCOMES.items() for seed in seeds}


def plan_of(case):
    return plans.draw(int(case.split()[1]))


def facts_to_keep(case):
    """A new piece may win the seed, so its recording keeps the plan that it was made with."""
    return {"plan": json.dumps(dataclasses.asdict(plan_of(case)))}


def score(facts, document):
    return scores.score(plans.Plan(**json.loads(facts["plan"])), facts, document)
