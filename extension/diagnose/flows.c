// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/flows.h"

#include "path/follow.h"

#include <netinet/in.h>

#include <linux/netfilter/nf_conntrack_common.h>
#include <linux/netfilter/nf_conntrack_tcp.h>

#define MAX_CONNECTIONS_FOLLOWED 256
/* A fraction of a second of reading. A flow that waits has the whole table searched. */
#define CONNTRACK_ENTRIES_SAMPLED 10000

struct tuple tuple_of(const struct inet_socket *socket)
{
	struct ip_address src = address_unmapped(socket->src), dst = address_unmapped(socket->dst);

	return (struct tuple){ address_is_any(&src) ? (struct ip_address){ 0 } : src,
			       address_is_any(&dst) ? (struct ip_address){ 0 } : dst,
			       socket->sport,
			       socket->dport,
			       socket->is_tcp ? IPPROTO_TCP : IPPROTO_UDP,
			       0 };
}

struct flow_query query_of_connection(const struct flows *flows,
				      const struct connection *connection)
{
	const struct inet_socket *socket = connection->socket;
	struct tally tally = EMPTY_TALLY;

	if (connection->distress && connection->uplink)
		tally_add(&tally, connections_over(flows->connections, connection->uplink),
			  elapsed(flows->host->thresholds.stall, connection->waiting_for));
	return (struct flow_query){ FROM_HERE,
				    socket->net,
				    connection->peer.version,
				    tuple_of(socket),
				    socket,
				    .is_waiting = connection->distress,
				    .is_way_silent = connection->distress && !tally.answered };
}

const struct path *path_of_connection(struct flows *flows, const struct connection *connection)
{
	const struct inet_socket *socket = connection->socket;
	struct ip_address source = address_unmapped(socket->src);
	/* A key has room for one address, so the first socket with this source stands for that. */
	const void **by_source = address_map_slot(flows->host->scope, &flows->followed, socket->net,
						  &source, UINT8_MAX);

	if (!*by_source)
		*by_source = socket;

	uint64_t owner = (uintptr_t)*by_source << 16 |
			 (connection->is_outgoing ? socket->dport : socket->sport);
	const void **slot = address_map_slot(flows->host->scope, &flows->followed, owner,
					     &connection->peer, socket->state == SOCKET_SYN_SENT);

	if (!*slot && flows->followed_count < MAX_CONNECTIONS_FOLLOWED) {
		flows->followed_count++;
		*slot = path_follow(&flows->paths, query_of_connection(flows, connection));
	}
	return *slot;
}

struct flow_query query_of_listener(const struct inet_socket *listener, uint8_t version)
{
	return (struct flow_query){ TO_HERE,  listener->net, version, tuple_of(listener),
				    listener, .is_new = true };
}

struct flow_query query_of_entry(const struct flows *flows, const struct conntrack_entry *entry)
{
	const struct net_device *owner =
		topology_owner(flows->topology, entry->net, &entry->original.src);

	return (struct flow_query){ owner ? FROM_HERE : THROUGH_HERE, entry->net,
				    entry->original.src.version, entry->original,
				    .is_new = entry->tcp_state >= TCP_CONNTRACK_FIN_WAIT &&
					      entry->tcp_state <= TCP_CONNTRACK_CLOSE };
}

static const struct ip_address *address_of(const struct client *client)
{
	return client->query.start == THROUGH_HERE ? &client->query.tuple.src
						   : &client->query.tuple.dst;
}

static void add_client(struct flows *flows, struct service wanted, const struct ip_address *server,
		       struct client client)
{
	struct scope *scope = flows->host->scope;
	const void **slot = address_map_slot(scope, &flows->by_port, wanted.net << 16 | wanted.port,
					     server, wanted.protocol);
	struct service *service = (void *)*slot;

	if (!service) {
		*slot = service = *vec_push(scope, &flows->services) =
			scope_new(scope, struct service);
		*service = wanted;
	}
	service->open += client.is_open && client.connection;
	service->closed += !client.is_open;

	struct client *place = service->clients;

