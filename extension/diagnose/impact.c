// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/impact.h"

THRESHOLD(sent_before_loss, 60, SECONDS,
	  "a link that was given a packet this shortly before it lost its carrier was in use");
THRESHOLD(connections_to_stuck_peer, 2, COUNT,
	  "a peer is needed if this many connections that this host opened wait for it; fewer are "
	  "a note, as any host has a few dead peers");

/* What rests on a device, at or above it. */
struct use {
	struct device_list stack;
	bool has_address, has_master, has_default_route, has_main_route;
	/* It is one port of a bond that has another. */
	bool is_redundant;
	/* Its namespace has another way out that works, and another default route that does. */
	bool has_other_way, has_other_route;
};

static bool has_global_address(const struct net_device *device)
{
	vec_each(address, &device->link.addresses)
		if (address->ip.version == 4 || address->ip.bytes[0] != 0xfe)
			return true;
	return !device->link.addresses_known;
}

static struct use find_use(const struct context *context, const struct net_device *device)
{
	struct use use = { .stack = device_and_uppers(context->scope, device),
			   .has_master = device->has_vfs || device->has_rx_handler };

	vec_each(upper, &device->uppers) {
		use.is_redundant |= (*upper)->link.bond && (*upper)->lowers.count > 1;
		use.has_master = true;
	}
	vec_each(each, &use.stack)
		use.has_address |= has_global_address(*each);
	vec_each(route, &context->state->routes.defaults) {
		bool is_ours = device_list_has(&use.stack, route->hop.device);

		use.has_default_route |= is_ours;
		use.has_main_route |=
			is_ours && route == topology_default_route(context->topology, route->net,
								   route->version);
		use.has_other_route |= !is_ours && route->net == device->net && route->hop.device &&
				       device_should_work(route->hop.device) &&
				       !topology_is_tunnel(route->hop.device);
	}
	vec_each(other, &context->host->devices)
		use.has_other_way |= other->is_on_wire && other->state->net == device->net &&
				     device_should_work(other->state) &&
				     has_global_address(other->state) &&
				     !device_list_has(&use.stack, other->state);
	use.has_other_way |= use.has_other_route;
	return use;
}

static struct impact impact_of(enum reach reach, const char *who)
{
	return (struct impact){ reach, who, UNKNOWN, UNKNOWN };
}

static struct impact on_netns(const struct context *context, uint64_t net)
{
	if (!net || net == context->state->devices->host_net)
		return impact_of(REACH_HOST, "the traffic of the whole host");
	return impact_of(REACH_NETNS,
			 compose(context, "only one pod or container, netns %s",
				 format_number(netns_inode(context->state->devices, net)).text));
}

static struct impact on_device(const struct context *context, const struct finding *finding,
			       const struct use *use, const struct tally *tally)
{
	const struct net_device *device = finding->at.device;
	const char *name = format_device(context->scope, device);
	bool is_part = use->is_redundant || tally->answered ||
		       (finding->at.queue != NO_INDEX && device->queues.count > 1);

	if (device->peer && topology_is_internal(context->topology, device))
		return impact_of(REACH_NETNS,
				 compose(context, "only the pod or container behind %s", name));
	if ((device->hardware.traits & SOFTWARE_RINGS) &&
	    !topology_is_host_route(context->topology, device))
		return impact_of(REACH_GUEST,
				 compose(context, "only the guest or tunnel behind %s", name));
	if (!is_part && !context->state->target->has_no_state &&
	    device->net == context->state->devices->host_net &&
	    (use->has_main_route || !use->has_other_way))
		return impact_of(REACH_HOST,
				 compose(context,
					 "the traffic of the whole host, which goes through %s",
					 name));
	return impact_of(REACH_DEVICE, compose(context, "%sthe traffic through %s",
					       is_part ? "part of " : "", name));
}

static struct truth has_carried_traffic(const struct host_device *device)
{
	const struct maybe *counters = device->state->link.counters;

