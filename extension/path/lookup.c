// SPDX-License-Identifier: GPL-2.0-or-later
#include "path/lookup.h"

#include "netdev/ip_config.h"

#define LOOPBACK_IFINDEX 1
#define DSCP_MASK 0xfc
#define OLD_TOS_MASK 0x1c

static struct truth in_prefix(const struct ip_prefix *prefix, const struct ip_address *address)
{
	if (!prefix->length)
		return yes(NULL);
	return address->version ? yes_if(prefix_has(prefix, address))
				: unsure("the peer's address is not known");
}

static struct truth in_ports(struct number_range range, uint16_t port)
{
	if (!range.last)
		return yes(NULL);
	return port ? yes_if(port >= range.first && port <= range.last)
		    : unsure("the port is not known");
}

/* Until 6.12 IPv4 compared only the bits of the old TOS field. */
static struct truth has_tos(uint8_t wanted, uint8_t tos)
{
	if (!wanted || wanted == (tos & DSCP_MASK))
		return yes(NULL);
	return wanted == (tos & OLD_TOS_MASK)
		       ? unsure("kernels differ in which bits of the TOS they compare")
		       : no(NULL);
}

static struct truth rule_matches(const struct walk *walk, const struct policy_rule *rule,
				 const struct route_question *question)
{
	const struct packet *packet = &question->packet;
	const struct net_device *bound =
		rule->is_l3mdev
			? device_with_index(walk->snapshot, question->net, question->bound_to)
			: NULL;
	const struct net_device *device = question->in ? question->in : bound;
	int32_t iif = question->in ? (int32_t)question->in->ifindex.value : LOOPBACK_IFINDEX;
	/* What the host has not sent itself is looked up as root's. */
	struct maybe uid = packet->is_local ? packet->uid : known(0);
	struct truth matches =
		yes_if((!rule->iif || rule->iif == iif) &&
		       (!rule->oif || rule->oif == question->bound_to) &&
		       (!rule->protocol || rule->protocol == packet->tuple.protocol) &&
		       !((rule->mark ^ packet->mark.value) & rule->mark_mask & packet->mark.known));

	if (rule->mark_mask & ~packet->mark.known)
		matches = both(matches, unsure("the packet's mark is not known"));
	if (rule->is_l3mdev)
		matches = both(matches, device && (same_text(device->driver, "vrf") ||
						   upper_of_kind(device, "vrf"))
						? unsure("VRFs are not modelled")
						: no(NULL));
	if (rule->uids.first || rule->uids.last != UINT32_MAX)
		matches = both(matches,
			       uid.known ? yes_if(uid.value >= rule->uids.first &&
						  uid.value <= rule->uids.last)
					 : unsure("the sender's uid is not known; uid= gives it"));
	if (rule->unread)
		matches = both(matches, unsure(words(walk, "%s is not modelled", rule->unread)));
	matches =
		both(matches, question->lacks_source ? yes_if(!rule->from.length)
						     : in_prefix(&rule->from, &packet->tuple.src));
	matches = both(matches, in_prefix(&rule->to, &packet->tuple.dst));
	matches = both(matches, has_tos(rule->tos, packet->tos));
	matches =
		both(matches, question->lacks_source ? yes_if(!rule->sports.last)
						     : in_ports(rule->sports, packet->tuple.sport));
	matches = both(matches, in_ports(rule->dports, packet->tuple.dport));
	return rule->inverted ? negated(matches) : matches;
}

static bool may_take(struct walk *walk, const struct route_question *question,
		     const struct next_hop *hop, bool must_answer)
{
	if (hop->dead || !hop->device)
		return !hop->dead;

	const struct neighbour *gateway = must_answer && hop->gateway.version
						  ? walk_neighbour(walk, hop->device, &hop->gateway)
						  : NULL;

	return !(hop->link_down &&
		 ip_config_read(walk->snapshot, hop->device, question->packet.version)
			 .ignore_link_down) &&
	       (!question->bound_to ||
		hop->device->ifindex.value == (uint64_t)question->bound_to) &&
	       !(gateway && gateway->state == NUD_FAILED);
}

/* IPv6 lists each path of a multipath route by itself, and IPv4 tries equal default routes. */
static bool is_alternative(const struct route *first, const struct route *other)
{
	return other->type == RTN_UNICAST && first->type == RTN_UNICAST &&
	       other->to.length == first->to.length && other->metric == first->metric &&
	       other->table == first->table && other->tos == first->tos &&
	       (first->to.address.version == 6 || !first->to.length);
}

