// SPDX-License-Identifier: GPL-2.0-or-later
/* A device that was in use has no carrier, or a bond has no port that it can use. */
#include "diagnose/rule.h"
#include "util/paste.h"

#define MOST_PORTS_CITED 4
#define NEGOTIATION_TIME (5 * NS_PER_SEC)

static void date_by_loss(struct context *context, struct finding *finding, uint64_t lost_at)
{
	date_by_age(context, finding, elapsed(lost_at, context->evidence->end));
	finding->episode.maybe_earlier = false;
}

static const char *say_port(struct scope *scope, const struct bond *bond,
			    const struct bond_port *port)
{
	const struct net_device *device = port->device;
	const char *state = !device->up.value		  ? "it is down"
			    : !device_should_work(device) ? say_out_of_order(scope, device)
			    : known_zero(port->link_up) ? "it has carrier, but the bond's monitor "
							  "has it down"
							: "it has carrier";

	return scope_printf(scope, "port %s: %s%s", device->name, state,
			    bond->is_lacp && port->partner
				    ? scope_printf(scope, "; aggregator %s, LACP partner %s",
						   say_number(port->aggregator).text,
						   port->partner[strspn(port->partner, "0:")]
							   ? port->partner
							   : "none")
				    : "");
}

static const char *why_unusable(const struct net_device *device, size_t live)
{
	const struct bond *bond = device->link.bond;

	if (!bond->ports.count)
		return "it has no port";
	if (!live)
		return "none of its ports has carrier";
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

/* When its last port fell. A bond that has live ports may never have worked. */
static uint64_t last_port_lost_at(const struct context *context, const struct bond *bond)
{
	uint64_t lost_at = NO_TIME;

	vec_each(port, &bond->ports) {
		uint64_t time = evidence_of(context->evidence, port->device)->link.lost_at;

		if (time == NO_TIME && !device_should_work(port->device))
			return NO_TIME;
		lost_at = known_max(lost_at, time);
	}
	return lost_at;
}

static void describe_bond(struct context *context, struct finding *finding,
			  const struct device_evidence *device, size_t live)
{
	const struct bond *bond = device->state->link.bond;

	cite(context, finding, FROM_STATE, "%s carrier over %zu live port%s of %zu; mode %s%s%s",
	     device->state->carrier.value ? "it claims" : "no", live, plural(live),
	     bond->ports.count, bond->mode ? bond->mode : "unknown",
	     bond->min_links.value ? ", min_links " : "",
	     bond->min_links.value ? say_number(bond->min_links).text : "");
	vec_each(port, &bond->ports) {
		if (port - bond->ports.items < MOST_PORTS_CITED)
			cite(context, finding, FROM_STATE, "%s",
			     say_port(context->scope, bond, port));
		*vec_push(context->scope, &finding->also_on) = port->device;
	}
	cite_log(context, finding, &device->log,
		 LOGGED(LOG_PORT_DOWN) | LOGGED(LOG_FAILOVER) | LOGGED(LOG_COMPLAINT), NO_TIME);
	suggest_check(context, finding, "netdev_times state dev=%s",
		      paste_device(context->scope, device->state->name));
	finding->next_step = live && bond->is_lacp
				     ? "check that the switch has these ports in one LACP group"
			     : live ? "check the bond's link monitor: miimon, or its ARP targets"
				    : "check the ports' cables, optics and switch";
	if (bond->table.problem)
		finding->next_step =
			scope_printf(context->scope, "%s. The bond would tell more: %s",
				     finding->next_step, bond->table.problem);
}

static struct answer on_bond(struct context *context, const struct device_evidence *device)
{
	const struct bond *bond = device->state->link.bond;
	/* A port that is on no readable list of devices is missing from the bond's too. */
	bool is_whole = !device->state->damaged && !bond->table.damaged &&
			(bond->ports.count || context->snapshot->devices->complete);
	size_t live = 0;

	vec_each(port, &bond->ports) {
		live += device_should_work(port->device);
		is_whole &= port->device->carrier.known;
	}
	if (!is_whole)
		return suspect(context, "its ports are damaged or not all in the dump");

	const char *why = why_unusable(device->state, live);

	if (!why && bond->is_lacp && known_zero(bond->has_partner))
		note(context, "it has no LACP partner, and works on one port alone");
	if (!why)
		return bond->table.problem ? cannot_tell(bond->table.problem)
					   : not_found("it has a usable port");
	if (!device->link.is_needed && !live) {
		note(context, "%s, but nothing depends on it", why);
		return not_found("it has no address, and no switch above it");
	}

	struct finding *finding = report(context, "no usable port: %s", why);

	date_by_loss(context, finding, last_port_lost_at(context, bond));
	describe_bond(context, finding, device, live);
	return found(finding, CONFIDENCE_HIGH,
		     "the carrier bits of the bond and its ports show it");
}

static struct answer report_nic(struct context *context, const struct device_evidence *device)
{
	const struct link_evidence *link = &device->link;
	struct finding *finding = report(context, "no carrier");

	date_by_loss(context, finding, link->lost_at);
	cite(context, finding, FROM_STATE, "it is up with no carrier, and %s",
	     link->carries_default_route ? "a default route leads through it"
					 : "an address or a switch depends on it");
	if (link->unused_for != NO_TIME)
		cite(context, finding, FROM_STATE, "it was last given a packet %s ago",
		     say_duration(link->unused_for).text);
	if (link->lost_at != NO_TIME)
		cite_log(context, finding, &device->log, LINK_LINES, link->lost_at);
	rule_out(context, finding, "an administrator's ifdown, a spare port");
	suggest_check(context, finding, "struct net_device.name,state,operstate %" PRIx64,
		      device->state->address);
	suggest_check(context, finding, "netdev_times timeline dev=%s",
		      paste_device(context->scope, device->state->name));
	finding->next_step = device->state->hardware.traits & HAS_BACKEND
				     ? "check the virtual NIC's link on the hypervisor"
				     : "check the cable, the optics and the switch port's log";
	return link->has_worked ? found(finding, CONFIDENCE_HIGH, "it had a link, and has none now")
				: found(finding, CONFIDENCE_MEDIUM,
					"it is not known ever to have had a link");
}

static struct answer on_device(struct context *context, const struct subject *subject)
{
	const struct evidence *evidence = context->evidence;
	const struct device_evidence *device = subject->device;
	const struct net_device *state = device->state;
	const struct link_evidence *link = &device->link;
	uint64_t down_for = elapsed(link->lost_at, evidence->end);

	if (!has_link(state))
		return not_found("it has no link of its own");
	if (!state->carrier.known)
		return cannot_tell("a device's state is unreadable");
	if (!state->up.value)
		return not_found("it is administratively down");
	if (state->link.bond)
		return on_bond(context, device);
	if (state->carrier.value)
		return not_found("it has carrier");
	if (state->hardware.resetting)
		return not_found("it is being reset, which takes the link down");
	if (!state->link.addresses_known && !link->is_needed)
		return suspect(context, "it has no carrier, and its addresses are unreadable");
	if (link->bond || !link->is_needed || (!link->has_worked && !link->carries_default_route)) {
		note(context, "it is up with no carrier, %s",
		     link->bond ? scope_printf(context->scope, "so %s has one port less",
					       link->bond->name)
				: "and seems to be a spare");
		return not_found(link->bond ? "its bond is judged instead" : "it is not in use");
	}
	if (down_for < evidence->thresholds.stall)
		return suspect(context, "it lost its carrier only %s before the dump",
			       say_duration(down_for).text);
	/* A driver that logs its link says nothing of a restart, after which it must negotiate. */
	if (down_for == NO_TIME &&
	    link->unused_for < (log_last(&device->log, LINK_LINES, 0, NO_TIME)
					? NEGOTIATION_TIME
					: evidence->thresholds.stall))
		return suspect(context, "it has no carrier, but was sending %s before the dump",
			       say_duration(link->unused_for).text);

	uint64_t ago = min_u64(down_for, link->unused_for);

	if (!link->carries_default_route && at_least(ago, evidence->thresholds.recent))
		return suspect(context,
			       "it has an address or a switch above it, but has had no carrier for "
			       "%s; it may have been retired",
			       say_duration(ago).text);
	return report_nic(context, device);
}

const struct rule link_down_rule = { "link-down", NO_SENDS, .on[ON_DEVICE] = on_device };
