# SPDX-License-Identifier: GPL-2.0-or-later
"""A router between a pod and a far host, with routes, rules, a firewall and flows from a seed.

It knows only the syntax of ip, nft and iptables. What happens to a flow is for the kernel to say.
"""
import ipaddress
import random
from dataclasses import dataclass

PORTS = (53, 80, 443, 5432, 8080)
FIREWALLS = ("nft", "iptables-legacy", "iptables-nft")


@dataclass(frozen=True)
class Family:
    version: int
    # The links d0, d1 and p0, to which the host's number is added.
    links: tuple
    link_length: int
    far_networks: tuple
    far_hosts: tuple
    far_lengths: tuple
    services: tuple

    def on(self, link, host):
        return f"{self.links[link]}{host}"

    @property
    def far(self):
        return [network + host for network in self.far_networks for host in self.far_hosts]


IPV4 = Family(4, ("192.0.2.", "203.0.113.", "10.244.0."), 24,
              tuple(f"198.18.{number}." for number in range(4)), ("1", "9", "130"),
              (16, 22, 23, 24, 25, 29, 32), ("10.96.0.1", "10.96.0.2"))
IPV6 = Family(6, ("fd00::", "fd00:1::", "fd00:2::"), 64,
              tuple(f"2001:db8:{number}::" for number in range(4)), ("1", "9", "82"),
              (32, 46, 47, 64, 121, 125, 128), ("fd00:96::1", "fd00:96::2"))


@dataclass(frozen=True)
class Flow:
    protocol: str
    netns: str
    src: str
    sport: int
    dst: str
    dport: int


