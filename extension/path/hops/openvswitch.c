// SPDX-License-Identifier: GPL-2.0-or-later
/* Open vSwitch. Its datapath only caches flows, and ovs-vswitchd decides about all others. */
#include "netdev/datapath.h"
#include "path/walk.h"

#define NOT_EVALUATED                                                                              \
	"%s is a port of Open vSwitch, whose flows and upcalls to ovs-vswitchd are not evaluated"

static bool may_have_daemon(struct walk *walk)
{
	const struct task_list *tasks = tasks_list(walk->snapshot);

	vec_each(task, &tasks->all)
		if (same_text(task->comm, "ovs-vswitchd"))
			return true;
	return !tasks->whole;
}

static bool passes_nothing(struct walk *walk, const struct net_device *internal)
{
	struct datapath datapath = datapath_of(walk->snapshot, internal);

	if (walk->is_scouting || !known_zero(datapath.flows) || !datapath.lost.value ||
	    may_have_daemon(walk))
		return false;
	hop_stops(walk, "openvswitch", internal,
		  "the datapath of %s has no flow, and ovs-vswitchd does not run; %" PRIu64
		  " packets were lost",
		  internal->name, datapath.lost.value);
	return true;
}

/* The NIC or bond of its datapath; NULL unless there is exactly one. */
static const struct net_device *sole_uplink(const struct walk *walk,
					    const struct net_device *internal)
{
	const struct net_device *uplink = NULL;
	size_t count = 0;

	vec_each(device, &walk->snapshot->devices->all) {
		if (device->net != internal->net || !device_has_link(device) ||
		    !upper_of_kind(device, "openvswitch"))
			continue;
		uplink = device;
		count++;
	}
	return count == 1 ? uplink : NULL;
}

static bool has_default_route(const struct walk *walk, const struct net_device *device)
{
	vec_each(route, &walk->snapshot->routes.defaults)
		if (route->hop.device == device)
			return true;
	return false;
}

/*
 * Whatever the flows do, what is for the default gateway has to leave by the uplink, and an answer
 * has to come in by the internal port. So the hops beyond can still be judged.
 */
static void send_by_internal_port(struct walk *walk)
{
	const struct net_device *device = walk->device;

	if (!same_text(device->driver, "openvswitch") || passes_nothing(walk, device))
		return;
	routes_read(walk->snapshot);

	const struct net_device *uplink = walk->target.is_gateway && has_default_route(walk, device)
						  ? sole_uplink(walk, device)
						  : NULL;

	(uplink ? hop_may_drop : hop_may_divert)(walk, "openvswitch", device, NOT_EVALUATED,
						 device->name);
	if (uplink) {
		walk->internal_port = device;
		walk_transmit(walk, uplink);
	}
}

static void take_from_port(struct walk *walk)
{
	const struct net_device *port = walk->device, *internal = walk->internal_port;

	if (!upper_of_kind(port, "openvswitch") || same_text(port->driver, "openvswitch"))
		return;
	if (!internal || port != sole_uplink(walk, internal)) {
		hop_may_divert(walk, "openvswitch", port, NOT_EVALUATED, port->name);
	} else if (!passes_nothing(walk, internal)) {
		hop_may_drop(walk, "openvswitch", port, NOT_EVALUATED, port->name);
		walk_receive(walk, internal);
	}
}

STEP(AT_XMIT, send_by_internal_port, STEERS);
STEP(AT_RX_HANDLER, take_from_port, STEERS);
