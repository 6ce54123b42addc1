// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/tables.h"

#include "report/link.h"
#include "util/text.h"

#define MAX_NAMED 2
/* From this share of a limit on, the text names the process that holds most. */
#define NOTABLE_PERCENT 50

/* Opens the table's array. If it is not known, writes null or a line that says why instead. */
static bool open_table(struct request *request, const char *key, const struct table *table,
		       struct lines *lines)
{
	if (table->known) {
		open_array(request_writer(request), key);
		return true;
	}
	print_string(request_writer(request), key, NULL, NULL);
	lines_add(request->scope, lines, "unknown: %s", table->problem);
	return false;
}

static void print_device(struct writer writer, const struct net_device *device, struct maybe netns)
{
	print_string(writer, "dev", NULL, device ? device->name : NULL);
	print_number(writer, "netns", NULL, netns);
}

static void print_route(struct writer writer, const struct default_route *route)
{
	const struct next_hop *hop = &route->hop;

	open_object(writer, NULL);
	print_index(writer, "ip_version", NULL, route->version);
	print_string(writer, "gateway", NULL,
		     hop->gateway.version ? format_address(&hop->gateway).text : NULL);
	print_device(writer, hop->device, route->netns);
	print_index(writer, "table", NULL, route->table);
	print_index(writer, "metric", NULL, route->metric);
	print_flag(writer, "dead", NULL, known(hop->dead));
	print_flag(writer, "link_down", NULL, known(hop->link_down));
	close_object(writer);
}

static const char *format_route(struct request *request, const struct default_route *route)
{
	struct scope *scope = request->scope;
	const struct next_hop *hop = &route->hop;

	return scope_printf(
		scope, "%s%s%s dev %s%s%s%s%s%s",
		route->version == 4 ? "default" : "default (IPv6)",
		hop->gateway.version ? " via " : "",
		hop->gateway.version ? format_address(&hop->gateway).text : "",
		hop->device ? hop->device->name : "unknown",
		route->table == MAIN_TABLE ? "" : scope_printf(scope, " table %u", route->table),
		route->metric ? scope_printf(scope, " metric %u", route->metric) : "",
		hop->dead ? " DEAD" : "", hop->link_down ? " LINKDOWN" : "",
		format_foreign_netns(request, route->net, route->netns));
}

struct lines summarize_routes(struct request *request, size_t most)
{
	const struct routes *routes = &request->snapshot->routes;
	const struct filter *filter = &request->settings.filter;
	struct lines lines = { 0 }, others = { 0 };
	size_t count = 0;

	routes_read(request->snapshot);
	if (!open_table(request, "default_routes", &routes->table, &lines))
		return lines;
	vec_each(route, &routes->defaults) {
		if (!request_wants_namespace(request, route->net, route->netns))
			continue;
		print_route(request_writer(request), route);
		count++;
		if (route->net == request->devices->host_net || filter_has_devices(filter))
			*vec_push(request->scope, route->table == MAIN_TABLE ? &lines : &others) =
				format_route(request, route);
	}
	close_array(request_writer(request));
	vec_each(line, &others)
		*vec_push(request->scope, &lines) = *line;
	if (!lines.count)
		lines_add(request->scope, &lines, "%s",
			  routes->table.damaged ? "unknown: a table is damaged"
						: "no default route");
	else
		count -= lines.count = min_u64(lines.count, most - 1);
	if (count)
		lines_add(request->scope, &lines, "and %zu more, which `json` lists", count);
	return lines;
}

static void print_limit(struct writer writer, const struct limit *limit)
{
	const struct process *user = limit->top_user;

	open_object(writer, NULL);
	print_string(writer, "name", NULL, limit->name);
	print_string(writer, "sysctl", NULL, limit->sysctl);
	print_number(writer, "netns", NULL, limit->netns);
	print_number(writer, "used", NULL, limit->used);
	print_number(writer, "limit", NULL, limit->most);
	print_string(writer, "unit", NULL, limit->unit);
	print_index(writer, "pid", NULL, user ? user->pid : NO_INDEX);
	print_string(writer, "comm", NULL, user ? user->comm : NULL);
	print_number(writer, "held", NULL, user ? known(limit->top_use) : UNKNOWN);
	open_object(writer, "failures");
	vec_each(failure, &limit->failures)
		print_number(writer, failure->name, NULL, failure->count);
	close_object(writer);
	print_string(writer, "problem", NULL, limit->problem);
	close_object(writer);
}

/* One that is unknown may be the fullest. */
static double share_of(const struct limit *limit)
{
	if (limit->problem)
		return 1;
	return (double)limit->used.value / (double)max_u64(limit->most.value, 1);
}

static const char *format_limit(struct request *request, const struct limit *limit)
{
	struct scope *scope = request->scope;
	const struct process *user = limit->top_user;
	unsigned percent = (unsigned)min_u64((uint64_t)(100 * share_of(limit)), 9999);

	if (limit->problem)
		return scope_printf(scope, "%-19s unknown: %s", limit->name, limit->problem);
	return scope_printf(scope, "%-19s %3u%%  %" PRIu64 " of %" PRIu64 " %s%s%s", limit->name,
			    percent, limit->used.value, limit->most.value, limit->unit,
			    format_foreign_netns(request, limit->net, limit->netns),
			    user && percent >= NOTABLE_PERCENT
				    ? scope_printf(scope, "; %s pid %d has %" PRIu64, user->comm,
						   user->pid, limit->top_use)
				    : "");
}

