// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/next_hops.h"

struct route_search {
	struct snapshot *snapshot;
	uint64_t net;
};

static void add_gateways(struct snapshot *snapshot, const struct route *route)
{
	vec_each(hop, &route->hops)
		if (hop->gateway.version)
			*vec_push(snapshot->target->scope, &snapshot->routes.gateways) = *hop;
}

static bool refuses(uint64_t type)
{
	return type == RTN_BLACKHOLE || type == RTN_UNREACHABLE || type == RTN_PROHIBIT;
}

static void add_route(void *context, const struct route *route)
{
	struct route_search *search = context;
	struct snapshot *snapshot = search->snapshot;

	snapshot->routes.has_refusals |= refuses(route->type) && route->to.length;
	if (route->type != RTN_UNICAST)
		return;
	add_gateways(snapshot, route);
	if (route->to.length)
		return;
	vec_each(hop, &route->hops)
		*vec_push(snapshot->target->scope, &snapshot->routes.defaults) =
			(struct default_route){ search->net,
						field_read(snapshot->target, search->net,
							   NET_INODE),
						route->to.address.version,
						route->table,
						route->metric,
						*hop };
}

/* A router's trie may have a million routes, and its gateways are found by the fib_infos. */
static bool add_defaults(struct route_search *search, const struct fib *fib,
			 struct routing_table table)
{
	struct route_list defaults = { 0 };
	bool whole =
		fib_routes_to(search->snapshot, fib, table, &(struct ip_address){ 0 }, &defaults);

	vec_each(route, &defaults)
		if (route->table == table.id)
			add_route(search, route);
	return whole;
}

static void read_family(struct route_search *search, uint8_t version)
{
	struct snapshot *snapshot = search->snapshot;
	const struct fib *fib = fib_of(snapshot, search->net, version);
	struct table *whole = &snapshot->routes.table;

	whole->damaged |= fib->table.damaged;
	if (!fib->table.known && !fib->tables.count)
		table_lacks_types(snapshot->target, whole, NULL);
	vec_each(table, &fib->tables)
		if (!(version == 4 ? add_defaults(search, fib, *table)
				   : fib_visit(snapshot, fib, *table, add_route, search)))
			table_is_damaged(snapshot->target, whole, "the routing table",
					 table->address);
}

static bool add_fib_info(void *context, uint64_t address)
{
	struct snapshot *snapshot = context;
	struct route route = { 0 };
	bool whole = next_hops_of_fib_info(snapshot, address, &route);

	snapshot->routes.has_refusals |= refuses(
		object_read(object_at(snapshot->target, NULL, "fib_info", address), "fib_type")
			.value);
	add_gateways(snapshot, &route);
	scope_free(snapshot->target->scope, route.hops.items);
	return whole;
}

/* Routes with the same next hops share a fib_info, so there are few of those. */
static void walk_fib_infos(struct snapshot *snapshot, uint64_t first, uint64_t count)
{
	struct target *target = snapshot->target;
	struct maybe link = object_offset(object_at(target, NULL, "fib_info", 0), "fib_hash");
	struct buckets buckets = { first, count, target->word_size, .link = link.value };

	if (first && !link.known)
		table_lacks_types(target, &snapshot->routes.table, NULL);
	else if (first && !buckets_walk(target, buckets, add_fib_info, snapshot))
		table_is_damaged(target, &snapshot->routes.table, "the routing table", first);
}

void routes_read(struct snapshot *snapshot)
{
	struct target *target = snapshot->target;

	if (!table_begin(&snapshot->routes.table))
		return;
	vec_each(address, &snapshot->devices->namespaces) {
		struct route_search search = { snapshot, *address };
		struct object net = object_at(target, NULL, "net", *address);

		if (target_cancelled(target))
			return;
		read_family(&search, 4);
		read_family(&search, 6);
		/* Since 6.15. */
		walk_fib_infos(snapshot, object_read(net, "ipv4.fib_info_hash").value,
			       UINT64_C(1)
				       << (object_read(net, "ipv4.fib_info_hash_bits").value & 63));
	}
	walk_fib_infos(snapshot, target_variable(target, "fib_info_hash", target->word_size).value,
		       target_variable(target, "fib_info_hash_size", 4).value);
}
