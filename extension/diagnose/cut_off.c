// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/cut_off.h"

#include "diagnose/silence.h"
#include "netdev/programs.h"
#include "util/paste.h"

/* Each costs a search of the log. */
#define MAX_PORTS_SEARCHED 16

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
	if (device->damaged || !device->link.mac || !device->up.value || device->uppers.count ||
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
	if (!is_recent(context->host, left->time) && port->bus_address &&
	    !topology_is_host_route(context->topology, bridge))
		return not_checked("it left a bridge long ago, which may have been meant");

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

/* The program is not run, so only the moment at which it came speaks against it. */
static struct answer on_xdp_program(struct context *context, const struct net_device *device)
{
	const struct way_silence *silence = silence_over(context, device);
	uint64_t age =
		silence->missed_for ? xdp_program_age(context->host->reader, device) : NO_TIME;

	if (!silence_followed(context->host, silence, age))
		return ok("no silence began when its XDP program was loaded");

	struct finding *finding = report(context, "no peer heard behind its new XDP program");

	finding->hop = "xdp";
	finding->layer = LAYER_FILTER;
	finding->explains_from = LAYER_NEIGHBOUR;
	finding->episode = episode_of_age(context->host, exact_age(age));
	vec_each(connection, &silence->waiting)
		*vec_push(context->scope, &finding->waiting) = *connection;
	cite(context, finding, FROM_STATE,
	     "the program %s was loaded %s ago, and a peer was last heard %s ago",
	     xdp_program(context->state->target, device), format_duration(age).text,
	     format_duration(silence->heard_ago).text);
	leave_open(context, finding, "peer-silent", "the network failed at the same moment");
	suggest(context, finding, "netdev_times state dev=%s",
		paste_device(context->scope, device->name));
	finding->next_step = "detach the program, and take it to its owner";
	return fault(finding, CONFIDENCE_MEDIUM, "the program is not evaluated, and only dated");
}

void judge_new_xdp_programs(struct context *context)
{
	vec_each(hook, &context->state->hooks.all) {
		const struct net_device *device = hook->device;
		bool is_blamed = false;

		if (hook->kind != HOOK_XDP || !device || !device->bus_address)
			continue;
		vec_each(finding, &context->found)
			is_blamed |= (*finding)->at.device == device &&
				     same_text((*finding)->hop, "xdp");
		if (!is_blamed)
			JUDGE(context, at_object(device, device->net, "XDP"),
			      on_xdp_program(context, device));
	}
}
