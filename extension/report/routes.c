// SPDX-License-Identifier: GPL-2.0-or-later
/* The `routes` view: rules, routes and neighbours, in the words of ip. */
#include "netdev/fib_text.h"
#include "report/link.h"
#include "report/views.h"

/* Of each namespace. A router has a million. */
#define MAX_SHOWN 200

struct listing {
	struct request *request;
	struct writer writer;
	size_t rows;
};

static bool has_room(struct listing *listing)
{
	return listing->rows++ < MAX_SHOWN || listing->request->json ||
	       listing->request->settings.all;
}

static void begin_part(struct listing *listing, const char *title)
{
	listing->rows = 0;
	print_text(listing->writer, "%s\n", title);
	open_array(listing->writer, title);
}

static void end_part(struct listing *listing)
{
	close_array(listing->writer);
	if (listing->rows > MAX_SHOWN && !listing->request->settings.all)
		print_text(listing->writer, "  and %zu more, which `all` shows\n",
			   listing->rows - MAX_SHOWN);
	if (!listing->rows)
		print_text(listing->writer, "  none\n");
}

static void print_ip(struct writer writer, const char *key, const char *pattern,
		     const struct ip_address *address)
{
	print_string(writer, key, pattern, address->version ? format_address(address).text : NULL);
}

static void list_rule(struct listing *listing, const struct policy_rule *rule, uint8_t version)
{
	struct writer writer = listing->writer;

	if (!has_room(listing))
		return;
	open_object(writer, NULL);
	print_number(writer, "ip_version", "  IPv{}  ", known(version));
	print_number(writer, "priority", NULL, known(rule->priority));
	print_string(writer, "text", "{}\n", format_policy_rule(listing->request->scope, rule));
	close_object(writer);
}

static bool wants_device(const struct listing *listing, const struct net_device *device)
{
	const struct filter *filter = &listing->request->settings.filter;

	return !filter->devices.count || (device && filter_device_name(filter, device->name));
}

static void list_route(void *context, const struct route *route)
{
	struct listing *listing = context;
	struct writer writer = listing->writer;
	bool is_wanted = wants_device(listing, NULL);

	vec_each(hop, &route->hops)
		is_wanted |= wants_device(listing, hop->device);
	if (!is_wanted || !has_room(listing))
		return;
	open_object(writer, NULL);
	print_number(writer, "ip_version", NULL, known(route->to.address.version));
	print_string(writer, "dst", NULL,
		     route->to.length ? format_prefix(&route->to).text : "default");
	print_string(writer, "type", NULL, route_type_name(route->type));
	print_number(writer, "table", NULL, known(route->table));
	print_number(writer, "metric", NULL, known(route->metric));
	open_array(writer, "nexthops");
	for (size_t i = 0; i < route->hops.count && route->type < RTN_BLACKHOLE; i++) {
		const struct next_hop *hop = &route->hops.items[i];

		open_object(writer, NULL);
		print_ip(writer, "gateway", NULL, &hop->gateway);
		print_string(writer, "dev", NULL, hop->device ? hop->device->name : NULL);
		close_object(writer);
	}
	close_array(writer);
	print_string(writer, "text", "  {}\n", format_fib_route(listing->request->scope, route));
	close_object(writer);
}

static int main_first(const void *a, const void *b)
{
	const struct routing_table *first = a, *second = b;
	int order = compare_u64(first->id == RT_TABLE_LOCAL, second->id == RT_TABLE_LOCAL);

	order = order ? order
		      : compare_u64(second->id == RT_TABLE_MAIN, first->id == RT_TABLE_MAIN);
	return order ? order : compare_u64(first->id, second->id);
}

static void list_tables(struct listing *listing, const struct fib *fib)
{
	struct request *request = listing->request;
	VEC(struct routing_table) tables = { 0 };

	vec_each(table, &fib->tables)
		*vec_push(request->scope, &tables) = *table;
	vec_sort(&tables, main_first);
	vec_each(table, &tables)
		if (!fib_visit(request->snapshot, fib, *table, list_route, listing))
			warn(request->target->warnings,
			     "the routing table at 0x%" PRIx64 " is damaged or not all in the dump",
			     table->address);
	if (!fib->table.known)
		warn(request->target->warnings, "the rules or routes of IPv%u are unknown: %s",
		     fib->version, fib->table.problem);
}

static void list_neighbour(struct listing *listing, const struct neighbour *entry)
{
	struct writer writer = listing->writer;

	/* ip leaves these out too: multicast, and the peers of devices that need no ARP. */
	if (!entry->state || entry->state == NUD_NOARP || !wants_device(listing, entry->device) ||
	    !has_room(listing))
		return;

	const char *mac = entry->state & (NUD_INCOMPLETE | NUD_FAILED)
				  ? NULL
				  : neighbour_address(listing->request->snapshot, entry);

	open_object(writer, NULL);
	print_ip(writer, "dst", "  {}", &entry->ip);
	print_string(writer, "dev", " dev {}", entry->device->name);
	print_string(writer, "lladdr", only_if(mac, " lladdr {}"), mac);
	print_string(writer, "state", " {}\n", neighbour_state_name(entry));
	close_object(writer);
}

static void list_namespace(struct request *request, uint64_t net, struct maybe netns)
{
	struct listing listing = { request, .writer = request_writer(request) };
	const struct fib *fibs[] = { fib_of(request->snapshot, net, 4),
				     fib_of(request->snapshot, net, 6) };

	open_object(listing.writer, NULL);
	print_number(listing.writer, "netns",
		     net == request->devices->host_net ? "NETNS {} (the host)\n" : "NETNS {}\n",
		     netns);
	begin_part(&listing, "rules");
	for (size_t i = 0; i < COUNT_OF(fibs); i++)
		vec_each(rule, &fibs[i]->rules)
			list_rule(&listing, rule, fibs[i]->version);
	end_part(&listing);
	begin_part(&listing, "routes");
	for (size_t i = 0; i < COUNT_OF(fibs); i++)
		list_tables(&listing, fibs[i]);
	end_part(&listing);
	begin_part(&listing, "neighbours");
	vec_each(entry, &request->snapshot->neighbours.all)
		if (entry->device->net == net)
			list_neighbour(&listing, entry);
	end_part(&listing);
	close_object(listing.writer);
}

void view_routes(struct request *request)
{
	struct snapshot *snapshot = request_snapshot(request);
	const struct settings *settings = &request->settings;
	bool shows_all = request->json || settings->all || filter_has_devices(&settings->filter);
	struct writer writer = request_writer(request);
	size_t shown = 0, others = 0;

	neighbours_read(snapshot);
	open_array(writer, "routing");
	vec_each(net, &snapshot->devices->namespaces) {
		struct maybe netns = netns_inode(snapshot->devices, *net);

		if (!request_wants_namespace(request, *net, netns) ||
		    target_cancelled(request->target))
			continue;
		others += !shows_all && *net != snapshot->devices->host_net;
		if (!shows_all && *net != snapshot->devices->host_net)
			continue;
		print_text(writer, "%s", shown++ ? "\n" : "");
		list_namespace(request, *net, netns);
	}
	close_array(writer);
	if (others)
		print_text(writer, "\n%zu more namespace%s, which netns= or `all` shows\n", others,
			   plural(others));
}
