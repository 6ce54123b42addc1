// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/quiet_flows.h"

#include <netinet/in.h>

#include "netdev/socket_options.h"

/* Of each kind. */
#define MAX_QUIET_FLOWS 32
/* TIME_WAIT lasts half as long, so this bounds only the connections that are open or orphans. */
#define LONGEST_PAUSE (120 * NS_PER_SEC)

struct finder {
	const struct flows *flows;
	const struct host *host;
	struct quiet_flows found;
	size_t counts[QUIET_GATEWAY + 1];
};

/* The connections of one namespace to one port of one peer. */
struct server {
	const struct connection *latest;
	size_t count;
	bool is_awaited;
};

static void add(struct finder *finder, struct quiet_flow flow)
{
	if (finder->counts[flow.kind]++ < MAX_QUIET_FLOWS)
		*vec_push(finder->host->scope, &finder->found) = flow;
}

/* A deleted pod's namespace stays for as long as it has sockets. */
static bool has_device(const struct finder *finder, uint64_t net)
{
	vec_each(device, &finder->host->state->devices->all)
		if (device->net == net && !device->is_loopback && device->up.value)
			return true;
	return false;
}

static bool stays_in_netns(const struct finder *finder, const struct inet_socket *socket)
{
	struct ip_address peer = address_unmapped(socket->dst);

	return address_is_loopback(&peer) || address_is_multicast(&peer) ||
	       topology_owner(finder->flows->topology, socket->net, &peer);
}

/* A peer whose data is not acknowledged repeats it, and each time TCP counts its failed sends anew.
 */
static uint64_t quiet_for(const struct connection *connection)
{
	const struct inet_socket *socket = connection->socket;

	return socket->is_blocked_here ? max_u64(connection->heard_ago, socket->tcp->last_received)
				       : connection->heard_ago;
}

/* A server that has ended leaves connections that look outgoing, but each has another peer port. */
static void add_server(struct finder *finder, const struct server *server)
{
	const struct connection *latest = server->latest;
	struct flow_query query = query_of_connection(finder->flows, latest);

	if (server->is_awaited || quiet_for(latest) < finder->host->thresholds.stall ||
	    (server->count < 2 && latest->socket->kind != SOCKET_OPEN) ||
	    finder->counts[QUIET_TCP] == MAX_QUIET_FLOWS || !has_device(finder, query.net))
		return;
	query.is_new = latest->socket->kind != SOCKET_OPEN;
	add(finder, (struct quiet_flow){ QUIET_TCP, query, true, quiet_for(latest) });
}

static void add_tcp(struct finder *finder)
{
	struct scope *scope = finder->host->scope;
	struct address_map by_peer = { 0 };
	VEC(struct server *) servers = { 0 };

	vec_each(connection, &finder->flows->connections->all) {
		const struct inet_socket *socket = connection->socket;

		/* A program that has not read what came is not about to need more. */
		if (!connection->is_outgoing || socket->is_full ||
		    (connection->heard_ago > LONGEST_PAUSE && !connection->distress) ||
		    stays_in_netns(finder, socket))
			continue;

		const void **slot = address_map_slot(
			scope, &by_peer, socket->net << 16 | socket->dport, &connection->peer, 0);

		if (!*slot)
			*slot = *vec_push(scope, &servers) = scope_new(scope, struct server);

		struct server *server = (void *)*slot;

		server->count++;
		server->is_awaited |= connection->distress != NO_DISTRESS;
		if (!server->latest || quiet_for(connection) < quiet_for(server->latest))
			server->latest = connection;
	}
	vec_each(server, &servers)
		add_server(finder, *server);
}

static void add_udp(struct finder *finder)
{
	vec_each(socket, &finder->host->state->inet.all) {
		if (socket->is_tcp || !socket->dport || socket->kind != SOCKET_OPEN ||
		    finder->counts[QUIET_UDP] == MAX_QUIET_FLOWS || stays_in_netns(finder, socket))
			continue;

		struct tuple tuple = tuple_of(socket);

		add(finder,
		    (struct quiet_flow){
			    QUIET_UDP,
			    { FROM_HERE, socket->net, tuple.dst.version, tuple, .socket = socket },
			    socket_options_read(finder->host->reader, socket).has_received,
			    UNBOUNDED });
	}
}

uint64_t packets_forwarded(const struct host *host, uint8_t version)
{
	return snmp_counter(host->reader, host->state->devices->host_net,
			    version == 4 ? "IpForwDatagrams" : "Ip6OutForwDatagrams")
		.value;
}

static bool conntrack_has_forwarded(const struct finder *finder, uint8_t version)
{
	vec_each(service, &finder->flows->services)
		if ((*service)->kind == FORWARDED && (*service)->clients->query.version == version)
			return true;
	return false;
}

/* Without conntrack, a router keeps nothing of its flows but the neighbours that they needed. */
static void add_forwarded(struct finder *finder, uint8_t version)
{
	const struct host *host = finder->host;
	uint64_t net = host->state->devices->host_net;
	const struct default_route *route =
		topology_default_route(finder->flows->topology, net, version);

	if (!packets_forwarded(host, version) || conntrack_has_forwarded(finder, version))
		return;
	vec_each(entry, &host->state->neighbours.all) {
		const struct net_device *device = entry->device;

		if (entry->ip.version != version || device->net != net ||
		    !host_device(host, device)->is_on_wire ||
		    (route && route->hop.device == device) || (entry->state & NUD_NOARP) ||
		    address_is_link_local(&entry->ip) ||
		    entry->used_age > host->thresholds.recent ||
		    connections_over(finder->flows->connections, device))
			continue;
		add(finder, (struct quiet_flow){ QUIET_FORWARDED,
						 { THROUGH_HERE,
						   net,
						   version,
						   { .src = entry->ip, .protocol = IPPROTO_TCP },
						   .is_new = true },
						 true,
						 UNBOUNDED });
	}
}

/* A host that has both versions may be meant to do without IPv6. */
static void add_gateway(struct finder *finder)
{
	uint64_t net = finder->host->state->devices->host_net;
	uint8_t version = topology_default_route(finder->flows->topology, net, 4) ? 4 : 6;

	if (topology_default_route(finder->flows->topology, net, version))
		add(finder, (struct quiet_flow){ QUIET_GATEWAY,
						 { FROM_HERE,
						   net,
						   version,
						   { .protocol = IPPROTO_TCP },
						   .is_new = true },
						 .answered_ago = UNBOUNDED });
}

struct quiet_flows quiet_flows_find(const struct flows *flows)
{
	struct finder finder = { flows, .host = flows->host };

	add_tcp(&finder);
	add_udp(&finder);
	add_forwarded(&finder, 4);
	add_forwarded(&finder, 6);
	add_gateway(&finder);
	return finder.found;
}
