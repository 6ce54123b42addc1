// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/hop_texts.h"

static const struct hop_text hop_texts[] = {
	{ "address", "a missing or unusable address",
	  "find what removed the address: a lease or lifetime that ran out, or a change of the "
	  "configuration" },
	{ "rule", "a routing rule",
	  "find who added that rule; VPN clients add such rules as a kill switch" },
	{ "route", "the routing table", "find what removed or replaced the route" },
	{ "forwarding", "forwarding being off",
	  "switch forwarding on again, and find what cleared it, such as a reload of sysctl.conf" },
	{ "netfilter", "the firewall", "compare the ruleset with the last one that worked" },
	{ "xfrm", "IPsec",
	  "look at the log of the IKE daemon, or remove the policy that it left behind" },
	{ "rp_filter", "rp_filter",
	  "make the route back use the device by which the packets come, or set rp_filter to 2" },
	{ "tc", "a tc filter", "find who attached that filter" },
	{ "qdisc", "a qdisc", "find who set that qdisc up" },
	{ "xdp", "an XDP program", "detach the program, and take it to its owner" },
	{ "bridge", "a bridge",
	  "find what changed the bridge's ports: STP, or a change of the configuration" },
	{ "tunnel", "a tunnel",
	  "check the tunnel's settings at both ends, and the sender's checksum offload" },
	{ "openvswitch", "Open vSwitch", "start ovs-vswitchd again, and find why it ended" },
	{ "conntrack", "a stale conntrack entry",
	  "delete the entry with conntrack -D, or have the client take a new source port" },
};

const struct hop_text *hop_text_of(const struct hop *hop)
{
	const struct hop_text *text = hop_texts;

	while (text + 1 < hop_texts + COUNT_OF(hop_texts) && !same_text(text->hop, hop->name))
		text++;
	return text;
}