	if (device->state->link.bond)
		return unsure(NULL);
	if (!device->carrier.had_carrier && device->state->link.carrier_ups.known)
		return no(NULL);
	vec_each(channel, &device->channels)
		if (channel->queue->bql_completed.value)
			return yes(NULL);
	if (!counters[LINK_TX_PACKETS].known || !counters[LINK_RX_PACKETS].known)
		return unsure(NULL);
	return yes_if(counters[LINK_TX_PACKETS].value || counters[LINK_RX_PACKETS].value);
}

static struct truth sent_until_loss(const struct host *host, const struct host_device *device)
{
	struct age idle_for = device_idle_for(device);

	if (!is_dated(idle_for))
		return device->state->lltx ? unsure(NULL) : no(NULL);
	return yes_if(idle_for.min <
		      device->carrier.down_for.min + threshold(host, sent_before_loss));
}

/* Unsure if it was in use once, or may have been. */
static struct truth link_is_needed(const struct context *context, const struct host_device *device,
				   const struct use *use, const struct tally *tally)
{
	const struct host *host = context->host;
	struct age unused_for = is_dated(device->carrier.down_for) ? device->carrier.down_for
								   : device_idle_for(device);
	bool is_old = surely(older_than(unused_for, host->thresholds.recent));
	struct truth was_sending = sent_until_loss(host, device);

	if (tally->waiting || use->has_main_route || stalls_of(context, device)->ongoing)
		return yes(NULL);
	if (surely_not(has_carried_traffic(device)) && (use->has_other_way || !use->has_address))
		return no(use->has_default_route ? "it has never carried traffic, but the default "
						   "route has no backup"
						 : "it has never carried traffic");
	if (use->has_address || use->has_master) {
		if (use->has_default_route && use->has_other_route && surely_not(was_sending) &&
		    !tally->idle)
			return no("it was idle, but the default route has no backup");
		return is_old && use->has_other_way
			       ? unsure("nothing waits for it now, so it may have been retired")
			       : yes(NULL);
	}
	/* A DHCP client removes the address and the routes as soon as the link is lost. */
	if (!use->has_other_way && possibly(was_sending))
		return yes(NULL);
	return possibly(was_sending) && !is_old
		       ? unsure("it has no address now, but was sending until then")
		       : no("it has no address, and no device above it");
}

static void add_lost_addresses(const struct context *context, uint64_t net, struct tally *tally)
{
	const struct connection_group *group = connections_of_netns(context->connections, net);

	if (group)
		vec_each(connection, &group->all)
			tally->waiting += (*connection)->lost_address && (*connection)->distress &&
					  !(*connection)->uplink;
}

static struct impact on_link(const struct context *context, const struct finding *finding,
			     struct tally *tally, uint64_t span)
{
	const struct host_device *device = host_device(context->host, finding->at.device);
	struct use use = find_use(context, device->state);
	struct truth is_needed = yes(NULL);

	if (finding->way)
		tally_add(tally, finding->way, span);
	else if (finding->episode.ending == ONGOING)
		vec_each(each, &use.stack)
			tally_add(tally, connections_over(context->connections, *each), span);
	if (finding->stops == STOPS_LINK && possibly(has_carried_traffic(device)) &&
	    !use.has_address)
		add_lost_addresses(context, device->state->net, tally);
	if (finding->stops == STOPS_LINK)
		is_needed = link_is_needed(context, device, &use, tally);
	scope_free(context->scope, use.stack.items);
	use.stack = (struct device_list){ 0 };
	if (surely(is_needed))
		return on_device(context, finding, &use, tally);
	return impact_of(surely_not(is_needed) ? REACH_NOBODY : REACH_UNKNOWN, is_needed.why);
}

static struct impact on_peers(const struct context *context, const struct finding *finding)
{
	const struct connection *first = finding->waiting.count ? finding->waiting.items[0] : NULL;
	size_t needed = 0, to_others = 0;

