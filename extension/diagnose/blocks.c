// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/blocks.h"

#include "netdev/socket_options.h"
#include "path/follow.h"

#define MAX_SERVICES_FOLLOWED 128
#define MAX_LISTENERS_FOLLOWED 16

/* The others belong to other classes: a link, a neighbour, a socket that is not read. */
#define HOPS_OF_THIS_CLASS                                                                         \
	"address rule route forwarding netfilter xfrm rp_filter tc qdisc xdp bridge tunnel "       \
	"conntrack openvswitch"

#define LINK_FILTERS "tc qdisc xdp bridge openvswitch"

struct finder {
	struct flows *flows;
	struct scope *scope;
	struct blocks blocks;
};

/* The words of a route or an address name the flow, and those of a rule only the rule. */
static bool stop_alike(const struct path *a, const struct path *b)
{
	return a->stop && b->stop && same_text(a->stop->name, b->stop->name) &&
	       a->stop->net == b->stop->net &&
	       (same_text(a->stop->name, "forwarding") || a->stop->device == b->stop->device) &&
	       (!text_in_list(a->stop->name, "netfilter rule xfrm conntrack") ||
		same_text(a->stop->evidence, b->stop->evidence));
}

static void list_unknown(struct finder *finder, const struct hop *hop)
{
	vec_each(listed, &finder->blocks.unknown)
		if (same_text((*listed)->name, hop->name))
			return;
	if (!same_text(hop->name, "neighbour"))
		*vec_push(finder->scope, &finder->blocks.unknown) = hop;
}

/* By which device a packet comes is only inferred, so rp_filter must also have counted drops. */
static bool is_blocked(struct finder *finder, const struct path *path)
{
	vec_each(hop, &path->hops)
		if (hop->state == HOP_UNKNOWN && !path->stop &&
		    (path->query.tuple.dst.version || hop->is_link_layer))
			list_unknown(finder, hop);
	return path->stop && text_in_list(path->stop->name, HOPS_OF_THIS_CLASS) &&
	       !(same_text(path->stop->name, "rp_filter") &&
		 known_zero(snmp_counter(finder->flows->paths.snapshot, path->stop->net,
					 "TcpExtIPReversePathFilter")));
}

static struct block *block_of(struct finder *finder, const struct path *path)
{
	vec_each(block, &finder->blocks.all)
		if (stop_alike((*block)->path, path))
			return *block;

	struct block *block = *vec_push(finder->scope, &finder->blocks.all) =
		scope_new(finder->scope, struct block);

	*block = (struct block){ path, .last_answer = UNBOUNDED, .stops_only_new = true };
	return block;
}

static bool stops_variant(struct flows *flows, const struct path *path, bool any_port)
{
	/* From the ranges for documentation, so no rule is likely to be about them alone. */
	static const struct ip_address others[] = {
		{ 4, { 203, 0, 113, 199 } },
		{ 6, { 0x20, 0x01, 0x0d, 0xb8, 0xff, 0xff, [15] = 0x99 } }
	};

	for (int is_unknown = 0; is_unknown < 2; is_unknown++) {
		struct flow_query query = path->query;
		bool changes_source =
			query.start == THROUGH_HERE && !same_text(path->stop->name, "route");

		*(changes_source ? &query.tuple.src : &query.tuple.dst) =
			is_unknown ? (struct ip_address){ 0 } : others[query.version == 6];
		if (any_port)
			query.tuple.sport = query.tuple.dport = 0;
		query.is_new = true;
		if (stop_alike(path, path_follow(&flows->paths, query)))
			return true;
	}
	return false;
}

bool stops_other_peers(struct flows *flows, const struct path *path)
{
	return path->stop->is_link_layer ? !same_text(path->stop->name, "conntrack")
					 : stops_variant(flows, path, false);
}

bool stops_all_ports(struct flows *flows, const struct path *path)
{
	return !text_in_list(path->stop->name, "netfilter rule xfrm conntrack") ||
	       stops_variant(flows, path, true);
}

bool stops_every_flow(struct flows *flows, const struct path *path)
{
	struct flow_query query = path->query;

	/* A dummy device with the default route is how some hosts are kept off other networks. */
	if (path->stop->is_link_layer)
		return text_in_list(path->stop->name, LINK_FILTERS);
	query.tuple.dst = (struct ip_address){ 0 };
	query.tuple.sport = query.tuple.dport = 0;
	query.is_new = true;
	return stop_alike(path, path_follow(&flows->paths, query));
}

static void follow_waiting(struct finder *finder)
{
	vec_each(connection, &finder->flows->connections->all) {
		const struct path *path =
			connection->distress ? path_of_connection(finder->flows, connection) : NULL;

		finder->blocks.left_flows_out |= connection->distress && !path;
		if (!path || !is_blocked(finder, path))
			continue;

		struct block *block = block_of(finder, path);

		*vec_push(finder->scope, &block->waiting) = connection;
		block->stops_only_new = false;
	}
}

