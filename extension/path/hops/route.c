// SPDX-License-Identifier: GPL-2.0-or-later
/* The policy rules and the routing tables. */
#include "netdev/ip_config.h"
#include "path/routing.h"

/* connect() looks the peer up once to find a source, and then again with that source. */
static bool find_source(struct walk *walk, struct route_question question)
{
	struct tuple *tuple = &walk->packet.tuple;

	question.lacks_source = true;

	struct route_answer answer = route_lookup(walk, question);

	if (answer.result != ROUTE_FOUND)
		return route_packet(walk, question);

	const struct next_hop *hop = answer.route.hops.items;
	bool by_gateway = hop->gateway.version == 4 && walk->packet.version == 4;

	if (answer.route.preferred_source.version)
		tuple->src = answer.route.preferred_source;
	else if (answer.route.type == RTN_LOCAL)
		tuple->src = tuple->dst;
	else if (hop->device)
		tuple->src =
			choose_source(walk, hop->device, by_gateway ? &hop->gateway : &tuple->dst,
				      walk->packet.version);
	if (!tuple->src.version)
		hop_stops(walk, "address", hop->device,
			  "no device has a usable IPv%u address to send from",
			  walk->packet.version);
	else if (!walk->tunnels.count)
		walk->path->query.tuple.src = tuple->src;
	walk->needs_source = false;
	return tuple->src.version;
}

static void route_output(struct walk *walk)
{
	if (!walk->needs_source ||
	    find_source(walk, (struct route_question){ walk->net, walk->packet,
						       .bound_to = walk->bound_to }))
		route_packet(walk, (struct route_question){ walk->net, walk->packet,
							    .bound_to = walk->bound_to });
}

STEP(AT_OUTPUT_ROUTE, route_output, STEERS);

static void route_input(struct walk *walk)
{
	const struct tuple *tuple = &walk->packet.tuple;

	/* What the host sends itself keeps its route. */
	if (walk->in->is_loopback)
		walk->next = AT_INPUT;
	else if ((address_is_loopback(&tuple->dst) || address_is_loopback(&tuple->src)) &&
		 !ip_config_read(walk->snapshot, walk->in, walk->packet.version).route_localnet)
		hop_stops(walk, "route", walk->in,
			  "a loopback address is a martian on %s, where route_localnet is off",
			  walk->in->name);
	else
		route_packet(walk,
			     (struct route_question){ walk->net, walk->packet, .in = walk->in });
}

STEP(AT_INPUT_ROUTE, route_input, STEERS);