struct lines summarize_limits(struct request *request)
{
	const struct limits *limits = &request->snapshot->limits;
	const struct limit *fullest[LIMIT_PORTS_TO_PEER + 1] = { 0 };
	struct lines lines = { 0 };
	size_t unused = 0;

	limits_read(request->snapshot);
	if (!open_table(request, "limits", &limits->table, &lines))
		return lines;
	vec_each(limit, &limits->all) {
		const struct limit **best = &fullest[min_u64(limit->kind, LIMIT_PORTS_TO_PEER)];

		if (limit->net && !request_wants_namespace(request, limit->net, limit->netns))
			continue;
		print_limit(request_writer(request), limit);
		if (!*best || share_of(limit) > share_of(*best))
			*best = limit;
	}
	close_array(request_writer(request));
	for (size_t i = 0; i < COUNT_OF(fullest); i++) {
		if (fullest[i] && request->out->is_for_ticket && share_of(fullest[i]) < 0.01)
			unused++;
		else if (fullest[i])
			*vec_push(request->scope, &lines) = format_limit(request, fullest[i]);
	}
	if (unused)
		lines_add(request->scope, &lines, "%zu %sunder 1%%", unused,
			  lines.count ? "more " : "");
	return lines;
}

static void print_neighbour(struct request *request, const struct neighbour *neighbour)
{
	struct writer writer = request_writer(request);

	open_object(writer, NULL);
	print_string(writer, "ip", NULL, format_address(&neighbour->ip).text);
	print_device(writer, neighbour->device, neighbour->device->namespace);
	print_string(writer, "state", NULL, neighbour_state_name(neighbour));
	print_flag(writer, "gateway", NULL,
		   neighbour->is_gateway || request->snapshot->routes.table.known
			   ? known(neighbour->is_gateway)
			   : UNKNOWN);
	print_duration(writer, "updated_ns", NULL, neighbour->updated_age);
	print_duration(writer, "used_ns", NULL, neighbour->used_age);
	print_duration(writer, "confirmed_ns", NULL, neighbour->confirmed_age);
	print_index(writer, "probes", NULL, neighbour->probes);
	print_index(writer, "queued_packets", NULL, neighbour->queued_packets);
	print_index(writer, "queued_bytes", NULL, neighbour->queued_bytes);
	print_address(writer, "address", NULL, neighbour->address);
	close_object(writer);
}

struct lines summarize_neighbours(struct request *request)
{
	const struct neighbours *neighbours = &request->snapshot->neighbours;
	struct scope *scope = request->scope;
	struct lines lines = { 0 }, gateways = { 0 };
	size_t count = 0, unresolved = 0;

	neighbours_read(request->snapshot);
	if (!open_table(request, "neighbours", &neighbours->table, &lines))
		return lines;
	vec_each(neighbour, &neighbours->all) {
		bool has_failed = neighbour->state & (NUD_INCOMPLETE | NUD_FAILED);

		if (!filter_wants(&request->settings.filter, neighbour->device))
			continue;
		if (request->json)
			print_neighbour(request, neighbour);
		count++;
		unresolved += has_failed;
		if (has_failed && neighbour->is_gateway)
			lines_add(scope, &gateways, "%s", format_address(&neighbour->ip).text);
	}
	close_array(request_writer(request));
	lines_add(scope, &lines, "%zu%s, %zu unresolved%s%s", count,
		  neighbours->table.damaged ? " or more" : "", unresolved,
		  !gateways.count	? ""
		  : gateways.count == 1 ? ", with the gateway "
					: ", with the gateways ",
		  lines_join(scope, &gateways, MAX_NAMED));
	return lines;
}

static void print_nfqueue(struct writer writer, const struct nfqueue *queue)
{
	open_object(writer, NULL);
	print_index(writer, "queue", NULL, queue->number);
	print_number(writer, "netns", NULL, queue->netns);
	print_index(writer, "queued", NULL, queue->queued);
	print_index(writer, "limit", NULL, queue->most);
	print_index(writer, "dropped", NULL, queue->dropped);
	print_index(writer, "user_dropped", NULL, queue->user_dropped);
	print_flag(writer, "fails_open", NULL, known(queue->fails_open));
	print_index(writer, "portid", NULL, queue->portid);
	print_holders(writer, NULL, &queue->holders);
	print_address(writer, "address", NULL, queue->address);
	close_object(writer);
}

struct lines summarize_nfqueues(struct request *request)
{
	const struct nfqueues *queues = &request->snapshot->nfqueues;
	const struct nfqueue *longest = NULL;
	struct scope *scope = request->scope;
	struct lines lines = { 0 };
	size_t count = 0;

	nfqueues_read(request->snapshot);
	if (!open_table(request, "nfqueues", &queues->table, &lines))
		return lines;
	vec_each(queue, &queues->all) {
		if (!request_wants_namespace(request, queue->net, queue->netns))
			continue;
		print_nfqueue(request_writer(request), queue);
		count++;
		if (!longest || queue->queued > longest->queued)
			longest = queue;
	}
	close_array(request_writer(request));
	if (longest)
		lines_add(scope, &lines, "%u%s holds %u of %u packets for %s%s", longest->number,
			  format_foreign_netns(request, longest->net, longest->netns),
			  longest->queued, longest->most,
			  longest->holders.count ? longest->holders.items->process->comm
						 : "an unknown process",
			  count > 1 ? scope_printf(scope, "; it is the longest of %zu", count)
				    : "");
	return lines;
}
