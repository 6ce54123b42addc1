// SPDX-License-Identifier: GPL-2.0-or-later
/* IPv4's check of a received packet's source. */
#include "netdev/fib_text.h"
#include "netdev/ip_config.h"
#include "path/lookup.h"

#define STRICT 1

static bool has_ipv4_address(const struct net_device *device)
{
	vec_each(own, &device->link.addresses)
		if (own->ip.version == 4)
			return true;
	return false;
}

static void validate_source(struct walk *walk)
{
	const struct net_device *in = walk->in;
	struct ip_config config = ip_config_read(walk->snapshot, in, 4);
	uint32_t mode = walk->packet.was_decrypted ? 0 : config.rp_filter;

	if (walk->packet.version != 4)
		return;

	struct route_answer answer =
		reverse_lookup(walk, walk->is_for_this_host ? NULL : walk->out,
			       config.src_valid_mark ? walk->packet.mark : ALL_KNOWN(0));
	bool is_found = answer.result == ROUTE_FOUND;

	if (is_found && answer.route.type != RTN_UNICAST &&
	    !(answer.route.type == RTN_LOCAL && config.accept_local)) {
		if (mode ||
		    (answer.route.type == RTN_LOCAL &&
		     device_with_address(walk->snapshot, walk->net, &walk->packet.tuple.src)))
			hop_stops(walk, "rp_filter", in,
				  "the source %s is an address of this host, and so a martian",
				  format_address(&walk->packet.tuple.src).text);
		else
			hop_may_drop(walk, "rp_filter", in,
				     "the source has a %s route, which may make it a martian",
				     route_type_name(answer.route.type));
		return;
	}
	if (!mode)
		return;
	if (answer.result == ROUTE_UNDECIDED || answer.result == RULE_UNDECIDED)
		hop_may_drop(walk, "rp_filter", in, "rp_filter is %u on %s, and %s", mode, in->name,
			     answer.why_undecided);
	else if (is_found &&
		 (route_uses(&answer.route, in) || (mode != STRICT && has_ipv4_address(in))))
		hop_passes(walk, "rp_filter", in,
			   "rp_filter is %u on %s, and the source has a route%s", mode, in->name,
			   route_uses(&answer.route, in) ? " by it" : "");
	else
		hop_stops(walk, "rp_filter", in,
			  "rp_filter is %u on %s, and %s; TcpExtIPReversePathFilter is %s", mode,
			  in->name,
			  is_found ? words(walk, "the route back is %s",
					   format_fib_route(walk->scope, &answer.route))
				   : "no route leads back",
			  format_number(snmp_counter(walk->snapshot, walk->net,
						     "TcpExtIPReversePathFilter"))
				  .text);
}

STEP(AT_RP_FILTER, validate_source, FILTERS);
