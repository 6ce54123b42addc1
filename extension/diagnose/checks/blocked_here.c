// SPDX-License-Identifier: GPL-2.0-or-later
/* TCP's sends fail on this host, before any packet leaves it. */
#include "diagnose/check.h"

static const struct {
	const char *id, *topic, *text;
} hooks[] = {
	[HOOK_NETFILTER] = { "firewall", "the firewall",
			     "the firewall's rules (nftables, iptables) are not read" },
	[HOOK_TC] = { "tc", "tc", "tc filters and their actions are not read" },
	[HOOK_XDP] = { "xdp", "XDP", "XDP programs are not read" },
	[HOOK_FIB_RULES] = { "policy-route", "policy routes",
			     "policy routes (ip rule) are not read" },
	[HOOK_XFRM] = { "xfrm", "IPsec", "IPsec policies (xfrm) are not read" },
	[HOOK_OVS] = { "openvswitch", "Open vSwitch", "Open vSwitch's flows are not read" },
};

static void name_the_cause(struct context *context, struct finding *finding,
			   const struct connection *connection, bool has_route)
{
	const struct inet_socket *socket = connection->socket;
	unsigned named = 0;

	if (connection->lost_address) {
		cite(context, finding, FROM_STATE, "no device has its source address any more");
		finding->next_step = "find what removed the address: a DHCP lease that ran out, or "
				     "a change of the configuration";
	} else if (!has_route) {
		cite(context, finding, FROM_STATE,
		     "its namespace has no default route, and the peer is on none of its subnets");
		finding->next_step = "find what removed the route";
	} else if (socket->tcp->in_host_queues) {
		cite(context, finding, FROM_STATE,
		     "%u bytes of its packets are still held on this host",
		     socket->tcp->in_host_queues);
		finding->next_step =
			"find which qdisc, driver or NFQUEUE of this host holds its packets";
		suggest(context, finding, "netdev_times stuck");
		return;
	} else {
		leave_open(context, finding, "route", "a blackhole or unreachable route");
		finding->next_step = "compare this host's firewall, routes and tc filters with the "
				     "last ones that worked";
	}
	vec_each(hook, &context->state->hooks.all) {
		if (hook->net != socket->net || hook->kind == HOOK_XDP ||
		    (named & 1U << hook->kind) || connection->lost_address)
			continue;
		named |= 1U << hook->kind;
		leave_open(context, finding, hooks[hook->kind].id, hooks[hook->kind].text);
	}
}

static struct answer on_netns(struct context *context, const struct connection_group *group)
{
	const struct connection *oldest = NULL;
	VEC(const struct connection *) blocked = { 0 };
	size_t to_other_peers = 0, established = 0;
	uint64_t shortest = UNBOUNDED;
	struct tally tally = EMPTY_TALLY;

	vec_each(entry, &group->all) {
		const struct connection *connection = *entry;

		if (connection->distress != BLOCKED)
			continue;
		*vec_push(context->scope, &blocked) = connection;
		to_other_peers += !same_address(&connection->peer, &blocked.items[0]->peer);
		established += connection->socket->state != SOCKET_SYN_SENT;
		shortest = min_u64(shortest, connection->waiting_for);
		if (!oldest || connection->waiting_for > oldest->waiting_for)
			oldest = connection;
	}
	if (!oldest)
		return ok("the packets of its waiting connections leave this host");
	context->at.device = oldest->device;

	const struct inet_socket *socket = oldest->socket;
	struct finding *finding =
		report(context, "sends of %zu TCP connection%s failing on this host", blocked.count,
		       plural(blocked.count));
	bool is_local = oldest->far_end && oldest->far_end->net == socket->net;
	bool has_route =
		is_local || !context->state->routes.table.known ||
		topology_next_hop(context->topology, socket->net, NULL, &oldest->peer).device;

	tally_add(&tally, group, shortest);
	/* A firewall that refuses one new connection on an idle host is doing its job. */
	if ((tally.answered && has_route) || (!established && blocked.count == 1) || is_local)
		finding->stops = STOPS_PEERS;
	else
		finding->stops = STOPS_NETNS;
	if (tally.answered && established && to_other_peers) {
		finding->stops = STOPS_SERVICE;
		finding->service = compose(
			context, "%zu connections to several peers, while %zu others get through",
			blocked.count, tally.answered);
	}
	finding->key = compose(context, "%" PRIx64, socket->net);
	finding->way = group;
	finding->far_end = oldest->far_end;
	finding->task =
		socket->holders.count ? socket->holders.items->process->threads.items : NULL;
	finding->episode = episode_of_age(context->host, exact_age(oldest->waiting_for));
	*vec_push(context->scope, &finding->waiting) = oldest;
	vec_each(connection, &blocked)
		if (*connection != oldest)
			*vec_push(context->scope, &finding->waiting) = *connection;
	cite(context, finding, FROM_STATE, "%s: %s", format_connection(context->scope, oldest),
	     socket->is_blocked_here
		     ? compose(context,
			       "%u bytes are unsent after %u attempts, though the peer's window is "
			       "open (%u)",
			       socket->tcp->notsent, socket->tcp->probes, socket->tcp->snd_wnd)
		     : compose(context,
			       "%u timeouts in a row, and the last retransmission did not leave",
			       socket->tcp->retransmits));
	name_the_cause(context, finding, oldest, has_route);
	suggest(context, finding, "netdev_times sockets port=%u",
		oldest->is_outgoing ? socket->dport : socket->sport);
	suggest(context, finding, "netdev_times counters");
	return fault(finding, CONFIDENCE_HIGH, "TCP itself saw its sends fail");
}

static void run(struct context *context)
{
	const struct snapshot *state = context->state;

	JUDGE(context, AT_MACHINE,
	      ok_if_read(&state->inet.table, "the sockets could not be listed"));
	record(context,
	       ok_if_read(&state->hooks.table, "it is not known whether this host has a firewall"));
	vec_each(group, &context->connections->groups)
		if ((*group)->kind == BY_NETNS && (*group)->waiting)
			JUDGE(context,
			      at_object(NULL, (*group)->all.items[0]->socket->net,
					"blocked connections"),
			      on_netns(context, *group));
	/* What these drop leaves no mark on a UDP socket, a listener or forwarded traffic. */
	vec_each(hook, &state->hooks.all) {
		JUDGE(context, at_object(hook->device, hook->net, hooks[hook->kind].topic),
		      not_checked(hooks[hook->kind].text));
		vec_each(entry, &context->diagnosis->unchecked)
			if (entry->why == hooks[hook->kind].text)
				entry->topic = hooks[hook->kind].topic;
	}
}

static const struct check blocked_here = { "blocked-here", LAYER_IP, .run = run };
CHECK(blocked_here);