/* Fills in the answer's route, unless the table has none. */
static void pick_route(struct walk *walk, const struct route_question *question,
		       const struct route_list *routes, bool must_answer,
		       struct route_answer *answer)
{
	struct route *picked = &answer->route;

	vec_each(route, routes) {
		struct truth fits = route->has_source_prefix
					    ? unsure("routes by source are not modelled")
					    : has_tos(route->tos, question->packet.tos);
		struct next_hops hops = { 0 };

		if (answer->result == ROUTE_FOUND && !is_alternative(picked, route))
			return;
		vec_each(hop, &route->hops)
			if (route->type != RTN_UNICAST ||
			    may_take(walk, question, hop, must_answer))
				*vec_push(walk->scope, &hops) = *hop;
		if (surely_not(fits) || (route->type < RTN_BLACKHOLE && !hops.count))
			continue;
		if (answer->result == ROUTE_FOUND && route->preference <= picked->preference) {
			vec_each(hop, &hops)
				if (route->preference == picked->preference)
					*vec_push(walk->scope, &picked->hops) = *hop;
			continue;
		}
		*picked = *route;
		picked->hops = hops;
		answer->why_undecided = fits.why;
		answer->result = is_unsure(fits)		? ROUTE_UNDECIDED
				 : route->type == RTN_THROW	? ROUTE_MISSING
				 : route->type >= RTN_BLACKHOLE ? ROUTE_REFUSES
								: ROUTE_FOUND;
		if (answer->result != ROUTE_FOUND)
			return;
	}
}

static void look_in_table(struct walk *walk, const struct fib *fib, uint32_t id,
			  const struct route_question *question, struct route_answer *answer)
{
	struct route_list routes = { 0 };

	answer->result = ROUTE_MISSING;
	answer->route = (struct route){ 0 };
	vec_each(table, &fib->tables) {
		if (table->id == id && !fib_routes_to(walk->snapshot, fib, *table,
						      &question->packet.tuple.dst, &routes)) {
			answer->result = ROUTE_UNDECIDED;
			answer->why_undecided =
				"the routing table is damaged or not all in the dump";
			return;
		}
	}

	/* An IPv6 host, but no router, first passes over the gateways that do not answer. */
	const struct net_device *loopback =
		fib->version == 6 && routes.count > 1
			? device_with_index(walk->snapshot, question->net, LOOPBACK_IFINDEX)
			: NULL;

	if (loopback && !ip_config_read(walk->snapshot, loopback, 6).forwarding)
		pick_route(walk, question, &routes, true, answer);
	if (!answer->route.type)
		pick_route(walk, question, &routes, false, answer);
	scope_free(walk->scope, routes.items);
}

static bool is_default_rule(const struct policy_rule *rule)
{
	return rule->action == FR_ACT_TO_TBL &&
	       rule->table == (rule->priority == 32766	 ? RT_TABLE_MAIN
			       : rule->priority == 32767 ? RT_TABLE_DEFAULT
							 : RT_TABLE_LOCAL) &&
	       (!rule->priority || rule->priority == 32766 || rule->priority == 32767);
}

static bool has_rule_at(const struct fib *fib, uint32_t priority)
{
	vec_each(rule, &fib->rules)
		if (rule->priority == priority)
			return true;
	return false;
}

struct route_answer route_lookup(struct walk *walk, struct route_question question)
{
	const struct fib *fib = fib_of(walk->snapshot, question.net, question.packet.version);
	struct route_answer answer = { .result = ROUTE_MISSING };
	uint32_t skips_to = 0;

