// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/fib6_tree.h"

#include "netdev/next_hops.h"

#define ADDRESS_BITS 128
#define RTN_RTINFO 4
#define RTF_REJECT 0x200
#define RTF_EXPIRES 0x400000
#define RTF_CACHE 0x1000000
#define RTF_LOCAL 0x80000000
#define RTF_PREF(flags) ((flags) >> 27 & 3)

struct tree_walk {
	struct snapshot *snapshot;
	struct routing_table table;
	struct object entry;
	route_visitor *visit;
	void *context;
	bool in_subtree;
};

static bool take_route(void *context, uint64_t address)
{
	struct tree_walk *walk = context;
	struct target *target = walk->snapshot->target;
	struct object entry = walk->entry;

	entry.address = address;

	uint64_t flags = object_read(entry, "fib6_flags rt6i_flags").value;
	uint64_t length = object_read(entry, "fib6_dst.plen rt6i_dst.plen").value;
	uint64_t metric = object_read(entry, "fib6_metric rt6i_metric").value;
	uint64_t expired_for =
		flags & RTF_EXPIRES
			? clock_age(walk->snapshot, object_read(entry, "expires dst.expires"))
			: 0;
	struct maybe type = object_read(entry, "fib6_type");
	struct route route = {
		.to = { address_read(target,
				     object_pick(entry, "fib6_dst.addr rt6i_dst.addr").address, 6),
			(uint8_t)length },
		.type = type.known	     ? (uint8_t)type.value
			: flags & RTF_REJECT ? RTN_UNREACHABLE
			: flags & RTF_LOCAL  ? RTN_LOCAL
					     : RTN_UNICAST,
		.protocol = (uint8_t)object_read(entry, "fib6_protocol rt6i_protocol").value,
		.preference = (uint8_t)(RTF_PREF(flags) ^ 2),
		.has_source_prefix = walk->in_subtree,
		.table = walk->table.id,
		.metric = (uint32_t)metric,
	};

	/* The root of a table with no default route holds the namespace's null entry. */
	if ((flags & RTF_CACHE) || ((flags & RTF_REJECT) && metric == UINT32_MAX) ||
	    at_least(expired_for, 1))
		return true;
	if (length > ADDRESS_BITS ||
	    object_read(entry, "fib6_table rt6i_table").value != walk->table.address ||
	    !next_hops_of_route6(walk->snapshot, entry, &route))
		return false;
	if ((flags & RTF_REJECT) && route.type == RTN_UNICAST)
		route.type = RTN_UNREACHABLE;
	if (object_read(entry, "fib6_prefsrc.plen rt6i_prefsrc.plen").value)
		route.preferred_source = address_read(
			target, object_pick(entry, "fib6_prefsrc.addr rt6i_prefsrc.addr").address,
			6);
	walk->visit(walk->context, &route);
	return true;
}

static bool take_routes_of(struct tree_walk *walk, struct object node)
{
	struct buckets chain = {
		object_get(node, "leaf").address, 1, node.target->word_size, .links_entries = true,
		.link = object_offset(walk->entry, "fib6_next rt6_next dst.rt6_next").value
	};

	/* A node without routes of its own borrows the leaf of another. */
	return !(object_read(node, "fn_flags").value & RTN_RTINFO) ||
	       buckets_walk(node.target, chain, take_route, walk);
}

// NOLINTNEXTLINE(misc-no-recursion): a subtree has no subtrees
static bool visit_below(struct tree_walk *walk, struct object node, bool in_subtree);

/* The routes that hold only for some sources hang in a tree of their own, and come first. */
// NOLINTNEXTLINE(misc-no-recursion)
static bool take_node(struct tree_walk *walk, struct object node, bool in_subtree)
{
	struct object subtree = node;

	subtree.address = in_subtree ? 0 : object_read(node, "subtree").value;
	if (subtree.address && !visit_below(walk, subtree, true))
		return false;
	walk->in_subtree = in_subtree;
	return take_routes_of(walk, node);
}

// NOLINTNEXTLINE(misc-no-recursion)
static bool visit_below(struct tree_walk *walk, struct object node, bool in_subtree)
{
	struct target *target = node.target;
	struct addresses waiting = { 0 };
	struct map seen = { 0 };
	bool whole = true;

	*vec_push(target->scope, &waiting) = node.address;
	while (whole && waiting.count) {
		node.address = waiting.items[--waiting.count];
		if (!node.address)
			continue;
		whole = seen.count < MAX_ENTRIES && map_mark(target->scope, &seen, node.address) &&
			(seen.count % 1024 || !target_cancelled(target)) &&
			object_read(node, "left").known && take_node(walk, node, in_subtree);
		*vec_push(target->scope, &waiting) = object_read(node, "right").value;
		*vec_push(target->scope, &waiting) = object_read(node, "left").value;
	}
	map_clear(target->scope, &seen);
	scope_free(target->scope, waiting.items);
	return whole;
}

static struct object root_of(struct tree_walk *walk)
{
	struct object root = object_get(
		object_at(walk->snapshot->target, NULL, "fib6_table", walk->table.address),
		"tb6_root");

	walk->entry = object_element(object_get(root, "leaf"), 0);
	return root;
}

bool tree6_visit(struct snapshot *snapshot, struct routing_table table, route_visitor *visit,
		 void *context)
{
	struct tree_walk walk = { snapshot, table, .visit = visit, .context = context };

	return visit_below(&walk, root_of(&walk), false);
}

struct lookup {
	struct scope *scope;
	const struct ip_address *address;
	struct route_list *routes;
};

/* The way down skips bits, so a node on it need not cover the address. */
static void keep_if_it_covers(void *context, const struct route *route)
{
	struct lookup *lookup = context;

	if (!route->to.length || prefix_has(&route->to, lookup->address))
		*vec_push(lookup->scope, lookup->routes) = *route;
}

bool tree6_routes_to(struct snapshot *snapshot, struct routing_table table,
		     const struct ip_address *address, struct route_list *routes)
{
	struct lookup lookup = { snapshot->target->scope, address, routes };
	struct tree_walk walk = { snapshot, table, .visit = keep_if_it_covers, .context = &lookup };
	struct object node = root_of(&walk);
	uint64_t above[ADDRESS_BITS + 2];
	size_t depth = 0;

	while (node.address) {
		struct maybe bit = object_read(node, "fn_bit");

		if (!bit.known || bit.value > ADDRESS_BITS || depth == COUNT_OF(above))
			return false;
		above[depth++] = node.address;
		if (bit.value == ADDRESS_BITS || !address->version)
			break;
		node.address =
			object_read(node, address->bytes[bit.value / 8] & 0x80 >> bit.value % 8
						  ? "right"
						  : "left")
				.value;
	}
	while (depth) {
		node.address = above[--depth];
		if (!take_node(&walk, node, false))
			return false;
	}
	return true;
}
