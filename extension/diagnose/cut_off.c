// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/cut_off.h"

#include "netdev/socket_options.h"
#include "util/paste.h"

/* Each costs a search of the log. */
#define MAX_PORTS_SEARCHED 16

static bool has_usable_address(const struct net_device *device, uint8_t version)
{
	vec_each(own, &device->link.addresses)
		if ((!version || own->ip.version == version) && address_is_usable(own) &&
		    !address_is_link_local(&own->ip))
			return true;
	return false;
}

static const struct inet_socket *find_user(const struct context *context,
					   const struct net_device *device,
					   const struct ip_address *address)
{
	bool is_the_only_one = !has_usable_address(device, 6) && !address_is_link_local(address);

	vec_each(socket, &context->state->inet.all)
		if (socket->net == device->net && socket->src.version == 6 &&
		    (same_address(&socket->src, address) ||
		     (is_the_only_one && socket->state == SOCKET_LISTEN &&
		      address_is_any(&socket->src))))
			return socket;
	return NULL;
}

/* The last line of the log that has all these words. */
static const struct log_line *find_line(const struct context *context, const char *name,
					const char *words)
{
	for (size_t i = context->state->log.count; i--;) {
		const struct log_line *line = &context->state->log.items[i];

		if (strstr(line->text, words) && text_has_word(line->text, name))
			return line;
	}
	return NULL;
}

static void date_by(struct context *context, struct finding *finding, const struct log_line *line)
{
	if (!line)
		return;
	finding->episode = episode_of_age(context->host, age_of(context->host, line->time));
	finding->episode.maybe_earlier = false;
	cite(context, finding, FROM_LOG, "[%s] %s", format_time(line->time).text, line->text);
}

static struct answer on_duplicate(struct context *context, const struct net_device *device,
				  const struct link_address *own)
{
	const struct inet_socket *user = find_user(context, device, &own->ip);
	struct address_text address = format_address(&own->ip);

	if (!user) {
		note(context, "%s has failed duplicate address detection, and no socket needs it",
		     address.text);
		return ok("no socket needs the address");
	}

	struct finding *finding =
		report(context, "%s unusable, as another host has it", address.text);

	finding->hop = "address";
	finding->unanswered = own->ip;
	finding->layer = LAYER_FILTER;
	finding->explains_from = LAYER_NEIGHBOUR;
	finding->stops = STOPS_SERVICE;
	finding->service = compose(context, "all traffic of %s", address.text);
	*vec_push(context->scope, &finding->sockets) = user;
	cite(context, finding, FROM_STATE, "it is dadfailed, and port %u needs it", user->sport);
	date_by(context, finding, find_line(context, device->name, "duplicate address"));
	suggest(context, finding, "netdev_times state dev=%s",
		paste_device(context->scope, device->name));
	finding->next_step = "find the other host that has the address, or a loop that returns "
			     "this host's own probes";
	return fault(finding, CONFIDENCE_HIGH, "the kernel has marked the address");
}

void judge_duplicate_addresses(struct context *context)
{
	vec_each(device, &context->state->devices->all)
		vec_each(own, &device->link.addresses)
			if ((own->flags & IFA_F_DADFAILED) && device->up.value)
				JUDGE(context, at_object(device, device->net, "duplicate address"),
				      on_duplicate(context, device, own));
}

/* A filter of tc may join a port to another device, and a route may lead to one with no address. */
static bool is_loose(const struct context *context, const struct net_device *device)
{
	if (!device->link.mac || !device->up.value || device->uppers.count ||
	    device->has_rx_handler || has_usable_address(device, 0))
		return false;
	vec_each(hook, &context->state->hooks.all)
		if (hook->device == device && !device->bus_address)
			return false;
	vec_each(entry, &context->state->neighbours.all)
		if (entry->device == device && !(entry->state & NUD_NOARP) &&
		    !address_is_link_local(&entry->ip))
			return false;
	return true;
}

static bool is_held_tap(const struct net_device *device)
{
	return device->link.tap_queues.count && device->link.tap_queues.items->holders.count;
}

static void judge_taps(struct context *context)
{
	struct finding *finding = NULL;
	struct lines names = { 0 };

	vec_each(device, &context->state->devices->all) {
		const struct log_line *left =
			is_held_tap(device) && is_loose(context, device)
				? find_line(context, device->name, "entered disabled state")
				: NULL;

		if (!left)
			continue;
		*vec_push(context->scope, &names) = device->name;
		if (finding) {
			*vec_push(context->scope, &finding->also_on) = device;
			continue;
		}
		context->at = at_object(device, device->net, "tap in no bridge");
		finding = report(context, "tap in no bridge");
		date_by(context, finding, left);
	}
	if (!finding)
		return;
	finding->hop = "bridge";
	finding->layer = LAYER_FILTER;
	finding->explains_from = LAYER_NEIGHBOUR;
	if (names.count > 1) {
		finding->summary = compose(context, "%zu taps in no bridge", names.count);
		finding->stops = STOPS_SERVICE;
		finding->service = compose(context, "the guests behind %s",
					   lines_join(context->scope, &names, 4));
	}
	cite(context, finding, FROM_STATE, "%s: up and held open, with no master and no address",
	     lines_join(context->scope, &names, 8));
	suggest(context, finding, "netdev_times timeline");
	finding->next_step = "put the taps back into their bridge; a bridge that is deleted and "
			     "made again does not get its ports back";
	record(context, fault(finding, CONFIDENCE_HIGH,
			      "the log has it leaving a bridge, and it is in none now"));
}

