// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/way_out.h"

#include "netdev/socket_options.h"

/* A few packets find no route while any host boots. */
#define MIN_FAILURES 10

static uint64_t count_of_no_routes(const struct context *context, uint64_t net, uint8_t version)
{
	struct snapshot *reader = context->host->reader;

	return version == 4 ? snmp_counter(reader, net, "IpOutNoRoutes").value +
				      snmp_counter(reader, net, "IpExtInNoRoutes").value
			    : snmp_counter(reader, net, "Ip6OutNoRoutes").value +
				      snmp_counter(reader, net, "Ip6InNoRoutes").value;
}

uint64_t count_of_address_errors(const struct context *context, uint64_t net, uint8_t version)
{
	return snmp_counter(context->host->reader, net,
			    version == 4 ? "IpInAddrErrors" : "Ip6InAddrErrors")
		.value;
}

/* A socket of the host for any peer, if there is a sign that peers have come to the like of it. */
static const struct inet_socket *find_server(const struct context *context)
{
	struct snapshot *reader = context->host->reader;
	uint64_t net = context->state->devices->host_net;
	const struct inet_socket *listener = NULL;

	vec_each(socket, &context->state->inet.all) {
		struct ip_address local = address_unmapped(socket->src);

		if (socket->net != net || socket->dport || address_is_loopback(&local))
			continue;
		if (!socket->is_tcp && socket_options_read(reader, socket).has_received)
			return socket;
		listener = socket->is_tcp ? socket : listener;
	}
	return listener && snmp_counter(reader, net, "TcpPassiveOpens").value ? listener : NULL;
}

static struct finding *report_no_address(struct context *context)
{
	struct finding *finding = report(context, "no address on the network any more");

	finding->hop = "address";
	finding->layer = LAYER_FILTER;
	finding->explains_from = LAYER_NEIGHBOUR;
	cite(context, finding, FROM_STATE, "no NIC, and no device above one, has an address");
	suggest(context, finding, "netdev_times state");
	finding->next_step = "find what removed the address: a lease or lifetime that ran out, or "
			     "a change of the configuration";
	return finding;
}

static struct answer on_no_address(struct context *context, const struct inet_socket *server)
{
	/* TCP's counter includes the connections over the loopback. */
	if (server->is_tcp)
		return suspect(
			context,
			"no device on the network has an address, though TCP port %u listens "
			"and the host has accepted connections",
			server->sport);

	struct finding *finding = report_no_address(context);

	*vec_push(context->scope, &finding->sockets) = server;
	cite(context, finding, FROM_STATE, "UDP port %u has had datagrams from the network",
	     server->sport);
	return fault(finding, CONFIDENCE_MEDIUM, "nothing dates that port's last datagram");
}

static bool is_blamed(const struct context *context, const char *hop)
{
	vec_each(finding, &context->found)
		if (same_text((*finding)->hop, hop) &&
		    (*finding)->at.net == context->state->devices->host_net)
			return true;
	return false;
}

/* A damaged bond or VLAN no longer shows the NIC below it, and a damaged list may hide it. */
static bool may_have_wired_address(const struct context *context, uint8_t version)
{
	vec_each(device, &context->host->devices)
		if ((device->is_on_wire || device->state->damaged) &&
		    device->state->net == context->state->devices->host_net &&
		    (!device->state->link.addresses_known ||
		     has_usable_address(device->state, version)))
			return true;
	return !context->state->devices->complete;
}

static struct answer on_way_out(struct context *context)
{
	uint64_t net = context->state->devices->host_net;

	if (!topology_has_working_nic(context->topology, net) ||
	    !context->state->routes.table.known ||
	    topology_default_route(context->topology, net, 4) ||
	    netns_was_answered(context->connections, net, shortest_wait(context->host)))
		return ok("it has a default route, is answered, or has no link");

	bool has_address = may_have_wired_address(context, 0);
	uint64_t failures = 0;

	if (is_blamed(context, "address"))
		return ok("its lost address is reported with the flows that need it");
	/* The routes went with the address. */
	if (!has_address && is_blamed(context, "route"))
		return fault(report_no_address(context), CONFIDENCE_HIGH,
			     "flows that are in use have lost their route with it");

	const struct inet_socket *server = has_address ? NULL : find_server(context);

	if (server)
		return on_no_address(context, server);
	/* A packet for an address that has gone finds no route either. Programs try both versions,
	 * so failures count only in one that the host speaks. */
	for (uint8_t version = 4; version <= 6; version += 2)
		if (!topology_default_route(context->topology, net, version) &&
		    (!has_address || may_have_wired_address(context, version)))
			failures += count_of_no_routes(context, net, version) +
				    count_of_address_errors(context, net, version);
	if (failures < MIN_FAILURES)
		return ok("hardly any packet has lacked a route");
	return suspect(context,
		       "the host has no %s, %" PRIu64 " packets have found no route, and no "
		       "connection has been answered of late",
		       has_address ? "default route" : "address on the network", failures);
}

void judge_way_out(struct context *context)
{
	JUDGE(context, at_object(NULL, context->state->devices->host_net, "the default route"),
	      on_way_out(context));
}

/* An address on a side link is no stand-in for one that took the default route with it. */
bool has_other_address(const struct context *context, const struct flow_query *query)
{
	if (!topology_default_route(context->topology, query->net, query->version) &&
	    count_of_no_routes(context, query->net, query->version))
		return false;
	vec_each(device, &context->host->devices)
		if (device->state->net == query->net && device->is_on_wire &&
		    has_usable_address(device->state, query->version))
			return true;
	return false;
}