	if (finding->peer.version && !first)
		return impact_of(REACH_PEER, compose(context, "only the traffic with %s",
						     format_address(&finding->peer).text));
	vec_each(entry, &finding->waiting) {
		const struct connection *connection = *entry;

		/* One that worked and is now blocked here is no dead peer. */
		needed += (connection->distress == BLOCKED || finding->hop) &&
					  connection->socket->state != SOCKET_SYN_SENT
				  ? threshold(context->host, connections_to_stuck_peer)
				  : connection->is_outgoing;
		to_others += !same_address(&connection->peer, &first->peer);
	}
	if (!first ||
	    (needed < threshold(context->host, connections_to_stuck_peer) && !finding->is_picked))
		return impact_of(REACH_NOBODY, "any host has a few dead peers");
	if (to_others)
		return impact_of(REACH_PEER, compose(context,
						     "only the connections to %s and some "
						     "other peers",
						     format_address(&first->peer).text));
	return impact_of(REACH_PEER, compose(context, "only the connections to %s",
					     format_address(&first->peer).text));
}

static bool picks_socket(const struct selection *selection, const struct inet_socket *socket)
{
	if (selection->wants_socket)
		return selection->wants_socket(selection->context, socket);
	return selection->netns.known && selection->netns.value == socket->netns.value;
}

/* The host's own namespace, and a NIC that many share, pick nobody. */
static bool is_picked(const struct context *context, const struct finding *finding)
{
	const struct selection *selection = &context->selection;
	const struct devices *devices = context->state->devices;
	const struct net_device *device = finding->at.device;
	bool names_pod =
		selection->netns.known && selection->netns.value != devices->host_netns.value;

	if (selection->pid.known && finding->task &&
	    finding->task->pid == (int64_t)selection->pid.value)
		return true;
	if (selection->wants_socket || names_pod) {
		vec_each(socket, &finding->sockets)
			if (picks_socket(selection, *socket))
				return true;
		vec_each(connection, &finding->waiting)
			if (picks_socket(selection, (*connection)->socket))
				return true;
	}
	if (selection->wants_socket)
		return false;
	if (names_pod && netns_inode(devices, finding->at.net).value == selection->netns.value)
		return true;
	return (names_pod || selection->names_devices) && device && !device->unregistered &&
	       (device->peer || (device->hardware.traits & SOFTWARE_RINGS)) &&
	       (selection->wants(selection->context, device) ||
		(device->peer && selection->wants(selection->context, device->peer)));
}

void impact_find(const struct context *context, struct finding *finding)
{
	const struct host *host = context->host;
	struct tally tally = EMPTY_TALLY;
	/* An answer from the last stall time may have been on its way when the fault began. */
	uint64_t span = elapsed(host->thresholds.stall, age_of(host, finding->episode.began).min);

	finding->is_picked = is_picked(context, finding);
	vec_each(connection, &finding->waiting)
		span = min_u64(span, elapsed(host->thresholds.stall, (*connection)->waiting_for));
	switch (finding->stops) {
	case STOPS_DEVICE:
	case STOPS_LINK:
		finding->impact = on_link(context, finding, &tally, span);
		break;
	case STOPS_NETNS:
		finding->impact = on_netns(context, finding->at.net);
		tally_add(&tally,
			  connections_of_netns(context->connections,
					       finding->at.net ? finding->at.net
							       : host->state->devices->host_net),
			  span);
		break;
	case STOPS_SERVICE:
		finding->impact = impact_of(REACH_SERVICE, finding->service);
		return;
	case STOPS_PROGRAM:
		finding->impact = impact_of(REACH_PROGRAM,
					    compose(context, "only one program, %s",
						    format_task(context->scope, finding->task)));
		return;
	case STOPS_PEERS:
		finding->impact = on_peers(context, finding);
		tally_add(&tally, finding->way, span);
		tally.waiting = finding->waiting.count;
	}
	if (host->state->inet.table.known && finding->episode.ending == ONGOING) {
		finding->impact.waiting = known(tally.waiting);
		finding->impact.answered = known(tally.answered);
	}
}
