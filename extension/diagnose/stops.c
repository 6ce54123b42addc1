// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/stops.h"

static const struct hop_text {
	const char *hop, *place, *next_step;
} hop_texts[] = {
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

static const struct hop_text *hop_text_of(const struct hop *hop)
{
	const struct hop_text *text = hop_texts;

	while (text + 1 < hop_texts + COUNT_OF(hop_texts) && !same_text(text->hop, hop->name))
		text++;
	return text;
}

const char *place_of(const struct hop *hop)
{
	return hop_text_of(hop)->place;
}

struct finding *report_stop(struct context *context, const struct path *path, const char *victim)
{
	const struct hop *stop = path->stop;
	const struct hop_text *text = hop_text_of(stop);
	struct finding *finding = report(context, "%s stopped by %s", victim, text->place);

	finding->hop = stop->name;
	finding->query = &path->query;
	finding->key = compose(context, "%p", (const void *)path);
	finding->next_step = text->next_step;
	finding->stops = STOPS_PEERS;
	finding->peer = path->query.start == THROUGH_HERE && !same_text(stop->name, "conntrack")
				? path->query.tuple.src
				: path->query.tuple.dst;
	if (stop->is_link_layer) {
		finding->layer = LAYER_FILTER;
		finding->explains_from = LAYER_NEIGHBOUR;
	}
	cite(context, finding, FROM_STATE, "%s: %s", stop->name, stop->evidence);
	return finding;
}
