// SPDX-License-Identifier: GPL-2.0-or-later
#include <linux/rtnetlink.h>

#include "netdev/tables.h"

#define FIB_TABLE_HASHSZ 256
#define KEYLENGTH 32
#define MAX_PATHS 4096
#define RTF_REJECT 0x200
#define RTF_CACHE 0x1000000

struct route_search {
	struct snapshot *snapshot;
	struct target *target;
	struct routes *routes;
	/* Of the route that is being read. Its `version` is 0 unless it is a default route. */
	struct default_route route;
	uint64_t table;
};

static struct object at(const struct route_search *search, const char *type, uint64_t address)
{
	return object_at(search->target, NULL, type, address);
}

static void add_hop(struct route_search *search, uint64_t device, struct ip_address gateway,
		    uint64_t flags)
{
	struct scope *scope = search->target->scope;
	struct next_hop hop = { map_get(&search->snapshot->devices->by_address, device),
				address_is_any(&gateway) ? (struct ip_address){ 0 } : gateway,
				flags & RTNH_F_DEAD, flags & RTNH_F_LINKDOWN };

	if (hop.gateway.version)
		*vec_push(scope, &search->routes->gateways) = hop;
	search->route.hop = hop;
	if (search->route.version)
		*vec_push(scope, &search->routes->defaults) = search->route;
}

/* A fib_nh_common, which both families have since 5.2. */
static void add_common_hop(struct route_search *search, struct object hop)
{
	uint64_t family = object_read(hop, "nhc_gw_family").value;
	uint64_t gateway = family ? object_get(hop, "nhc_gw").address : 0;

	add_hop(search, object_read(hop, "nhc_dev").value,
		address_read(search->target, gateway, family == FAMILY_IPV6 ? 6 : 4),
		object_read(hop, "nhc_flags").value);
}

/* What `ip nexthop` makes. A group holds no groups. */
static bool add_nexthop_object(struct route_search *search, struct object nexthop)
{
	if (!object_read(nexthop, "is_group").value) {
		add_common_hop(search, object_get(nexthop, "nh_info.fib_nhc"));
		return true;
	}

	uint64_t count = object_read(nexthop, "nh_grp.num_nh").value;

	for (uint64_t i = 0; i < count && count <= MAX_PATHS; i++)
		add_common_hop(search,
			       object_find(nexthop, "nh_grp.nh_entries[#].nh.nh_info.fib_nhc", i));
	return count && count <= MAX_PATHS;
}

static bool add_fib_info(void *context, uint64_t address)
{
	struct route_search *search = context;
	struct object info = at(search, "fib_info", address);
	uint64_t count = object_read(info, "fib_nhs").value;

	search->route.metric = (uint32_t)object_read(info, "fib_priority").value;
	if (object_read(info, "nh").value)
		return add_nexthop_object(search, object_get(info, "nh"));
	for (uint64_t i = 0; i < count && count <= MAX_PATHS; i++) {
		struct object hop = object_find(info, "fib_nh[#]", i);

		if (object_get(hop, "nh_common").type)
			add_common_hop(search, object_get(hop, "nh_common"));
		else
			add_hop(search, object_read(hop, "nh_dev").value,
				address_read(search->target, object_get(hop, "nh_gw").address, 4),
				object_read(hop, "nh_flags").value);
	}
	return count && count <= MAX_PATHS;
}

/* The main and local tables may share one trie. */
static bool add_alias(void *context, uint64_t address)
{
	struct route_search *search = context;
	struct object alias = at(search, "fib_alias", address);

	if (object_read(alias, "fa_slen").value != KEYLENGTH ||
	    object_read(alias, "fa_type").value != RTN_UNICAST ||
	    object_read(alias, "tb_id").value != search->route.table)
		return object_read(alias, "fa_info").value;
	return add_fib_info(search, object_read(alias, "fa_info").value);
}

/* Only the leaf for 0.0.0.0 is visited, as a router's trie may have a million others. */
static bool add_table4(void *context, uint64_t address)
{
	struct route_search *search = context;
	struct object table = at(search, "fib_table", address);
	/* A trie starts with its root, and a node's first child lies where a leaf has its list. */
	struct object node = at(search, "key_vector", object_read(table, "tb_data").value);

	search->route.table = (uint32_t)object_read(table, "tb_id").value;
	for (unsigned depth = 0; depth <= KEYLENGTH; depth++) {
		struct maybe child = object_read(node, "leaf");

		if (!child.value)
			return child.known;
		node.address = child.value;
		if (object_read(node, "bits").value)
			continue;
		return object_read(node, "key").value ||
		       chain_walk(search->target, object_get(node, "leaf").address,
				  object_offset(at(search, "fib_alias", 0), "fa_list").value,
				  add_alias, search);
	}
	return false;
}

