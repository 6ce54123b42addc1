// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/why_flows.h"

#include <netinet/in.h>

#include "netdev/socket_options.h"
#include "report/link.h"
#include "report/socket_row.h"

struct asking {
	struct request *request;
	const struct filter *filter;
	struct flows *flows;
	struct asked_flows asked;
	struct intern_table kinds;
};

/* The client's port is the one that is no service's. */
static void add_flow(struct asking *asking, const char *kind, struct flow_query query,
		     bool is_servers_end)
{
	struct {
		uint64_t net;
		struct tuple tuple;
		uint8_t state, version, padding[6];
	} key = {
		query.net, query.tuple, query.socket ? query.socket->state : 0, query.version, { 0 }
	};

	*(is_servers_end ? &key.tuple.dport : &key.tuple.sport) = 0;

	uint32_t id = intern(asking->request->scope, &asking->kinds, &key, sizeof(key));

	if (id <= asking->asked.count)
		asking->asked.items[id - 1].alike++;
	else
		*vec_push(asking->request->scope, &asking->asked) =
			(struct asked_flow){ query, kind, 0 };
}

static struct ip_address exact_address(const struct prefix *prefix)
{
	struct ip_address address = { .version = prefix->bits == (prefix->version == 4 ? 32 : 128)
							 ? prefix->version
							 : 0 };

	memcpy(address.bytes, prefix->bytes, address.version ? sizeof(address.bytes) : 0);
	return address_unmapped(address);
}

static bool has_routed_ipv6(const struct snapshot *snapshot, uint64_t net)
{
	vec_each(device, &snapshot->devices->all)
		vec_each(own, &device->link.addresses)
			if (device->net == net && own->ip.version == 6 &&
			    !address_is_link_local(&own->ip) && !address_is_loopback(&own->ip))
				return true;
	return false;
}

/* Its latest clients stand for all. With none, a rule about the client's address stays unknown. */
static void add_listener(struct asking *asking, const struct inet_socket *listener)
{
	struct snapshot *snapshot = asking->request->snapshot;
	const struct service *service = service_of(asking->flows, listener);
	struct ip_address local = address_unmapped(listener->src),
			  named = exact_address(&asking->filter->either);
	bool takes_ipv4 =
		local.version == 4 ||
		(address_is_any(&local) && !socket_options_read(snapshot, listener).is_ipv6_only);
	size_t before = asking->asked.count;

	for (size_t i = 0; service && i < service->client_count; i++) {
		struct flow_query query = service->clients[i].query;
		const struct ip_address *server =
			query.start == TO_HERE ? &query.tuple.src : &query.tuple.dst;

		if ((!named.version || same_address(&named, server)) &&
		    (address_is_any(&local) ? query.version == 4 ? takes_ipv4 : local.version == 6
					    : same_address(&local, server))) {
			query.is_new = true;
			add_flow(asking, "listener", query, query.start == TO_HERE);
		}
	}
	for (uint8_t version = 4, known = asking->asked.count > before; version <= 6 && !known;
	     version += 2) {
		struct flow_query query = query_of_listener(listener, version);

		query.tuple.src = named.version ? named : query.tuple.src;
		if (named.version ? named.version == version
		    : version == 4
			    ? takes_ipv4
			    : local.version == 6 &&
				      (!takes_ipv4 || has_routed_ipv6(snapshot, listener->net)))
			add_flow(asking, "listener", query, true);
	}
}

static void add_sockets(struct asking *asking)
{
	struct socket_list sockets = request_sockets(asking->request);
	struct map wanted = { 0 };

	vec_each(socket, &sockets)
		map_mark(asking->request->scope, &wanted, (uintptr_t)*socket);
	for (int round = 0; round < 2; round++)
		vec_each(connection, &asking->flows->connections->all)
			if (round == !connection->distress && connection->socket->tcp &&
			    map_get(&wanted, (uintptr_t)connection->socket))
				add_flow(asking, "connection",
					 query_of_connection(asking->flows, connection),
					 !connection->is_outgoing);
	vec_each(entry, &sockets) {
		const struct inet_socket *socket = *entry;
		struct connection datagrams = { socket, .peer = address_unmapped(socket->dst) };

		if (!socket->dport)
			add_listener(asking, socket);
		else if (!socket->is_tcp)
			add_flow(asking, "connection",
				 query_of_connection(asking->flows, &datagrams), false);
	}
}

