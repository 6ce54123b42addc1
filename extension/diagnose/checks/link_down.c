// SPDX-License-Identifier: GPL-2.0-or-later
/* A device has no carrier, or a bond has no port that it can use. */
#include "diagnose/check.h"
#include "util/paste.h"

THRESHOLD(negotiation_takes, 5, SECONDS,
	  "a driver logs nothing when it restarts a link, which then takes this long to come back");

#define MAX_PORTS_CITED 4

static struct finding *report_down(struct context *context, const char *summary,
				   struct age down_for)
{
	struct finding *finding = report(context, "%s", summary);

	finding->stops = STOPS_LINK;
	finding->episode = episode_of_age(context->host, down_for);
	finding->episode.maybe_earlier = false;
	return finding;
}

static const char *format_port(struct context *context, const struct bond *bond,
			       const struct bond_port *port)
{
	const char *state = !device_should_work(port->device)
				    ? format_out_of_order(context->scope, port->device)
			    : known_zero(port->link_up)
				    ? "it has carrier, but the bond's monitor has it down"
				    : "it has carrier";

	if (!bond->is_lacp || !port->partner)
		return state;
	return compose(context, "%s; aggregator %s, LACP partner %s", state,
		       format_number(port->aggregator).text,
		       port->partner[strspn(port->partner, "0:")] ? port->partner : "none");
}

static const char *why_unusable(const struct net_device *device, size_t live)
{
	const struct bond *bond = device->link.bond;

	if (!live)
		return bond->ports.count ? "none of its ports has carrier" : "it has no port";
	if (bond->active_port && !device_should_work(bond->active_port))
		return "its active port has no carrier, and it has not failed over";
	if (device->carrier.value)
		return NULL;
	if (bond->is_lacp && known_zero(bond->has_partner))
		return "LACP did not form";
	if (bond->is_lacp && bond->aggregator_ports.value < bond->min_links.value)
		return "fewer ports than min_links have aggregated";
	return "it uses none of its live ports";
}

static void describe_bond(struct context *context, struct finding *finding,
			  const struct host_device *device, size_t live)
{
	const struct bond *bond = device->state->link.bond;

	cite(context, finding, FROM_STATE, "%s carrier over %zu live port%s of %zu; mode %s%s%s",
	     device->state->carrier.value ? "it claims" : "no", live, plural(live),
	     bond->ports.count, bond->mode ? bond->mode : "unknown",
	     bond->min_links.value ? ", min_links " : "",
	     bond->min_links.value ? format_number(bond->min_links).text : "");
	vec_each(port, &bond->ports) {
		if (port - bond->ports.items < MAX_PORTS_CITED)
			cite(context, finding, FROM_STATE, "port %s: %s", port->device->name,
			     format_port(context, bond, port));
		*vec_push(context->scope, &finding->also_on) = port->device;
	}
	cite_log(context, finding, &device->log,
		 LOGGED(LOG_PORT_DOWN) | LOGGED(LOG_FAILOVER) | LOGGED(LOG_ERROR), NO_TIME);
	suggest(context, finding, "netdev_times state dev=%s",
		paste_device(context->scope, device->state->name));
	finding->next_step = !live ? "check the ports' cables, optics and switch"
			     : bond->is_lacp
				     ? "check that the switch has these ports in one LACP group"
				     : "check the bond's link monitor: miimon, or its ARP targets";
	if (bond->table.problem)
		finding->next_step = compose(context, "%s. The bond would tell more: %s",
					     finding->next_step, bond->table.problem);
}

static struct answer on_bond(struct context *context, const struct host_device *device)
{
	const struct bond *bond = device->state->link.bond;
	/* A port that is on no readable list of devices is missing from the bond's too. */
	bool is_whole = !device->state->damaged && !bond->table.damaged &&
			(bond->ports.count || context->state->devices->complete);
	struct age down_for = unknown_age(NULL);
	bool is_dated_by_all = true;
	size_t live = 0;

	/* It has been down since its last port was. */
	vec_each(port, &bond->ports) {
		struct age age = host_device(context->host, port->device)->carrier.down_for;

		live += device_should_work(port->device);
		is_whole &= port->device->carrier.known;
		is_dated_by_all &= is_dated(age) || device_should_work(port->device);
		down_for = shorter_of(down_for, age);
	}
	if (!is_whole)
		return suspect(context, "its ports are damaged or not all in the dump");

	const char *why = why_unusable(device->state, live);

	if (!why && bond->is_lacp && known_zero(bond->has_partner))
		note(context, "it has no LACP partner, and works on one port alone");
	if (!why)
		return bond->table.problem ? not_checked(bond->table.problem)
					   : ok("it has a usable port");

	struct finding *finding = report_down(context, compose(context, "no usable port: %s", why),
					      is_dated_by_all ? down_for : unknown_age(NULL));

	describe_bond(context, finding, device, live);
	return fault(finding, CONFIDENCE_HIGH,
		     "the carrier bits of the bond and its ports show it");
}

static struct answer suspect_link(struct context *context, const char *text, struct age age)
{
	struct answer doubt = suspect(context, "%s %s before the dump", text, format_age(age).text);

	doubt.finding->stops = STOPS_LINK;
	return doubt;
}

static struct answer on_nic(struct context *context, const struct host_device *device)
{
	const struct host *host = context->host;
	struct age down_for = device->carrier.down_for, idle_for = device_idle_for(device);
	struct finding *finding = report_down(context, "no carrier", down_for);
	const char *name = paste_device(context->scope, device->state->name);

