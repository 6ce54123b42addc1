# SPDX-License-Identifier: GPL-2.0-or-later
"""Run the guests of some seeds, and score `diagnose` against what their users measured."""
import argparse
import collections
import concurrent.futures
import re

from rig import qemu
from support import program

from . import plans, scores

MAX_SEEDS = 10_000


def seeds_in(text):
    seeds = []
    for word in re.sub(r"\s*(-|\.\.)\s*", "-", text).replace(",", " ").split():
        if not (match := re.fullmatch(r"(\d+)(?:-(\d+))?", word)):
            raise argparse.ArgumentTypeError(f"'{word}' is neither a seed nor a range, like 1-200")
        first, last = sorted((int(match[1]), int(match[2] or match[1])))
        if len(seeds) + last - first >= MAX_SEEDS:
            raise argparse.ArgumentTypeError(f"more than {MAX_SEEDS} seeds would take days")
        seeds += range(first, last + 1)
    if not seeds:
        raise argparse.ArgumentTypeError("no seed is given")
    return sorted(set(seeds))


def run(plan):
    """Its score, and its dump if it has one."""
    try:
        made = plans.dump_of(plan)
    except RuntimeError as error:
        return scores.Score(scores.VOID, "", str(error).splitlines()[0]), None
    done = program.alone(*program.symbols_for(made), made.vmcore, "diagnose", "json")
    return scores.score(plan, made.facts, program.document(done)), made.vmcore


def main():
    parser = argparse.ArgumentParser(prog="make lab-random", description=__doc__)
    parser.add_argument("seeds", type=seeds_in, metavar="SEEDS", help="such as 17, or 1-200,305")
    drawn = [plans.draw(seed) for seed in parser.parse_args().seeds]
    results = []
    with concurrent.futures.ThreadPoolExecutor(qemu.MAX_GUESTS) as pool:
        for plan, (score, vmcore) in zip(drawn, pool.map(run, drawn)):
            results.append(score)
            print(f"[{len(results)}/{len(drawn)}] seed {plan.seed}: {score.truth} {score.outcome}",
                  flush=True)
            if score.outcome != scores.RIGHT or len(drawn) == 1:
                print(f"    {plan}\n    {score.said}\n    {vmcore or 'no dump'}", flush=True)
    print(f"\n{scores.table(results)}\n")
    print(f"void: {sum(score.truth == scores.VOID for score in results)}")
    for outcome in scores.OUTCOMES[1:]:
        kinds = collections.Counter(plan.fault if plan.strikes else "no fault"
                                    for plan, score in zip(drawn, results)
                                    if score.outcome == outcome)
        if kinds:
            print(f"{outcome}:", ", ".join(f"{kind} {n}" for kind, n in kinds.most_common()))


main()