static bool add_route6(void *context, uint64_t address)
{
	struct route_search *search = context;
	struct object route = at(search, "fib6_info", address);

	if (!route.type)
		route = at(search, "rt6_info", address);

	uint64_t flags = object_read(route, "fib6_flags rt6i_flags").value;
	bool is_default = !object_read(route, "fib6_dst.plen rt6i_dst.plen").value;
	struct object common = object_pick(route, "fib6_nh[0].nh_common fib6_nh.nh_common");

	if (flags & (RTF_REJECT | RTF_CACHE))
		return true;
	search->route.version = is_default ? 6 : 0;
	search->route.metric = (uint32_t)object_read(route, "fib6_metric rt6i_metric").value;
	if (object_read(route, "nh").value)
		return add_nexthop_object(search, object_get(route, "nh"));
	if (common.type)
		add_common_hop(search, common);
	else
		add_hop(search, object_read(route, "fib6_nh.nh_dev dst.dev").value,
			address_read(search->target,
				     object_pick(route, "fib6_nh.nh_gw rt6i_gateway").address, 6),
			object_read(route, "fib6_nh.nh_flags rt6i_nh_flags").value);
	return object_read(route, "fib6_table rt6i_table").value == search->table;
}

static bool add_routes_of_node(struct route_search *search, struct object node)
{
	struct object leaf = object_get(node, "leaf");
	struct buckets chain = { leaf.address, 1, search->target->word_size, .links_entries = true,
				 .link = object_offset(object_element(leaf, 0),
						       "fib6_next rt6_next dst.rt6_next")
						 .value };

	/* A node without routes of its own borrows the leaf of another. */
	const uint64_t has_routes = 4;

	return !(object_read(node, "fn_flags").value & has_routes) ||
	       buckets_walk(search->target, chain, add_route6, search);
}

static bool add_table6(void *context, uint64_t address)
{
	struct route_search *search = context;
	struct target *target = search->target;
	struct object table = at(search, "fib6_table", address),
		      node = object_get(table, "tb6_root");
	struct addresses waiting = { 0 };
	struct map seen = { 0 };
	bool whole = true;

	search->table = address;
	search->route.table = (uint32_t)object_read(table, "tb6_id").value;
	*vec_push(target->scope, &waiting) = node.address;
	while (whole && waiting.count) {
		node.address = waiting.items[--waiting.count];
		if (!node.address)
			continue;
		whole = seen.count < MAX_ENTRIES && map_mark(target->scope, &seen, node.address) &&
			(seen.count % 1024 || !target_cancelled(target)) &&
			object_read(node, "left").known && add_routes_of_node(search, node);
		*vec_push(target->scope, &waiting) = object_read(node, "left").value;
		*vec_push(target->scope, &waiting) = object_read(node, "right").value;
	}
	map_clear(target->scope, &seen);
	scope_free(target->scope, waiting.items);
	return whole;
}

static void walk(struct route_search *search, uint64_t first, uint64_t count, struct maybe link,
		 entry_visitor *visit)
{
	struct target *target = search->target;
	struct buckets buckets = { first, count, target->word_size, .link = link.value };

	if (!link.known)
		table_lacks_types(target, &search->routes->table, NULL);
	else if (!buckets_walk(target, buckets, visit, search))
		table_is_damaged(target, &search->routes->table, "the routing table", first);
}

/* Routes with the same next hops share a fib_info, so there are few of those. */
static void walk_fib_infos(struct route_search *search, uint64_t first, uint64_t count)
{
	search->route.version = 0;
	if (first)
		walk(search, first, count, object_offset(at(search, "fib_info", 0), "fib_hash"),
		     add_fib_info);
}

static void read_namespace(struct route_search *search, uint64_t address)
{
	struct object net = at(search, "net", address);
	uint64_t tables6 = object_read(net, "ipv6.fib_table_hash").value;

	search->route =
		(struct default_route){ .net = address,
					.netns = field_read(search->target, address, NET_INODE),
					.version = 4 };
	/* Without policy routing, IPv4 has a bucket for each of its two tables, and IPv6 has one.
	 */
	if (at(search, "key_vector", 0).type)
		walk(search, object_read(net, "ipv4.fib_table_hash").value,
		     object_get(net, "ipv4.rules_ops").type ? FIB_TABLE_HASHSZ : 2,
		     object_offset(at(search, "fib_table", 0), "tb_hlist"), add_table4);
	else
		table_lacks_types(search->target, &search->routes->table, NULL);
	if (tables6 && object_get(net, "ipv6.fib6_rules_ops").type)
		walk(search, tables6, FIB_TABLE_HASHSZ,
		     object_offset(at(search, "fib6_table", 0), "tb6_hlist"), add_table6);
	else if (tables6 && !add_table6(search, object_read(net, "ipv6.fib6_main_tbl").value))
		table_is_damaged(search->target, &search->routes->table, "the routing table",
				 tables6);
	/* Since 6.15. */
	walk_fib_infos(search, object_read(net, "ipv4.fib_info_hash").value,
		       UINT64_C(1) << (object_read(net, "ipv4.fib_info_hash_bits").value & 63));
}

void routes_read(struct snapshot *snapshot)
{
	struct target *target = snapshot->target;
	struct route_search search = { snapshot, target, .routes = &snapshot->routes };

	if (!table_begin(&snapshot->routes.table))
		return;
	vec_each(net, &snapshot->devices->namespaces)
		if (!target_cancelled(target))
			read_namespace(&search, *net);
	walk_fib_infos(&search, target_variable(target, "fib_info_hash", target->word_size).value,
		       target_variable(target, "fib_info_hash_size", 4).value);
}
