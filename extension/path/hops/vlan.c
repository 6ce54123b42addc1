// SPDX-License-Identifier: GPL-2.0-or-later
/* A VLAN device, and macvlan and ipvlan, which also share the device below them. */
#include "path/walk.h"

static const struct net_device *sibling_for(const struct walk *walk, const struct net_device *lower)
{
	vec_each(entry, &lower->uppers) {
		const struct net_device *upper = *entry;

		if (text_in_list(upper->driver, "macvlan macvtap")
			    ? same_text(upper->link.mac, walk->target.mac) ||
				      (!walk->target.mac && address_on(upper, &walk->target.ip))
			    : same_text(upper->driver, "ipvlan") &&
				      address_on(upper, &walk->target.ip))
			return upper;
	}
	return NULL;
}

static void send_below(struct walk *walk)
{
	const struct net_device *device = walk->device;
	bool is_vlan = same_text(device->driver, "vlan");

	if ((!is_vlan && !text_in_list(device->driver, "macvlan ipvlan")) ||
	    device->lowers.count != 1)
		return;

	const struct net_device *lower = device->lowers.items[0];

	if (is_vlan && (walk->target.vlan.known || !device->link.vlan_id.known)) {
		hop_may_divert(walk, "vlan", device, "%s",
			       device->link.vlan_id.known ? "a second tag is not modelled"
							  : "its id is unknown; `mod -s 8021q` "
							    "loads the types that it needs");
	} else if (!is_vlan && sibling_for(walk, lower)) {
		hop_may_divert(walk, "vlan", device,
			       "whether %s reaches another device on %s depends on its mode, which "
			       "is not read",
			       device->name, lower->name);
	} else {
		hop_passes(walk, "vlan", device, "%s is %s on %s", device->name,
			   is_vlan ? words(walk, "VLAN %" PRIu64, device->link.vlan_id.value)
				   : device->driver,
			   lower->name);
		walk->target.vlan = is_vlan ? device->link.vlan_id : walk->target.vlan;
		walk_transmit(walk, lower);
	}
}

STEP(AT_XMIT, send_below, STEERS);

static void take_tagged(struct walk *walk)
{
	vec_each(upper, &walk->device->uppers) {
		if (!walk->target.vlan.known || !(*upper)->link.vlan_id.known ||
		    (*upper)->link.vlan_id.value != walk->target.vlan.value)
			continue;
		hop_passes(walk, "vlan", *upper, "%s takes VLAN %" PRIu64, (*upper)->name,
			   walk->target.vlan.value);
		walk->target.vlan = UNKNOWN;
		walk_receive(walk, *upper);
		return;
	}
}

STEP(AT_VLAN_RECEIVE, take_tagged, STEERS);

static void take_by_address(struct walk *walk)
{
	const struct net_device *upper = sibling_for(walk, walk->device);

	if (upper) {
		hop_passes(walk, "vlan", upper, "%s (%s) takes it", upper->name, upper->driver);
		walk_receive(walk, upper);
	}
}

STEP(AT_RX_HANDLER, take_by_address, STEERS);
