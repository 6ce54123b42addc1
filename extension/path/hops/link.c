// SPDX-License-Identifier: GPL-2.0-or-later
/* Whether a device is up, and where the frame goes that a NIC, a tap or the loopback is given. */
#include "path/walk.h"

static void check_link(struct walk *walk)
{
	const struct net_device *device = walk->device;

	if (!device->up.known || device->damaged)
		hop_may_divert(walk, "link", device, "%s is damaged or not all in the dump",
			       device->name);
	else if (!device->up.value)
		hop_stops(walk, "link", device, "%s is down", device->name);
	/* A device that is stacked on others loses its carrier with them, and they say why. */
	else if (!device_should_work(device) && !device->lowers.count)
		hop_stops(walk, "link", device, "%s has no carrier", device->name);
}

STEP(AT_LINK, check_link, FILTERS);

static bool is_edge(const struct net_device *device)
{
	return (device->bus_address && !device->lowers.count) ||
	       (device->hardware.traits & SOFTWARE_RINGS) || same_text(device->driver, "tun");
}

static void judge_device(struct walk *walk, const char *hop, int32_t queue, bool receiving)
{
	const struct paths *paths = walk->paths;

	if (!paths->holds_up || walk->is_scouting)
		return;

	struct truth holds = paths->holds_up(paths->context, walk->device, queue, receiving);

	(surely(holds)	    ? hop_stops
	 : is_unsure(holds) ? hop_may_drop
			    : hop_passes)(walk, hop, walk->device, "%s", holds.why);
}

static void transmit(struct walk *walk)
{
	const struct net_device *device = walk->device;
	bool is_sockets_own = walk->query->socket && walk->query->socket->device == device &&
			      !walk->query->is_new;

	if (device->is_loopback) {
		walk_receive(walk, device);
	} else if (same_text(device->driver, "dummy")) {
		hop_stops(walk, "route", device,
			  "%s is a dummy device, which discards what is routed to it",
			  device->name);
	} else if (is_edge(device)) {
		judge_device(walk, "queue",
			     device->queues.count == 1 ? 0
			     : is_sockets_own	       ? walk->options.queue
						       : NO_INDEX,
			     false);
		if (!has_ended(walk))
			walk->end = LEFT_THE_MACHINE;
		if (!has_ended(walk) && !walk->is_scouting && !walk->path->leaves_by)
			walk->path->leaves_by = device;
		walk->next = AT_THE_END;
	} else {
		hop_may_divert(walk, "link", device, "%s is a %s device, which is not modelled",
			       device->name, device->driver ? device->driver : "kind of");
	}
}

STEP(AT_OTHER_XMIT, transmit, STEERS);

static void receive(struct walk *walk)
{
	if (!is_edge(walk->device) && walk->device->up.value)
		return;
	check_link(walk);
	if (!has_ended(walk))
		judge_device(walk, "ring", NO_INDEX, true);
}

STEP(AT_RX_RING, receive, FILTERS);