	if (surely_not(is_stall(host, down_for)))
		return suspect_link(context, "it lost its carrier only", down_for);
	if (!is_dated(down_for) && surely_not(log_last(&device->log, LINK_LINES, 0, NO_TIME)
						      ? exceeds(host, idle_for, negotiation_takes)
						      : is_stall(host, idle_for)))
		return suspect_link(context, "it has no carrier, but was sending", idle_for);
	cite(context, finding, FROM_STATE, "it is up with no carrier%s",
	     is_dated(idle_for) ? compose(context, ", and was last given a packet %s ago",
					  format_age(idle_for).text)
				: "");
	if (is_dated(down_for))
		cite_log(context, finding, &device->log, LINK_LINES, finding->episode.began);
	rule_out(context, finding, "an administrator's ifdown",
		 negated(is_set(device->state->up, NULL)));
	suggest(context, finding, "struct net_device.name,state,operstate %" PRIx64,
		device->state->address);
	suggest(context, finding, "netdev_times timeline dev=%s", name);
	finding->next_step = device_is_emulated(device->state)
				     ? "check the virtual NIC's link on the hypervisor"
				     : "check the cable, the optics and the switch port's log";
	return device->carrier.had_carrier
		       ? fault(finding, CONFIDENCE_HIGH, "it had a link, and has none now")
		       : fault(finding, CONFIDENCE_MEDIUM,
			       "it is not known ever to have had a link");
}

static bool needs(const struct context *context, const struct connection *connection,
		  const struct device_list *stack)
{
	const struct inet_socket *socket = connection->socket;
	const struct net_device *uplink = connection->uplink;
	struct ip_address source = address_unmapped(socket->src);
	uint64_t net = stack->items[0]->net;

	/* IPv6 addresses go when their device is set down. */
	return device_list_has(stack, topology_owner(context->topology, socket->net, &source)) ||
	       (socket->net == net && connection->lost_address && source.version == 6) ||
	       (uplink && uplink->net == net && topology_is_tunnel(uplink)) ||
	       connection->unrouted_in == net;
}

/* A connection of late that went by one of these devices, or NULL. */
static const struct inet_socket *find_user(struct context *context, const struct device_list *stack)
{
	vec_each(connection, &context->connections->all)
		if ((connection->distress ||
		     connection->heard_ago < context->host->thresholds.recent) &&
		    (connection->uplink || connection->unrouted_in) &&
		    needs(context, connection, stack))
			return connection->socket;
	return NULL;
}

/* That is someone's decision, and so a fault only if it has cut the namespace off from its users.
 */
static struct answer on_set_down(struct context *context, const struct host_device *device)
{
	const struct net_device *state = device->state;

	if (!state->bus_address || known_zero(state->link.counters[LINK_TX_PACKETS]) ||
	    !state->link.carrier_ups.value)
		return ok("it is administratively down, and has sent nothing");
	if (topology_has_working_nic(context->topology, state->net) ||
	    netns_was_answered(context->connections, state->net, context->host->thresholds.stall))
		return ok("it is administratively down, and another way works");

	struct device_list stack = device_and_uppers(context->scope, state);
	const struct inet_socket *user = find_user(context, &stack);
	bool has_users_above = false;

	/* A VLAN is set down with its NIC, but keeps its IPv4 addresses. */
	vec_each(upper, &stack)
		has_users_above |=
			*upper != state && ((*upper)->up.value || (*upper)->link.addresses.count);
	if (!user && !has_users_above) {
		list_unchecked(
			context, context->at,
			compose(context, "%s, which is set down", state->name),
			"it is administratively down, and whether anyone needs it is not known");
		return ok("it is administratively down, and no connection is known to need it");
	}

	struct finding *finding = report_down(context, "administratively down", unknown_age(NULL));

	finding->stops = STOPS_DEVICE;
	cite(context, finding, FROM_STATE,
	     "it has had a link and is set down, and no other NIC works");
	if (user)
		cite(context, finding, FROM_STATE, "the connection of %s needs it",
		     format_endpoint(&user->src, user->sport).text);
	suggest(context, finding, "netdev_times timeline dev=%s",
		paste_device(context->scope, state->name));
	finding->next_step =
		"find who set it down: an administrator, a script or a network manager";
	return fault(finding, CONFIDENCE_HIGH, "its flags show it, and it was in use");
}

static struct answer on_device(struct context *context, const struct host_device *device)
{
	const struct net_device *state = device->state;

	if (!device_has_link(state))
		return ok("it has no link of its own");
	if (!state->carrier.known)
		return not_checked("a device's state is unreadable");
	if (!state->up.value)
		return on_set_down(context, device);
	if (state->link.bond)
		return on_bond(context, device);
	if (state->carrier.value || state->hardware.resetting)
		return ok("it has carrier, or a reset has taken its link down");
	/* net_failover and hv_netvsc are on the bus themselves, and stand in for a port as a bond
	 * does. */
	vec_each(upper, &state->uppers) {
		if (!(*upper)->link.bond && !((*upper)->bus_address && device_should_work(*upper)))
			continue;
		note(context, "it is up with no carrier, so %s has one port less", (*upper)->name);
		return ok("the device above it is judged instead");
	}
	return on_nic(context, device);
}

static const struct check link_down = { "link-down", LAYER_LINK, .on_device = on_device };
CHECK(link_down);
