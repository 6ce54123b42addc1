// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/quiet_blocks.h"

#include "diagnose/stops.h"
#include "diagnose/way_out.h"

/* The flows of a router, of which the dump has only the neighbours and the counters. */
static struct answer on_forwarded(struct context *context, const struct block *block,
				  const struct blocks *blocks)
{
	const struct path *path = block->quiet_path;
	struct address_text neighbour = format_address(&path->query.tuple.src);

	if (blocks->may_forward)
		return ok("the packets of other neighbours are forwarded");
	if (is_tracked(path))
		return not_checked(
			"conntrack has no forwarded flow, so it is not known whether the "
			"firewall or a route stops any");
	if (same_text(path->stop->name, "forwarding") &&
	    !count_of_address_errors(context, path->query.net, path->query.version))
		return ok("no packet has come that it would have had to forward");
	/* A router may be meant to join only its own networks. */
	if (text_in_list(path->stop->name, "route rule netfilter") && !path->stop->is_link_layer)
		return suspect(context,
			       "%s stops what %s would send to other networks: %s; whether that is "
			       "meant is not known",
			       place_of(path->stop), neighbour.text, path->stop->evidence);

	struct finding *finding = report_stop(context, path, "forwarded traffic");

	finding->stops = STOPS_SERVICE;
	finding->service = "all traffic that this host forwards";
	cite(context, finding, FROM_STATE,
	     "packets have gone to %s of late, and no socket of this host has sent them",
	     neighbour.text);
	suggest(context, finding, "netdev_times counters");
	return fault(finding, CONFIDENCE_MEDIUM, "the dump has no flow of those that it forwarded");
}

/* No connection waits, so the flow has to have got through before, or all others must stop too. */
static struct answer on_quiet(struct context *context, const struct block *block)
{
	const struct quiet_flow *flow = block->quiet;
	const struct path *path = block->quiet_path;
	const struct flow_query *query = &path->query;
	bool is_silent = !netns_was_answered(
		context->connections, query->net,
		flow->kind == QUIET_TCP
			? elapsed(context->host->thresholds.stall, flow->answered_ago)
			: shortest_wait(context->host));
	bool stops_all = flow->kind == QUIET_GATEWAY ||
			 (is_silent && stops_every_flow(context->flows, path));
	const char *victim =
		flow->kind == QUIET_GATEWAY
			? "all traffic to the default gateway"
			: compose(context, "%s to %s", format_protocol(query->tuple.protocol).text,
				  format_endpoint(&query->tuple.dst, query->tuple.dport).text);

	/* Addresses and routes go with the pods and VPNs that they were for. */
	if ((same_text(path->stop->name, "address") && has_other_address(context, query)) ||
	    (same_text(path->stop->name, "route") && !is_silent) ||
	    (!flow->got_through && flow->kind != QUIET_GATEWAY &&
	     (!stops_all || is_tracked(path)))) {
		note_once(context, "%s stops %s: %s", place_of(path->stop), victim,
			  path->stop->evidence);
		list_unchecked(context, context->at, "flows that may be meant to stop",
			       compose(context,
				       "the hop %s stops flows, of which it is not known whether "
				       "they should get through",
				       path->stop->name));
		return ok("nothing shows that the flow is still wanted");
	}

	struct finding *finding = report_stop(context, path, victim);

	if (stops_all) {
		finding->stops = STOPS_NETNS;
		finding->at.net = query->net;
	}
	if (query->socket)
		*vec_push(context->scope, &finding->sockets) = query->socket;
	if (query->socket && query->socket->holders.count)
		finding->task = query->socket->holders.items->process->threads.items;
	if (flow->kind == QUIET_TCP && query->socket->is_blocked_here)
		cite(context, finding, FROM_STATE, "%u bytes to that peer cannot be sent",
		     query->socket->tcp->notsent);
	else if (flow->kind == QUIET_TCP)
		cite(context, finding, FROM_STATE, "that peer was last heard from %s ago",
		     format_duration(flow->answered_ago).text);
	if (flow->kind == QUIET_GATEWAY)
		suggest(context, finding, "netdev_times state");
	else
		suggest_why(context, finding, query);
	return fault(finding, flow->kind == QUIET_GATEWAY ? CONFIDENCE_HIGH : CONFIDENCE_MEDIUM,
		     flow->got_through
			     ? "the configuration stops a flow that has got through before"
			     : "the configuration stops every flow that goes this way");
}

struct answer on_quiet_block(struct context *context, const struct block *block,
			     const struct blocks *blocks)
{
	return block->quiet->kind == QUIET_FORWARDED ? on_forwarded(context, block, blocks)
						     : on_quiet(context, block);
}