/* The bridge that a line such as "br0: port 1(eth0) entered disabled state" is about. */
static const struct net_device *bridge_in(const struct context *context,
					  const struct log_line *line, uint64_t net)
{
	const char *name = compose(context, "%.*s", (int)strcspn(line->text, ":"), line->text);
	const struct net_device *device = devices_named(context->state->devices, name);

	while (device && device->net != net)
		device = device->next_same_name;
	return device && same_text(device->driver, "bridge") ? device : NULL;
}

static struct answer on_loose_port(struct context *context, const struct net_device *port)
{
	const struct log_line *left = find_line(context, port->name, "entered disabled state");
	const struct net_device *bridge = left ? bridge_in(context, left, port->net) : NULL;

	if (!bridge || !bridge->up.value)
		return ok("it has left no bridge");
	if (port->bus_address && (host_device(context->host, bridge)->is_on_wire ||
				  !(bridge->lowers.count || has_usable_address(bridge, 0))))
		return ok("the bridge has another uplink, or needs none");

	struct finding *finding = report(context, "no longer a port of %s", bridge->name);

	finding->hop = "bridge";
	finding->layer = LAYER_FILTER;
	finding->explains_from = LAYER_NEIGHBOUR;
	if (port->bus_address) {
		finding->stops = STOPS_SERVICE;
		finding->service =
			compose(context, "all traffic between %s and the network", bridge->name);
		*vec_push(context->scope, &finding->also_on) = bridge;
	}
	date_by(context, finding, left);
	cite(context, finding, FROM_STATE, "it is up, with no master and no address%s",
	     port->bus_address ? ", and no other NIC is a port of that bridge" : "");
	suggest(context, finding, "netdev_times timeline");
	finding->next_step = "put it back into the bridge, and find what took it out";
	return fault(finding, CONFIDENCE_HIGH,
		     "the log has it leaving a bridge, and it is in none now");
}

void judge_ports_without_bridge(struct context *context)
{
	size_t searched = 0;

	judge_taps(context);
	vec_each(device, &context->state->devices->all) {
		bool leads_to_pod = device->peer && device_should_work(device) &&
				    has_usable_address(device->peer, 0);

		if ((device->bus_address || leads_to_pod) && is_loose(context, device) &&
		    searched++ < MAX_PORTS_SEARCHED)
			JUDGE(context, at_object(device, device->net, "port in no bridge"),
			      on_loose_port(context, device));
	}
}

uint64_t count_of_no_routes(const struct context *context, uint64_t net, uint8_t version)
{
	struct snapshot *reader = context->host->reader;

	return version == 4 ? snmp_counter(reader, net, "IpOutNoRoutes").value +
				      snmp_counter(reader, net, "IpExtInNoRoutes").value
			    : snmp_counter(reader, net, "Ip6OutNoRoutes").value +
				      snmp_counter(reader, net, "Ip6InNoRoutes").value;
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

static struct answer on_no_address(struct context *context, const struct inet_socket *server)
{
	/* TCP's counter includes the connections over the loopback. */
	if (server->is_tcp)
		return suspect(
			context,
			"no device on the network has an address, though TCP port %u listens "
			"and the host has accepted connections",
			server->sport);

	struct finding *finding = report(context, "no address on the network any more");

	finding->hop = "address";
	*vec_push(context->scope, &finding->sockets) = server;
	cite(context, finding, FROM_STATE,
	     "no NIC, and no device above one, has an address; UDP port %u has had datagrams from "
	     "the network",
	     server->sport);
	suggest(context, finding, "netdev_times state");
	finding->next_step = "find what removed the address: a lease or lifetime that ran out, or "
			     "a change of the configuration";
	return fault(finding, CONFIDENCE_MEDIUM, "nothing dates that port's last datagram");
}

static struct answer on_way_out(struct context *context)
{
	uint64_t net = context->state->devices->host_net;
	bool has_link = false, has_address = false;

	vec_each(device, &context->host->devices) {
		if (!device->is_on_wire || device->state->net != net)
			continue;
		has_link |= device->state->bus_address && device_should_work(device->state);
		has_address |= !device->state->link.addresses_known ||
			       has_usable_address(device->state, 0);
	}
	if (!has_link || !context->state->routes.table.known ||
	    topology_default_route(context->topology, net, 4) ||
	    topology_default_route(context->topology, net, 6) ||
	    netns_was_answered(context->connections, net, shortest_wait(context->host)))
		return ok("it has a default route, is answered, or has no link");

	const struct inet_socket *server = find_server(context);
	uint64_t failures =
		count_of_no_routes(context, net, 4) + count_of_no_routes(context, net, 6);

	if (server && !has_address)
		return on_no_address(context, server);
	if (!failures)
		return ok("no packet has lacked a route");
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
