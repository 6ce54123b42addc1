# SPDX-License-Identifier: GPL-2.0-or-later
"""What a seed's users measured, and how a diagnosis compares with that."""
import json
import re
from dataclasses import dataclass

from .plans import piece

# A user who has waited this long for one answer is hurt; and slowed, by a shorter wait.
HURT_MS, SLOWED_MS = 3000, 700

# For each place at which a piece can stop traffic, the findings that name it: a class, or the hop
# of blocked-here.
PLACES = {
    "transmitter": "tx-not-completing reset-stuck device-lost",
    "interrupt": "irq-lost",
    "receiver": "rx-stalled",
    "driver-queue": "queue-not-woken bql-leak",
    "napi": "napi-stuck",
    "cpu": "softirq-starved",
    "link": "link-down link-flapping",
    "device-down": "link-down",
    "master": "link-down bridge",
    "ovs": "openvswitch",
    "reader": "app-not-reading",
    "table": "limit-reached",
    "firewall": "netfilter",
    "nat": "netfilter",
    "neighbour": "neighbour-failed",
    "outside": "neighbour-failed peer-silent storage-silent",
    **{hop: hop for hop in "qdisc tc xdp address route rule xfrm forwarding".split()},
}
# What `not checked` must say for a `clear` to have left that very place open.
NO_MARK = "leave no mark"
LEFT_OPEN = {
    "transmitter": "tx-not-completing", "interrupt": "irq-lost", "napi": "napi-stuck",
    "driver-queue": "queue-not-woken|bql-leak", "device-down": "administratively down",
    "reader": "app-not-reading", "table": "limit-reached",
    **dict.fromkeys(("outside", "receiver", "neighbour"), NO_MARK),
    **{place: f"{words}|hops beyond it" for place, words in {
        "tc": "tc's", "xdp": "XDP", "ovs": "Open vSwitch", "qdisc": "mod -s sch_",
        **dict.fromkeys(("firewall", "nat"), "firewall|nf_tables|hop netfilter"),
        **{hop: f"hop {hop}" for hop in "address route rule xfrm forwarding".split()}}.items()},
}
# A TCP client on the host itself retransmits, so its trouble always leaves a mark.
OWN_CLIENTS = ("monitoring", "storage")

BROKEN, HEALTHY, RECOVERED, VOID = "broken", "healthy", "recovered", "void"
RIGHT, MISSED, FALSE_ALARM, WRONG_PLACE, UNKNOWN, NOT_CHECKED = OUTCOMES = (
    "right", "missed", "false alarm", "wrong place", "unknown", "not checked")


@dataclass(frozen=True)
class Score:
    truth: str
    outcome: str
    # The verdict and its first finding; for a void seed, why it is.
    said: str


def _hurt(facts, span, least=HURT_MS):
    return sorted({name for name, _, wait in json.loads(facts[span]) if wait >= least})


def truth_of(plan, facts):
    """A seed is void if its users were not well before the fault, or were hurt without one."""
    if "end" not in facts:
        return VOID, "the guest died early"
    if _hurt(facts, "before") or not all(answers for _, answers, _ in json.loads(facts["before"])):
        return VOID, "its users were not all answered before the fault"
    early, late = _hurt(facts, "early"), _hurt(facts, "late")
    if (early or late) and not plan.strikes:
        return VOID, "its users were hurt with no fault"
    if plan.strikes and not _hurt(facts, "before", SLOWED_MS):
        early = _hurt(facts, "early", SLOWED_MS)
    return BROKEN if late else RECOVERED if early else HEALTHY, ", ".join(late or early)


def _names(finding, place):
    """The watchdog's reset wipes out why a queue stalled. Then the queue is the place."""
    causes = finding["alternatives"] if finding["class"] == "tx-not-completing" else []
    return bool({finding["hop"] or finding["class"], *causes} & set(PLACES[place].split()))


def _is_of_noise(plan, finding):
    """A stopped job is really stuck, so `partial` may name it."""
    noises = [piece("noises", name) for name in plan.noises]
    return finding["reach"] in ("program", "peer") and any(
        _names(finding, noise.value("place")) and finding["comm"] == noise.value("program")
        for noise in noises if noise.value("place"))


def _has_left_a_mark(plan, hurt):
    clients = [name for name, role in plan.workloads if role == "client" and name != "udp"]
    return set(hurt) & {*OWN_CLIENTS, *(clients * (plan.topology not in ("bridge", "router")))}


def _outcome(plan, truth, hurt, document):
    verdict, place = document["verdict"], piece("faults", plan.fault).value("place")
    findings = [each for each in document["findings"] if not _is_of_noise(plan, each)]
    if verdict == "unknown":
        return UNKNOWN
    if truth == HEALTHY:
        return FALSE_ALARM if findings or verdict == "fault" else RIGHT
    if findings:
        is_first = findings[0] is document["findings"][0]
        return RIGHT if is_first and _names(findings[0], place) else WRONG_PLACE
    if truth == RECOVERED:
        return RIGHT
    unchecked = "\n".join(f"{each['class']}: {each['reason']}"
                          for each in document["not_checked_why"])
    words = LEFT_OPEN.get(place)
    if words == NO_MARK and _has_left_a_mark(plan, hurt):
        return MISSED
    return NOT_CHECKED if words and re.search(words, unchecked) else MISSED


def score(plan, facts, document):
    truth, why = truth_of(plan, facts)
    if truth == VOID:
        return Score(VOID, "", why)
    return Score(truth, _outcome(plan, truth, why.split(", "), document),
                 f"{document['verdict']}: {document['headline']}" + f" (hurt: {why})" * bool(why))


def table(scores):
    """As Markdown."""
    rows = [["Hosts", "Seeds", *map(str.capitalize, OUTCOMES)], ["---"] * (2 + len(OUTCOMES))]
    for truth in (BROKEN, RECOVERED, HEALTHY):
        outcomes = [each.outcome for each in scores if each.truth == truth]
        rows.append([truth.capitalize(), len(outcomes), *map(outcomes.count, OUTCOMES)])
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows)
