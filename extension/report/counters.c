// SPDX-License-Identifier: GPL-2.0-or-later
/* The `counters` view: what nstat and `ip -s link` would have printed. */
#include "report/link.h"
#include "report/views.h"

#define MAX_NAMESPACES_SHOWN 4
#define MAX_DEVICES_SHOWN 32

static bool folds(const struct request *request)
{
	return !request->json && !request->settings.all;
}

static void print_namespace(struct request *request, uint64_t net, struct maybe netns)
{
	struct writer writer = request_writer(request);
	struct counters counters = snmp_counters(request->snapshot, net);
	size_t zeros = 0, unknown = 0;

	open_object(writer, NULL);
	print_number(writer, "netns", "netns {}", netns);
	print_flag(writer, "host", " (host)", known(net == request->devices->host_net));
	print_text(writer, "\n");
	open_object(writer, "counters");
	vec_each(counter, &counters) {
		if (folds(request) && !counter->count.value) {
			zeros += counter->count.known;
			unknown += !counter->count.known;
			continue;
		}
		print_string(writer, NULL, "  {-36}", counter->name);
		print_number(writer, counter->name, " {14}\n", counter->count);
	}
	close_object(writer);
	if (unknown)
		print_text(writer, "  %zu more are unknown; `all` names them\n", unknown);
	if (zeros)
		print_text(writer, "  %zu more are 0\n", zeros);
	print_text(writer, "\n");
	close_object(writer);
	scope_free(request->scope, counters.items);
}

static void print_namespaces(struct request *request)
{
	struct writer writer = request_writer(request);
	const struct table *table = &request->snapshot->snmp.table;
	size_t most = filter_has_devices(&request->settings.filter) ? MAX_NAMESPACES_SHOWN : 1;
	size_t shown = 0, folded = 0;

	open_array(writer, "namespaces");
	vec_each(net, &request->devices->namespaces) {
		struct maybe netns = field_read(request->target, *net, NET_INODE);

		if (!request_wants_namespace(request, *net, netns) ||
		    target_cancelled(request->target))
			continue;
		if (folds(request) && shown++ >= most)
			folded++;
		else
			print_namespace(request, *net, netns);
	}
	close_array(writer);
	if (table->searched && !table->known)
		warn(request->target->warnings, "the IP, TCP and UDP counters are unknown: %s",
		     table->problem);
	if (folded)
		print_text(writer, "%zu more namespace%s (netns= or `all` shows them)\n\n", folded,
			   plural(folded));
}

static void print_row(struct request *request, const struct net_device *device)
{
	static const enum link_counter columns[2][5] = {
		{ LINK_RX_BYTES, LINK_RX_PACKETS, LINK_RX_ERRORS, LINK_RX_DROPPED,
		  LINK_RX_MISSED_ERRORS },
		{ LINK_TX_BYTES, LINK_TX_PACKETS, LINK_TX_ERRORS, LINK_TX_DROPPED,
		  LINK_TX_CARRIER_ERRORS },
	};
	static const char *const patterns[] = { " {16}", " {13}", " {8}", " {9}", " {14}\n" };
	struct writer writer = request_writer(request);
	const struct link *link = &device->link;
	const char *problem = link->counters_table.problem;
	const char *netns = format_foreign_netns(request, device->net, device->namespace);

	if (*netns)
		print_text(writer, "%s%s\n", device->name, netns);
	for (size_t row = 0; row < COUNT_OF(columns); row++) {
		print_text(writer, "%-12s %s", row || *netns ? "" : device->name,
			   row ? "tx" : "rx");
		for (size_t i = 0; i < COUNT_OF(patterns); i++)
			print_number(writer, NULL, patterns[i], link->counters[columns[row][i]]);
	}
	print_string(writer, NULL, only_if(problem, "             unknown: {}\n"), problem);
}

static void print_device(struct request *request, struct net_device *device)
{
	struct writer writer = request_writer(request);

	link_read_counters(request->snapshot, device);
	if (!request->json) {
		print_row(request, device);
		return;
	}
	open_object(writer, NULL);
	print_string(writer, "dev", NULL, device->name);
	print_number(writer, "netns", NULL, device->namespace);
	for (enum link_counter i = 0; i < LINK_COUNTER_COUNT; i++)
		print_number(writer, link_counter_name(i), NULL, device->link.counters[i]);
	print_string(writer, "problem", NULL, device->link.counters_table.problem);
	close_object(writer);
}

/* 0 for hardware, 1 for what the host stacks on it, and 2 for containers' and guests' devices. */
static int rank_of(const struct request *request, const struct net_device *device)
{
	if (device->bus_address)
		return 0;
	return device->net != request->devices->host_net || device->peer ||
			       same_text(device->driver, "tun")
		       ? 2
		       : 1;
}

static void print_devices(struct request *request)
{
	struct writer writer = request_writer(request);
	size_t shown = 0, folded = 0;

	print_text(writer, "%-15s %16s %13s %8s %9s %14s\n", "device", "bytes", "packets", "errors",
		   "dropped", "missed/carrier");
	open_array(writer, "devices");
	for (int rank = 0; rank <= 2; rank++) {
		vec_each(device, &request->devices->all) {
			if (rank_of(request, device) != rank ||
			    !filter_wants(&request->settings.filter, device) ||
			    target_cancelled(request->target))
				continue;
			if (folds(request) && shown++ >= MAX_DEVICES_SHOWN)
				folded++;
			else
				print_device(request, device);
		}
	}
	close_array(writer);
	if (folded)
		print_text(writer, "%zu more device%s (dev=, netns= or `all` shows them)\n", folded,
			   plural(folded));
}

void view_counters(struct request *request)
{
	request_snapshot(request);
	open_object(request_writer(request), "counters");
	print_namespaces(request);
	print_devices(request);
	close_object(request_writer(request));
}