/* An entry is matched as a socket at its client's end would be, before NAT or after it. */
static bool wants_tuple(const struct asking *asking, const struct tuple *tuple)
{
	struct inet_socket as_socket = { .is_tcp = tuple->protocol == IPPROTO_TCP,
					 .src = tuple->src,
					 .dst = tuple->dst,
					 .sport = tuple->sport,
					 .dport = tuple->dport };

	return filter_socket(asking->filter, &as_socket);
}

static void add_tracked(struct asking *asking)
{
	const struct conntrack *conntrack = conntrack_read(asking->request->snapshot, SIZE_MAX);

	vec_each(each, &conntrack->all) {
		const struct conntrack_entry *entry = *each;
		struct tuple translated = tuple_reversed(entry->reply);

		if (request_wants_namespace(asking->request, entry->net,
					    netns_inode(asking->request->devices, entry->net)) &&
		    (wants_tuple(asking, &entry->original) || wants_tuple(asking, &translated)))
			add_flow(asking, "tracked", query_of_entry(asking->flows, entry), false);
	}
}

static uint64_t namespace_asked_for(const struct asking *asking, const struct ip_address *source)
{
	const struct devices *devices = asking->request->devices;
	const struct net_device *owner = topology_owner(asking->flows->topology, 0, source);

	vec_each(device, &devices->all)
		if (asking->filter->netns.known &&
		    device->namespace.value == asking->filter->netns.value)
			return device->net;
	return owner && !asking->filter->devices.count ? owner->net : devices->host_net;
}

static void add_supposed(struct asking *asking)
{
	const struct filter *filter = asking->filter;
	const struct prefix *to =
		filter->destination.version ? &filter->destination : &filter->either;
	struct tuple tuple = { exact_address(&filter->source),
			       exact_address(to),
			       filter->source.port.known ? (uint16_t)filter->source.port.value
							 : NEW_CLIENT_PORT,
			       (uint16_t)(to->port.known ? to->port : filter->port).value,
			       filter->protocol ? filter->protocol : IPPROTO_TCP,
			       0 };
	struct flow_query query = {
		FROM_HERE, namespace_asked_for(asking, &tuple.src), tuple.dst.version,
		tuple,	   .uid = asking->request->settings.uid,    .is_new = true
	};

	if (!tuple.dst.version ||
	    (filter->source.version && tuple.src.version != tuple.dst.version))
		return;
	if (tuple.src.version && !address_is_loopback(&tuple.src) &&
	    !topology_owner(asking->flows->topology, query.net, &tuple.src))
		query.start = THROUGH_HERE;
	vec_each(device, &asking->request->devices->all)
		if (filter->devices.count == 1 && device->net == query.net &&
		    filter_device_name(filter, device->name))
			query.ingress = device;
	add_flow(asking, "supposed", query, false);
}

struct asked_flows flows_asked_for(struct request *request, struct flows *flows)
{
	const struct filter *filter = &request->settings.filter;
	struct asking asking = { request, filter, .flows = flows };
	bool names_program = filter->pid.known || filter->comm;
	bool names_flow =
		filter_has_addresses(filter) || filter->either.version || filter->either.port.known;

	if (!names_program && !names_flow) {
		request_fail(request, "why needs a flow: ADDR, ADDR:PORT, port=, pid= or comm=");
		return asking.asked;
	}
	add_sockets(&asking);

	bool has_socket = asking.asked.count;

	if (!has_socket && !names_program)
		add_tracked(&asking);
	if (!has_socket && !names_program && !(asking.asked.count && filter->source.version))
		add_supposed(&asking);
	if (!asking.asked.count)
		request_fail(
			request,
			names_program
				? "no TCP or UDP socket matches these selectors; `sockets all` "
				  "lists them"
				: "no socket or tracked connection matches these selectors; give "
				  "the peer as ADDR:PORT to follow a new connection to it");
	return asking.asked;
}
