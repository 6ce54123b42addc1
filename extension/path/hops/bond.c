// SPDX-License-Identifier: GPL-2.0-or-later
/* A bond or a team. */
#include "path/walk.h"

static void send_by_port(struct walk *walk)
{
	const struct net_device *device = walk->device;
	const struct bond *bond = device->link.bond;
	struct device_list ports = { 0 };
	struct lines names = { 0 };
	bool all_known = true;

	if (!bond)
		return;
	vec_each(port, &bond->ports) {
		all_known &= port->active.known;
		if (!port->active.value || known_zero(port->link_up))
			continue;
		*vec_push(walk->scope, &ports) = port->device;
		*vec_push(walk->scope, &names) = port->device->name;
	}
	if (!bond->table.known || bond->table.damaged || !all_known) {
		hop_may_divert(walk, "bond", device, "%s: %s", device->name,
			       bond->table.problem ? bond->table.problem
						   : "its ports could not be read");
	} else if (!ports.count) {
		hop_stops(walk, "bond", device, "%s has no active port", device->name);
	} else {
		walk_transmit(walk, ports.items[walk_choose(walk, ports.count)]);
		hop_passes(walk, "bond", device, "%s (%s) sends by %s", device->name,
			   bond->mode ? bond->mode : "mode unknown",
			   lines_join(walk->scope, &names, names.count));
	}
}

STEP(AT_XMIT, send_by_port, STEERS);

static void take_from_port(struct walk *walk)
{
	const struct net_device *bond = upper_of_kind(walk->device, "bond team");

	if (bond) {
		hop_passes(walk, "bond", bond, "%s takes it from %s", bond->name,
			   walk->device->name);
		walk_receive(walk, bond);
	}
}

STEP(AT_RX_HANDLER, take_from_port, STEERS);