	if (!fib->table.known || fib->table.damaged)
		return (struct route_answer){ ROUTE_UNDECIDED,
					      .why_undecided =
						      fib->table.known
							      ? "the rules or tables are damaged"
							      : fib->table.problem };
	vec_each(rule, &fib->rules)
		answer.has_own_rules |= !is_default_rule(rule);
	vec_each(rule, &fib->rules) {
		struct truth matches = rule->priority < skips_to || rule->action == FR_ACT_NOP
					       ? no(NULL)
					       : rule_matches(walk, rule, &question);

		if (surely_not(matches))
			continue;
		answer.rule = rule;
		answer.result = rule->action == FR_ACT_GOTO ? ROUTE_MISSING : RULE_REFUSES;
		if (rule->action == FR_ACT_TO_TBL && !rule->is_l3mdev)
			look_in_table(walk, fib, rule->table, &question, &answer);
		if (answer.result == ROUTE_FOUND &&
		    answer.route.to.length <= rule->suppress_prefix_length)
			answer.result = ROUTE_MISSING;
		/* Whether it matches does not matter if its table has nothing. */
		if (answer.result == ROUTE_MISSING && rule->action != FR_ACT_GOTO)
			continue;
		if (is_unsure(matches)) {
			answer.result = RULE_UNDECIDED;
			answer.why_undecided = matches.why;
		}
		if (answer.result != ROUTE_MISSING)
			return answer;
		skips_to = has_rule_at(fib, rule->goto_priority) ? rule->goto_priority : 0;
	}
	answer.rule = NULL;
	return answer;
}

struct maybe address_type(struct walk *walk, const struct ip_address *address)
{
	const struct fib *fib = fib_of(walk->snapshot, walk->net, walk->packet.version);
	struct route_question question = {
		walk->net, .packet = { .tuple.dst = *address, .version = walk->packet.version }
	};
	struct route_answer answer = { 0 };

	/* A peer that is not known is at least not this host. */
	if (!address->version)
		return known(RTN_UNICAST);
	look_in_table(walk, fib, RT_TABLE_LOCAL, &question, &answer);
	if (answer.result == ROUTE_FOUND && answer.route.table == RT_TABLE_LOCAL)
		return known(answer.route.type);
	/* For IPv6 the kernel goes on to a whole lookup, whose failure gives other types. */
	if (fib->version == 6 && answer.result == ROUTE_MISSING)
		return route_lookup(walk, question).result == ROUTE_FOUND ? known(RTN_UNICAST)
									  : UNKNOWN;
	return answer.result == ROUTE_UNDECIDED || fib->table.damaged ? UNKNOWN
								      : known(RTN_UNICAST);
}

struct route_answer reverse_lookup(struct walk *walk, const struct net_device *from,
				   struct known_bits mark)
{
	struct route_question question = { walk->net, walk->packet, .in = from };

	question.packet.tuple = tuple_reversed(walk->packet.tuple);
	question.packet.mark = mark;
	return route_lookup(walk, question);
}

bool route_uses(const struct route *route, const struct net_device *device)
{
	vec_each(hop, &route->hops)
		if (hop->device == device)
			return true;
	return false;
}

static unsigned common_bits(const struct ip_address *a, const struct ip_address *b)
{
	struct ip_prefix prefix = { *a, 0 };

	while (prefix.length <= 128 && prefix_has(&prefix, b))
		prefix.length++;
	return prefix.length;
}

/* For IPv4 the first in the next hop's subnet, or else the first; for IPv6, by RFC 6724's order. */
static unsigned rank_source(const struct net_device *holder, const struct link_address *own,
			    const struct net_device *device, const struct ip_address *towards)
{
	struct ip_prefix subnet = { own->ip, own->prefix };

	if (!address_is_usable(own) ||
	    address_is_loopback(&own->ip) != address_is_loopback(towards) ||
	    address_is_link_local(&own->ip) != address_is_link_local(towards))
		return 0;
	if (own->ip.version == 4)
		return holder != device ? 1 : prefix_has(&subnet, towards) ? 3 : 2;
	return 1 + (unsigned)min_u64(common_bits(&own->ip, towards), own->prefix) +
	       (holder == device ? 256 : 0) + (own->flags & IFA_F_DEPRECATED ? 0 : 512);
}

struct ip_address choose_source(const struct walk *walk, const struct net_device *device,
				const struct ip_address *towards, uint8_t version)
{
	struct ip_address best = { 0 };
	unsigned best_rank = 0;

	vec_each(holder, &walk->snapshot->devices->all) {
		if (holder->net != device->net)
			continue;
		vec_each(own, &holder->link.addresses) {
			unsigned rank = own->ip.version == version
						? rank_source(holder, own, device, towards)
						: 0;

			best = rank > best_rank ? own->ip : best;
			best_rank = (unsigned)max_u64(rank, best_rank);
		}
	}
	return best;
}
