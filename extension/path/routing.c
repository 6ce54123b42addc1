// SPDX-License-Identifier: GPL-2.0-or-later
#include "path/routing.h"

#include "netdev/fib_text.h"

static const char *format_destination(struct walk *walk)
{
	const struct ip_address *to = &walk->packet.tuple.dst;

	return to->version ? words(walk, "%s", format_address(to).text)
			   : "a host beyond its own subnets";
}

static bool take_refusal(struct walk *walk, const struct route_answer *answer)
{
	const char *rule = answer->rule ? format_policy_rule(walk->scope, answer->rule) : NULL;

	if (answer->result == RULE_REFUSES)
		hop_stops(walk, "rule", NULL, "%s", rule);
	else if (answer->result == RULE_UNDECIDED)
		hop_may_divert(walk, "rule", NULL, "%s: %s", rule, answer->why_undecided);
	else if (rule && answer->has_own_rules)
		hop_passes(walk, "rule", NULL, "%s", rule);
	if (answer->result == ROUTE_MISSING)
		hop_stops(walk, "route", NULL, "no route to %s%s", format_destination(walk),
			  answer->has_own_rules ? " in any table that the rules lead to" : "");
	else if (answer->result == ROUTE_REFUSES)
		hop_stops(walk, "route", NULL, "%s", format_fib_route(walk->scope, &answer->route));
	else if (answer->result == ROUTE_UNDECIDED)
		hop_may_divert(walk, "route", NULL, "%s", answer->why_undecided);
	return answer->result != ROUTE_FOUND;
}

/* A socket that has sent of late remembers which path of several is its own. */
static const struct next_hop *pick_hop(struct walk *walk, const struct next_hops *hops)
{
	const struct inet_socket *socket = walk->query->socket;

	if (socket && socket->device && walk->packet.is_local && !walk->tunnels.count &&
	    !walk->query->is_new)
		vec_each(hop, hops)
			if (hop->device == socket->device &&
			    same_address(&hop->gateway, &socket->next_hop))
				return hop;
	return &hops->items[walk_choose(walk, hops->count)];
}

bool route_packet(struct walk *walk, struct route_question question)
{
	struct route_answer answer = route_lookup(walk, question);

	/* IPv4 takes the peer of a bound socket to be on its link. */
	if (question.bound_to && question.packet.version == 4 && answer.result != ROUTE_FOUND) {
		hop_may_divert(walk, "route", NULL,
			       "no route by the device that the socket is bound to, so the peer is "
			       "taken to be on its link");
		return false;
	}
	if (take_refusal(walk, &answer))
		return false;

	const struct next_hop *hop = pick_hop(walk, &answer.route.hops);
	const char *text = format_fib_route(walk->scope, &answer.route);
	const int32_t loopback = 1;

	walk->is_for_this_host = answer.route.type == RTN_LOCAL;
	walk->out = !walk->is_for_this_host ? hop->device
		    : question.in	    ? NULL
				  : device_with_index(walk->snapshot, walk->net, loopback);
	walk->target =
		(struct link_target){ hop->gateway.version ? hop->gateway : walk->packet.tuple.dst,
				      .is_gateway = hop->gateway.version };
	if (answer.route.type > RTN_LOCAL || hop->has_encap ||
	    (!walk->out && !(walk->is_for_this_host && question.in)))
		hop_may_divert(walk, "route", NULL, "%s: %s is not modelled", text,
			       hop->has_encap ? "its encapsulation" : "such a route");
	else
		hop_passes(walk, "route", walk->out, "%s", text);
	return !has_ended(walk);
}
