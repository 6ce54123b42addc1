// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/next_hops.h"

#define MAX_PATHS 4096

static void add_hop(struct snapshot *snapshot, struct route *route, uint64_t device,
		    struct ip_address gateway, uint64_t flags, bool has_encap)
{
	*vec_push(snapshot->target->scope, &route->hops) =
		(struct next_hop){ map_get(&snapshot->devices->by_address, device),
				   address_is_any(&gateway) ? (struct ip_address){ 0 } : gateway,
				   flags & RTNH_F_DEAD, flags & RTNH_F_LINKDOWN, has_encap };
}

/* A fib_nh_common, which both families have since 5.2. */
static void add_common_hop(struct snapshot *snapshot, struct route *route, struct object hop)
{
	uint64_t family = object_read(hop, "nhc_gw_family").value;
	uint64_t gateway = family ? object_get(hop, "nhc_gw").address : 0;

	add_hop(snapshot, route, object_read(hop, "nhc_dev").value,
		address_read(snapshot->target, gateway, family == FAMILY_IPV6 ? 6 : 4),
		object_read(hop, "nhc_flags").value, object_read(hop, "nhc_lwtstate").value);
}

/* What `ip nexthop` makes. A group holds no groups. */
static bool add_nexthop_object(struct snapshot *snapshot, struct route *route,
			       struct object nexthop)
{
	bool is_group = object_read(nexthop, "is_group").value;
	uint64_t count = is_group ? object_read(nexthop, "nh_grp.num_nh").value : 1;

	route->nexthop_id = (uint32_t)object_read(nexthop, "id").value;
	for (uint64_t i = 0; i < count && count <= MAX_PATHS; i++) {
		struct object info = object_find(
			nexthop, is_group ? "nh_grp.nh_entries[#].nh.nh_info" : "nh_info", i);

		if (object_read(info, "reject_nh").value)
			route->type = RTN_BLACKHOLE;
		else
			add_common_hop(snapshot, route, object_get(info, "fib_nhc"));
	}
	return count && count <= MAX_PATHS;
}

bool next_hops_of_fib_info(struct snapshot *snapshot, uint64_t address, struct route *route)
{
	struct object info = object_at(snapshot->target, NULL, "fib_info", address);
	uint64_t count = object_read(info, "fib_nhs").value;

	if (object_read(info, "nh").value)
		return add_nexthop_object(snapshot, route, object_get(info, "nh"));
	for (uint64_t i = 0; i < count && count <= MAX_PATHS; i++) {
		struct object hop = object_find(info, "fib_nh[#]", i);

		if (object_get(hop, "nh_common").type)
			add_common_hop(snapshot, route, object_get(hop, "nh_common"));
		else
			add_hop(snapshot, route, object_read(hop, "nh_dev").value,
				address_read(snapshot->target, object_get(hop, "nh_gw").address, 4),
				object_read(hop, "nh_flags").value,
				object_read(hop, "nh_lwtstate").value);
	}
	return count && count <= MAX_PATHS;
}

bool next_hops_of_route6(struct snapshot *snapshot, struct object entry, struct route *route)
{
	struct object common = object_pick(entry, "fib6_nh[0].nh_common fib6_nh.nh_common");

	if (object_read(entry, "nh").value)
		return add_nexthop_object(snapshot, route, object_get(entry, "nh"));
	if (common.type)
		add_common_hop(snapshot, route, common);
	else
		add_hop(snapshot, route, object_read(entry, "fib6_nh.nh_dev dst.dev").value,
			address_read(snapshot->target,
				     object_pick(entry, "fib6_nh.nh_gw rt6i_gateway").address, 6),
			object_read(entry, "fib6_nh.nh_flags rt6i_nh_flags").value,
			object_read(entry, "fib6_nh.nh_lwtstate dst.lwtstate").value);
	return true;
}
