// SPDX-License-Identifier: GPL-2.0-or-later
/* Which device has an address, and by which a packet to some address leaves. */
#pragma once

#include "analysis/host.h"

/* A map from an owner, such as a device or a struct net, an address and a tag. */
struct address_map {
	struct intern_table keys;
	VEC(const void *) values;
};

/* `address` may be NULL. The slot of a new key is NULL. */
const void **address_map_slot(struct scope *scope, struct address_map *map, uint64_t owner,
			      const struct ip_address *address, uint8_t tag);
const void *address_map_get(const struct address_map *map, uint64_t owner,
			    const struct ip_address *address, uint8_t tag);

struct topology {
	const struct host *host;
	struct address_map map;
	bool has_prefix[2][129];
};

const struct topology *topology_find(const struct host *host);

/* With a `net` of 0, the device of any namespace; then NULL if several have the address. */
const struct net_device *topology_owner(const struct topology *topology, uint64_t net,
					const struct ip_address *address);
/* The default route that the namespace uses, though its link may be down; or NULL. */
const struct default_route *topology_default_route(const struct topology *topology, uint64_t net,
						   uint8_t version);
/* By the subnets and the default routes alone. `device` may be NULL, or be where it must leave. */
struct next_hop topology_next_hop(const struct topology *topology, uint64_t net,
				  const struct net_device *device, const struct ip_address *peer);
/* Whether the host's own default route names this very device. */
bool topology_is_host_route(const struct topology *topology, const struct net_device *device);
/* Whether it leads only to programs, pods and guests of this machine. */
bool topology_is_internal(const struct topology *topology, const struct net_device *device);
/* Whether its packets leave inside others, by some device that it does not name. */
bool topology_is_tunnel(const struct net_device *device);
/* One that is not link-local. A `version` of 0 stands for either. */
bool has_usable_address(const struct net_device *device, uint8_t version);
bool topology_has_working_nic(const struct topology *topology, uint64_t net);