static void follow_service(struct finder *finder, const struct service *service)
{
	struct flows *flows = finder->flows;
	const struct client *client = NULL;
	const struct path *stopped = NULL;
	size_t alike = 0;

	for (size_t i = 0; i < service->client_count; i++) {
		const struct path *path = path_follow(&flows->paths, service->clients[i].query);

		if (!stopped && is_blocked(finder, path)) {
			stopped = path;
			client = &service->clients[i];
		}
		alike += stopped && stop_alike(stopped, path);
	}
	if (!stopped) {
		finder->blocks.has_open_listener |=
			service->kind == SERVED_HERE &&
			service->net == flows->host->state->devices->host_net;
		return;
	}

	bool is_stale = same_text(stopped->stop->name, "conntrack");
	bool is_general =
		alike == service->client_count && (alike > 1 || stops_other_peers(flows, stopped));

	/* conntrack keeps an entry for days after a pod and its route have gone. */
	if (!client->connection && !is_stale && client->answered_ago > shortest_wait(flows->host) &&
	    (!is_general ||
	     (same_text(stopped->stop->name, "route") && !stops_other_peers(flows, stopped)))) {
		block_of(finder, stopped)->shuts_out_a_client = true;
		return;
	}

	struct block *block = block_of(finder, stopped);
	const struct path *open = client->connection && client->is_open
					  ? path_of_connection(flows, client->connection)
					  : NULL;
	bool open_one_passes = open && !stop_alike(stopped, open);

	block->stops_only_new &= client->query.is_new && (!open || open_one_passes) &&
				 same_text(stopped->stop->name, "netfilter");
	block->last_answer = min_u64(block->last_answer, client->answered_ago);
	if (is_general && !is_stale && service->kind != SENT_FROM_HERE)
		*vec_push(finder->scope, &block->services) = service;
	else if (client->is_open && !open_one_passes)
		block->client = client;
	else
		block->shuts_out_a_client = true;
}

static void note_unknown_peer(struct finder *finder, const struct path *path)
{
	finder->blocks.has_unknown_peers = true;
	vec_each(hop, &path->hops)
		if (hop->state == HOP_UNKNOWN && !path->stop && !finder->blocks.depends_on_peer &&
		    !text_in_list(hop->name, "neighbour tc xdp openvswitch qdisc"))
			finder->blocks.depends_on_peer = hop;
}

/* A request_sock has the address of a client that has never got through. */
static bool follow_requests(struct finder *finder, const struct inet_socket *listener)
{
	const struct path *stopped = NULL;
	size_t count = 0;

	vec_each(request, &finder->flows->host->state->inet.all) {
		if (request->kind != SOCKET_REQUEST || request->net != listener->net ||
		    request->sport != listener->sport || count++ >= MAX_CLIENTS_FOLLOWED)
			continue;

		struct tuple tuple = tuple_of(request);
		const struct path *path =
			path_follow(&finder->flows->paths,
				    (struct flow_query){ TO_HERE, listener->net, tuple.dst.version,
							 tuple, listener, .is_new = true });

		stopped = stopped ? stopped : path;
		/* Its SYN has got in, so a stop on that way came later, as a ban of a flood does.
		 */
		if (!is_blocked(finder, path) || !stop_alike(stopped, path) ||
		    !same_text(path->stop->way, "back"))
			return false;
	}
	if (!stopped)
		return false;

	struct block *block = block_of(finder, stopped);

	*vec_push(finder->scope, &block->listeners) = listener;
	block->half_open += count;
	return true;
}

static void follow_listeners(struct finder *finder)
{
	struct snapshot *snapshot = finder->flows->paths.snapshot;
	size_t followed = 0;

	vec_each(socket, &snapshot->inet.all) {
		struct ip_address local = address_unmapped(socket->src);

		if (socket->dport || socket->net != snapshot->devices->host_net ||
		    address_is_loopback(&local) || address_is_multicast(&local) ||
		    service_of(finder->flows, socket) || followed == MAX_LISTENERS_FOLLOWED)
			continue;

		struct socket_options options = socket_options_read(snapshot, socket);

		/* Most UDP sockets are a client's. */
		if (!socket->is_tcp && !options.has_received)
			continue;
		followed++;
		if (socket->is_tcp && follow_requests(finder, socket))
			continue;

		const struct path *path = path_follow(
			&finder->flows->paths,
			query_of_listener(socket, address_is_any(&local) && !options.is_ipv6_only
							  ? 4
							  : local.version));

		note_unknown_peer(finder, path);
		if (is_blocked(finder, path) && !text_in_list(path->stop->name, "address route")) {
			struct block *block = block_of(finder, path);

			*vec_push(finder->scope, &block->listeners) = socket;
		} else {
			finder->blocks.has_open_listener = true;
		}
	}
}

static void follow_quiet(struct finder *finder, const struct quiet_flow *flow)
{
	const struct path *path = path_follow(&finder->flows->paths, flow->query);

	if (flow->kind == QUIET_FORWARDED) {
		note_unknown_peer(finder, path);
		finder->blocks.may_forward |= !path->stop;
	}
	/* A firewall may well keep the host itself from opening connections. */
	if (!is_blocked(finder, path) ||
	    (flow->kind == QUIET_GATEWAY && !text_in_list(path->stop->name, LINK_FILTERS)))
		return;

	struct block *block = block_of(finder, path);

	if (!block->quiet || flow->kind == QUIET_GATEWAY ||
	    (block->quiet->kind != QUIET_GATEWAY &&
	     (flow->got_through > block->quiet->got_through ||
	      flow->answered_ago < block->quiet->answered_ago))) {
		block->quiet = flow;
		block->quiet_path = path;
	}
}

struct blocks blocks_find(struct flows *flows)
{
	struct finder finder = { flows, .scope = flows->host->scope };
	struct quiet_flows quiet = quiet_flows_find(flows);

	follow_waiting(&finder);
	for (size_t i = 0; i < flows->services.count && i < MAX_SERVICES_FOLLOWED; i++)
		follow_service(&finder, flows->services.items[i]);
	finder.blocks.left_flows_out |= flows->services.count > MAX_SERVICES_FOLLOWED;
	vec_each(flow, &quiet)
		follow_quiet(&finder, flow);
	follow_listeners(&finder);
	return finder.blocks;
}

bool is_tracked(const struct path *path)
{
	vec_each(hop, &path->hops)
		if (same_text(hop->name, "conntrack"))
			return true;
	return false;
}