class Network:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.router, self.pod, self.far = (f"{name}{seed}" for name in ("router", "pod", "far"))
        self.firewall = FIREWALLS[seed % len(FIREWALLS)]

    def pick(self, *choices):
        return self.random.choice(choices)

    def maybe(self, chance, text):
        return text if self.random.random() < chance else ""

    def prefix(self, family):
        address = self.pick(*family.far, *family.far, family.on(2, 2), family.on(0, 1))
        return str(ipaddress.ip_network(f"{address}/{self.pick(*family.far_lengths)}", False))

    def setup(self):
        """A shell script."""
        lines = []
        for netns in (self.router, self.pod, self.far):
            lines += [f"/bin/ip netns add {netns}",
                      self.sysctl(netns, "ipv6.conf.default.accept_dad=0")]
        lines += [self.batch(netns, commands) for netns, commands in self.links().items()]
        lines += [self.batch(self.router, self.routing(family), f"-{family.version} -force")
                  for family in (IPV4, IPV6)]
        if self.firewall == "nft":
            lines.append(self.feed("nft -f -", self.nft()))
        for family in (IPV4, IPV6) * (self.firewall != "nft"):
            program = self.firewall.replace("ip", "ip6" if family is IPV6 else "ip", 1)
            lines.append(self.feed(f"{program}-restore", self.iptables(family)))
        lines.append(self.sysctl(
            self.router, "ipv4.ip_forward=1", "ipv6.conf.all.forwarding=1",
            f"ipv4.conf.d1.forwarding={self.pick(1, 1, 0)}",
            f"ipv4.conf.{self.pick('all', 'd0', 'd1')}.rp_filter={self.pick(0, 1, 1, 2)}",
            *(f"netfilter.nf_conntrack_{name}=1" for name in (
                "udp_timeout", "udp_timeout_stream", "tcp_timeout_syn_sent", "tcp_timeout_syn_recv",
                "tcp_timeout_established", "tcp_timeout_close", "tcp_timeout_max_retrans",
                "tcp_timeout_unacknowledged"))))
        return "\n".join(lines) + "\n"

    @staticmethod
    def sysctl(netns, *settings):
        words = " ".join(f"net.{setting}" for setting in settings)
        return f"nsenter -n/run/netns/{netns} sysctl -qw {words}"

    @staticmethod
    def batch(netns, commands, options=""):
        """With -force, a route that the kernel refuses is just not there."""
        ending = " 2>/dev/null || true" * bool(options)
        return "\n".join([f"/bin/ip -n {netns} {options} -batch - <<END{ending}", *commands, "END"])

    def feed(self, program, lines):
        return "\n".join([f"nsenter -n/run/netns/{self.router} {program} <<'END'", *lines, "END"])

    def links(self):
        commands = {netns: ["link set lo up"] for netns in (self.router, self.far, self.pod)}
        for link, (name, netns) in enumerate({"d0": self.far, "d1": self.far,
                                              "p0": self.pod}.items()):
            near, far = (f"02:00:00:00:0{link}:0{end}" for end in (1, 2))
            commands[self.router].append(f"link add {name} address {near} up type veth "
                                         f"peer name {name} address {far} netns {netns}")
            commands[netns].append(f"link set {name} up")
            for family in (IPV4, IPV6):
                for host, owner, other, mac in ((1, self.router, netns, near),
                                                (2, netns, self.router, far),
                                                (3, netns, self.router, far)):
                    address = family.on(link, host)
                    commands[owner].append(f"address add {address}/{family.link_length} dev {name}")
                    commands[other].append(f"neighbour add {address} lladdr {mac} dev {name}")
        for family in (IPV4, IPV6):
            commands[self.far] += [f"address add {address} dev lo" for address in family.far]
            commands[self.far].append(f"route add default via {family.on(self.pick(0, 0, 1), 1)}")
            commands[self.pod].append(f"route add default via {family.on(2, 1)}")
        return commands

    def gateway(self, family):
        link = self.pick(0, 0, 1)
        return f"via {family.on(link, self.pick(2, 3))} dev d{link}"

    def routing(self, family):
        base = 10 * family.version
        commands = [f"nexthop add id {base + 1} via {family.on(0, 2)} dev d0",
                    f"nexthop add id {base + 2} via {family.on(1, 2)} dev d1",
                    f"nexthop add id {base + 3} group {base + 1}/{base + 2}",
                    f"route add default {self.gateway(family)} metric 100"]
        for _ in range(14):
            to = f"{self.pick('default', *[self.prefix(family)] * 5)} " \
                 f"table {self.pick('main', 'main', 10, 20)} metric {self.pick(1, 50, 200)}"
            commands.append("route add " + self.pick(
                *[f"{to} {self.gateway(family)}"] * 7, f"{to} nhid {base + self.pick(1, 2, 3)}",
                f"{to} nexthop via {family.on(0, 2)} nexthop {self.gateway(family)}",
                f"{self.pick('blackhole', 'unreachable', 'prohibit', 'throw')} {to}"))
        for priority in range(100, 100 + self.pick(0, 3, 6)):
            selector = self.pick(
                f"to {self.prefix(family)}", f"from {self.prefix(family)}", "iif p0", "iif lo",
                "fwmark 1/1", f"not to {self.prefix(family)}", "uidrange 1-999",
                f"ipproto {self.pick(6, 17)} dport {self.pick(*PORTS)}")
            action = self.pick("lookup 10", "lookup 20", "lookup 10 suppress_prefixlength 0",
                               "lookup main suppress_prefixlength 0", f"goto {priority + 2}",
                               self.pick("prohibit", "blackhole", "nop", "lookup 20"))
            commands.append(f"rule add pref {priority} {selector} {action}")
        return commands

    def ports(self, separator=", "):
        return separator.join(map(str, self.random.sample(PORTS, 2)))

    def nft_test(self):
        family = self.pick(IPV4, IPV4, IPV6)
        ip, end = "ip6" if family is IPV6 else "ip", self.pick("saddr", "daddr")
        protocol, negated = self.pick("tcp", "udp"), self.maybe(0.15, "!= ")
        first, second = self.random.sample(family.far, 2)
        return self.pick(
            f"{ip} {end} {negated}{self.prefix(family)}",
            f"{ip} {end} {negated}{{ {first}, {second} }}",
            f"{ip} {end} @networks{family.version}",
            f"{ip} daddr . th dport {{ {first} . 80, {second} . 53, {family.on(0, 1)} . 443 }}",
            f"{ip} daddr . th dport {{ {self.prefix(family)} . 50-500 }}",
            f"{protocol} dport {negated}{self.pick(*PORTS)}",
            f"{protocol} dport {negated}{{ {self.ports()} }}",
            f"{protocol} dport {self.pick('50-100', '> 443', '<= 80', '{ 1-60, 5000-6000 }')}",
            f"meta l4proto {protocol}", "tcp flags & (syn | ack) == syn",
            f"{self.pick('iifname', 'oifname')} {negated}\"{self.pick('d0', 'd1', 'p0', 'd*')}\"",
            f"{self.pick('iif', 'oif')} {self.pick('d0', 'p0')}",
            f"meta mark & 1 == {self.pick(0, 1)}", "ct mark 2", "ct status dnat",
            f"ct state {self.pick('new', 'established,related', 'invalid', 'untracked')}",
            "fib daddr type local", self.pick("limit rate 100000/second", "meta length > 10"))

    def nft_rules(self, count, chains):
        for _ in range(count):
            # nft refuses a rule that asks for both families or both protocols.
            tests = [self.nft_test(), self.maybe(0.4, self.pick("ct state new", "iifname != lo"))]
            target = self.pick(*chains) if chains else None
            yield " ".join([*tests, self.maybe(0.3, "counter"), self.pick(
                "accept", "accept", "drop", self.pick("drop", "reject", "return"),
                "meta mark set meta mark | 1", "ct mark set 2", "meta mark set ct mark",
                *[f"{self.pick('jump', 'jump', 'goto')} {target}"] * (3 * bool(chains)))])
        if chains:
            yield f"th dport vmap {{ 8080 : {self.pick('accept', 'drop')}, 53 : jump {chains[0]} }}"

    def nft(self):
        def chain(name, rules, hook=""):
            return [f"chain {name} {{ {hook}", *rules, "}"]

        lines = ["table inet fw {"]
        for family in (IPV4, IPV6):
            lines.append(f"set networks{family.version} {{ type ipv{family.version}_addr; "
                         f"flags interval; auto-merge; elements = "
                         f"{{ {self.prefix(family)}, {self.prefix(family)} }}; }}")
        lines += chain("second", self.nft_rules(4, ()))
        lines += chain("first", self.nft_rules(4, ["second"]))
        for hook in ("input", "forward", "output"):
            policy = self.pick("accept", "accept", "drop")
            rules = [self.maybe(0.7, "ct state established,related accept"),
                     *self.nft_rules(4, ["first", "second"]),
                     f"th dport {{ {self.ports()}, 81 }} accept"]
            lines += chain(hook, rules, f"type filter hook {hook} priority 0; policy {policy};")
        lines += chain("raw", [self.maybe(0.3, "udp dport 5432 notrack")],
                       "type filter hook prerouting priority -300;")
        for name, kind, hook in (("marks", "filter", "prerouting"), ("reroute", "route", "output")):
            lines += chain(name, [f"th dport {self.pick(*PORTS)} meta mark set 1"],
                           f"type {kind} hook {hook} priority -150;")
        for hook in ("prerouting", "output"):
            rules = [f"{ip} daddr {service} meta l4proto {{ tcp, udp }} dnat {ip} to {to}"
                     for family, ip in ((IPV4, "ip"), (IPV6, "ip6")) for service in family.services
                     for to in [self.translation(family)]]
            rules.append(self.maybe(0.5, "tcp dport 81 redirect to :80"))
            lines += chain(f"nat_{hook}", rules, f"type nat hook {hook} priority -100;")
        lines += chain("nat_postrouting", [
            self.maybe(0.6, f"iifname p0 oifname {self.pick('d0', 'd1')} masquerade"),
            self.maybe(0.4, "ip saddr 10.244.0.0/24 snat ip to 203.0.113.1")],
            "type nat hook postrouting priority 100;")
        return lines + ["}"]

    def translation(self, family):
        address = self.pick(family.on(2, 2), self.pick(*family.far))
        return self.pick(address, f"[{address}]:8080" if family is IPV6 else f"{address}:8080")

    def iptables_rules(self, family, chain, count, chains):
        sides = {"INPUT": "i", "OUTPUT": "o"}.get(chain, "io")
        for _ in range(count):
            protocol, negated = self.pick("tcp", "udp"), self.maybe(0.15, "! ")
            first, last = family.far[self.pick(0, 3)], family.far[self.pick(5, 7)]
            test = self.pick(
                f"{negated}-{self.pick('s', 'd')} {self.prefix(family)}",
                f"{negated}-{self.pick(*sides)} {self.pick('d0', 'd1', 'p0', 'd+')}",
                f"-p {protocol} {negated}--dport {self.pick(*PORTS, '50:100')}",
                f"-p {protocol} -m multiport {negated}--dports {self.ports(',')},8000:9000",
                f"{negated}-p {protocol}", "-p tcp --syn",
                f"-m conntrack {negated}--ctstate {self.pick('NEW', 'DNAT', 'INVALID,UNTRACKED')}",
                "-m state --state NEW", f"-m mark {negated}--mark 1/1", "-m connmark --mark 2",
                f"-m addrtype {negated}--dst-type LOCAL", f"-m iprange --dst-range {first}-{last}",
                "-m limit --limit 9999/second")
            target = self.pick(
                "-j ACCEPT", "-j ACCEPT", "-j DROP", f"-j {self.pick('DROP', 'REJECT', 'RETURN')}",
                "-j MARK --set-xmark 1/1", "-j CONNMARK --set-mark 2", "-j CONNMARK --restore-mark",
                *(f"-{self.pick('j', 'j', 'g')} {name}" for name in chains))
            yield f"-A {chain} {test} {self.maybe(0.2, '-m comment --comment why')} {target}"

    def iptables(self, family):
        hooks = ("INPUT", "FORWARD", "OUTPUT")
        lines = ["*filter", *(f":{hook} {self.pick('ACCEPT', 'ACCEPT', 'DROP')}" for hook in hooks),
                 ":first -", ":second -", *self.iptables_rules(family, "second", 3, ()),
                 *self.iptables_rules(family, "first", 3, ["second"])]
        for hook in hooks:
            lines += [self.maybe(0.7, f"-A {hook} -m conntrack --ctstate ESTABLISHED -j ACCEPT"),
                      *self.iptables_rules(family, hook, 3, ["first", "second"]),
                      f"-A {hook} -p tcp -m multiport --dports {self.ports(',')},81 -j ACCEPT"]
        lines += ["COMMIT", "*raw",
                  self.maybe(0.3, "-A PREROUTING -p udp --dport 5432 -j CT --notrack"),
                  "COMMIT", "*mangle",
                  *(f"-A {hook} -p {self.pick('tcp', 'udp')} --dport {self.pick(*PORTS)} "
                    "-j MARK --set-mark 1" for hook in ("PREROUTING", "OUTPUT")), "COMMIT", "*nat"]
        for hook in ("PREROUTING", "OUTPUT"):
            lines += [f"-A {hook} -d {service} -p {protocol} -j DNAT "
                      f"--to {self.translation(family)}"
                      for service in family.services for protocol in ("tcp", "udp")]
            lines.append(self.maybe(0.5, f"-A {hook} -p tcp --dport 81 -j REDIRECT --to-ports 80"))
        pods = f"-A POSTROUTING -s {family.on(2, 0)}/{family.link_length}"
        return lines + [self.maybe(0.6, f"{pods} -o {self.pick('d0', 'd1')} -j MASQUERADE"),
                        self.maybe(0.4, f"{pods} -j SNAT --to {family.on(1, 1)}"), "COMMIT"]

    def flows(self, count):
        for number in range(count):
            family = self.pick(IPV4, IPV4, IPV6)
            router, pod = family.on(self.pick(0, 0, 1), 1), family.on(2, 2)
            beyond = self.pick(*family.far, *family.services)
            netns, src, dst = self.pick(
                (self.router, router, beyond), (self.router, router, self.pick(beyond, pod)),
                (self.pod, pod, self.pick(beyond, beyond, router)),
                (self.far, self.pick(*family.far), self.pick(router, pod, *family.services[:1])))
            yield Flow(self.pick("tcp", "udp"), netns, src, 20000 + number, dst,
                       self.pick(*PORTS, *PORTS, 81))

    def servers(self):
        return [f"serve {netns} {port}" for netns in (self.router, self.pod, self.far)
                for port in PORTS]
