# SPDX-License-Identifier: GPL-2.0-or-later
"""`why` and `routes` against the guest's own kernel, on seeded tables and rulesets."""
import collections
import functools
import json
import re
from pathlib import Path

import pytest

from rig import dump
from rig.cache import cached, digest
from support import crash, seeded_network

FLOWS_PER_SEED = 50
SEEDS = {"bookworm": range(1, 13), "bullseye": range(13, 19), "trixie": range(19, 25)}
MAX_UNKNOWN = 0.1
IPTABLES_EXTENSIONS = Path("/usr/lib/x86_64-linux-gnu/xtables")

kernels = pytest.mark.parametrize("kernel", [
    "bookworm",
    *(pytest.param(kernel, marks=pytest.mark.matrix) for kernel in ("bullseye", "trixie"))])


def questions(network, flows):
    """Each answer begins with a line that has only its key."""
    for flow in flows:
        if flow.netns == network.router:
            yield (f"echo '== {flow.netns} {flow.sport}'; /bin/ip -n {flow.netns} route get "
                   f"{flow.dst} from {flow.src} ipproto {6 if flow.protocol == 'tcp' else 17} "
                   f"sport {flow.sport} dport {flow.dport}")
    for version in (4, 6):
        for what in ("rule", "route show table all"):
            yield (f"echo '== {network.router} {what.split()[0]}{version}'; "
                   f"/bin/ip -n {network.router} -{version} -o {what}")


def endpoint(address, port):
    return f"[{address}]:{port}" if ":" in address else f"{address}:{port}"


@functools.cache
def observed(kernel):
    networks = [seeded_network.Network(seed) for seed in SEEDS[kernel]]
    setup = "".join(network.setup() for network in networks)
    each = [(network, list(network.flows(FLOWS_PER_SEED))) for network in networks]
    flows = [flow for _, its in each for flow in its]
    files = {
        "setup": setup,
        "flows": "\n".join([*(line for network in networks for line in network.servers()),
                            *(" ".join(map(str, vars(flow).values())) for flow in flows)]) + "\n",
        "questions": "\n".join(line for pair in each for line in questions(*pair)) + "\ntrue\n"}
    folder = cached(f"oracle/{digest(*files.values())}",
                    lambda folder: [(folder / name).write_text(text)
                                    for name, text in files.items()])
    made = dump("why-oracle", kernel,
                files={"/oracle": folder, str(IPTABLES_EXTENSIONS): IPTABLES_EXTENSIONS})
    loading = [f"mod -S {made.vmlinux.parent}/usr/lib/debug"] * (kernel == "bullseye")
    outputs = crash.run(made, [*loading, "netdev_times routes json", *(
        f"netdev_times why json uid=0 {flow.protocol} netns={made.facts[flow.netns]} "
        f"src={endpoint(flow.src, flow.sport)} dst={endpoint(flow.dst, flow.dport)}"
        for flow in flows)], timeout=1200)[len(loading):]
    parts = re.split(r"(?m)^== (.*)\n", (made.results / "answers").read_text())
    probes = (made.results / "probes").read_text().split()
    routing, *paths = map(crash.parse, outputs)
    return (made.facts, routing["routing"], dict(zip(parts[1::2], parts[2::2])),
            [(flow, probe, path["flows"][0]) for flow, probe, path in zip(flows, probes, paths)])


def show(*parts):
    return "\n".join(json.dumps(part, indent=1) if isinstance(part, dict) else str(part)
                     for part in parts)


@kernels
def test_a_flow_passes_just_if_its_probe_was_answered(kernel):
    *_, flows = observed(kernel)
    counts = collections.Counter((path["result"], probe) for _, probe, path in flows)
    print(kernel, dict(counts))
    assert len(flows) == FLOWS_PER_SEED * len(SEEDS[kernel])
    wrong = [show(*row) for row in flows
             if (row[2]["result"], row[1]) in (("passed", "lost"), ("stopped", "answered"))]
    assert not wrong, f"{len(wrong)} are wrong:\n" + "\n".join(wrong[:3])
    # crash 7 cannot read nftables' rules, which most of the flows pass.
    least, most_unknown = (0.1, 0.7) if kernel == "bullseye" else (0.2, MAX_UNKNOWN)
    assert min(counts["passed", "answered"], counts["stopped", "lost"]) > least * len(flows)
    assert sum(path["result"] == "unknown" for *_, path in flows) < most_unknown * len(flows)


@kernels
def test_the_first_route_is_that_of_ip_route_get(kernel):
    *_, answers, flows = observed(kernel)
    compared = 0
    for flow, _, path in flows:
        answer = answers.get(f"{flow.netns} {flow.sport}")
        hop = next((hop for hop in path["hops"] if hop["hop"] == "route"
                    or (hop["hop"] == "rule" and hop["state"] != "passed")), None)
        if not answer or hop["state"] == "unknown":
            continue
        compared += 1
        assert (hop["state"] == "stopped") == ("RTNETLINK answers" in answer), show(answer, path)
        if hop["state"] == "passed" and ":" not in flow.dst:
            assert re.search(r"(via \S+ )?dev \S+", answer)[0] in hop["evidence"], \
                show(answer, path)
        elif hop["state"] == "passed":
            # The text is that of one route, and IPv6 lists each path of several as a route.
            assert re.search(r"metric \d+", answer)[0] in hop["evidence"], show(answer, path)
    assert compared > len(flows) / 4


def route_keys(line, version):
    """Its type, destination, table, and each next hop's gateway and device."""
    kind, to = re.match(r"(?:([a-z]+) (?!via|dev|nhid|table|metric))?(\S+)", line).groups()
    table = re.search(r"table (\w+)", line)
    table = {"local": 255}.get(table[1], table[1]) if table else 254
    hops = re.findall(r"(?:via (\S+) )?dev (\S+)", line) \
        if kind not in ("blackhole", "unreachable", "prohibit", "throw") else []
    return [(version, kind or "unicast", to, int(table), *hop) for hop in hops or [("", "")]]


@kernels
def test_routes_lists_what_ip_lists(kernel):
    facts, routing, answers, _ = observed(kernel)
    for router in (f"router{seed}" for seed in SEEDS[kernel]):
        ours, = (part for part in routing if part["netns"] == int(facts[router]))
        assert [rule["text"] for rule in ours["rules"]] == [
            " ".join(line.replace("[unresolved]", "").replace("ipproto-17", "udp")
                     .replace("ipproto-6", "tcp").split())
            for version in (4, 6) for line in answers[f"{router} rule{version}"].splitlines()]
        assert sorted((route["ip_version"], route["type"], route["dst"], route["table"],
                       hop["gateway"] or "", hop["dev"]) for route in ours["routes"]
                      for hop in route["nexthops"] or [{"gateway": "", "dev": ""}]) == \
            sorted(key for version in (4, 6)
                   for line in answers[f"{router} route{version}"].splitlines()
                   for key in route_keys(line, version))
        assert len([entry for entry in ours["neighbours"] if entry["state"] == "PERMANENT"]) == 12