	/* Its own place if the address has one, and else a free one or that of the oldest. */
	for (struct client *each = service->clients; each < service->clients + MAX_CLIENTS_FOLLOWED;
	     each++) {
		if (each == service->clients + service->client_count) {
			service->clients[service->client_count++] = client;
			return;
		}
		if (same_address(address_of(each), address_of(&client))) {
			place = each;
			break;
		}
		place = each->answered_ago > place->answered_ago ? each : place;
	}
	if (place->connection ? client.connection && (client.is_open > place->is_open ||
						      (client.is_open == place->is_open &&
						       client.answered_ago < place->answered_ago))
			      : client.answered_ago < place->answered_ago)
		*place = client;
}

static void add_connection(struct flows *flows, const struct connection *connection)
{
	const struct inet_socket *socket = connection->socket;
	struct flow_query query = { TO_HERE,	      socket->net, connection->peer.version,
				    tuple_of(socket), socket,	   .is_new = true };
	uint64_t answered_ago = connection->distress			? connection->waiting_for
				: connection->answered_ago == UNBOUNDED ? connection->heard_ago
									: connection->answered_ago;
	bool stays_inside = !connection->uplink && connection->far_end &&
			    connection->far_end->net == socket->net;

	if (connection->lost_address)
		*address_map_slot(flows->host->scope, &flows->lost_addresses, socket->net,
				  &query.tuple.src, 0) = connection;
	if (!connection->is_outgoing && !stays_inside && !address_is_loopback(&connection->peer) &&
	    answered_ago <= flows->host->thresholds.recent)
		add_client(flows,
			   (struct service){ socket->net, IPPROTO_TCP, socket->sport,
					     .kind = SERVED_HERE },
			   NULL,
			   (struct client){ query, connection, answered_ago,
					    socket->state == SOCKET_ESTABLISHED ||
						    socket->is_blocked_here });
}

static void add_entry(struct flows *flows, const struct conntrack_entry *entry)
{
	const struct tuple *original = &entry->original;
	struct flow_query query = query_of_entry(flows, entry);
	bool is_local = topology_owner(flows->topology, entry->net, &entry->reply.src);
	const struct net_device *sender = topology_owner(flows->topology, 0, &original->src);
	/* A program of this machine that uses TCP has a socket, which says more. */
	bool is_ours = query.start == FROM_HERE ||
		       address_map_get(&flows->lost_addresses, entry->net, &original->src, 0) ||
		       (sender && !host_device(flows->host, sender)->is_on_wire && sender->peer &&
			sender->peer->net == entry->net);

	if (!(entry->status & IPS_SEEN_REPLY) || entry->idle_for > flows->host->thresholds.recent ||
	    (is_ours && original->protocol == IPPROTO_TCP) || address_is_loopback(&original->dst) ||
	    address_is_multicast(&original->dst))
		return;
	add_client(flows,
		   (struct service){ entry->net, original->protocol, original->dport,
				     .kind = is_ours	? SENT_FROM_HERE
					     : is_local ? SERVED_HERE
							: FORWARDED },
		   is_local && !is_ours ? NULL : &entry->reply.src,
		   (struct client){ query, NULL, entry->idle_for, !query.is_new });
}

static void put_host_first(struct flows *flows)
{
	__typeof__(flows->services) sorted = { 0 };

	for (int round = 0; round < 2; round++)
		vec_each(service, &flows->services)
			if (round == ((*service)->net != flows->host->state->devices->host_net))
				*vec_push(flows->host->scope, &sorted) = *service;
	flows->services = sorted;
}

struct flows *flows_find(const struct topology *topology, const struct connections *connections)
{
	const struct host *host = topology->host;
	struct flows *flows = scope_new(host->scope, struct flows);

	*flows = (struct flows){ host, topology, connections,
				 .paths = { host->reader,
					    .conntrack_entries = CONNTRACK_ENTRIES_SAMPLED } };
	vec_each(connection, &connections->all)
		add_connection(flows, connection);
	flows->conntrack = conntrack_read(host->reader, CONNTRACK_ENTRIES_SAMPLED);
	vec_each(entry, &flows->conntrack->all)
		add_entry(flows, *entry);
	put_host_first(flows);
	return flows;
}

const struct service *service_of(const struct flows *flows, const struct inet_socket *listener)
{
	return address_map_get(&flows->by_port, listener->net << 16 | listener->sport, NULL,
			       listener->is_tcp ? IPPROTO_TCP : IPPROTO_UDP);
}
