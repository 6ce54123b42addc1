// SPDX-License-Identifier: GPL-2.0-or-later
/* A bridge's ports and its forwarding database. */
#pragma once

#include "netdev/snapshot.h"

struct bridge_port {
	const struct net_device *device;
	struct maybe state; /* BR_STATE_FORWARDING and so on */
	bool is_isolated, is_hairpin;
};

struct bridge {
	struct table table;
	bool filters_vlans, has_stp;
	/* br_netfilter hands what is bridged to the firewall of IPv4, and to that of IPv6. */
	bool calls_firewall[2];
	VEC(struct bridge_port) ports;
	/* The ids of the MAC addresses index the devices: a port, or the bridge for its own. */
	struct intern_table addresses;
	VEC(const struct net_device *) learned_on;
};

const struct bridge *bridge_of(struct snapshot *snapshot, const struct net_device *device);

/* NULL if it has not learned that address. */
const struct net_device *bridge_lookup(const struct bridge *bridge, const char *mac);
