// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/host_analyse.h"

#include "analysis/carrier.h"
#include "analysis/channels.h"
#include "analysis/coverage.h"
#include "analysis/drop_bursts.h"
#include "analysis/log.h"
#include "analysis/pass.h"
#include "analysis/queued.h"
#include "analysis/watcher.h"

static void read_tables(struct snapshot *snapshot)
{
	links_read(snapshot);
	sockets_read(snapshot);
	limits_read(snapshot);
	neighbours_read(snapshot);
	taps_read(snapshot);
	nfqueues_read(snapshot);
	xdp_sockets_read(snapshot);
	unregistering_read(snapshot);
	hooks_read(snapshot);
	storage_read(snapshot);
	vec_each(device, &snapshot->devices->all)
		if (device->bus_address && !device_should_work(device))
			link_read_counters(snapshot, device);
}

static void add_gap(struct host *host, bool is_there, const char *text)
{
	if (is_there)
		*vec_push(host->scope, &host->gaps) = text;
}

/* A source that the kernel has, by a function that uses it, is a gap if it cannot be found. */
static void list_missing_sources(struct host *host)
{
	static const struct {
		const char *symbol, *user, *name;
	} sources[] = {
		{ "rtnl_mutex", "rtnl_lock", "the RTNL" },
		{ "arp_tbl", "arp_rcv", "the ARP table" },
		{ "tcp_hashinfo", "tcp_v4_rcv", "the sockets" },
		{ "global_trace", "tracing_on", "the trace buffers" },
		{ "btf_modules", "btf_module_notify", "the modules' types" },
	};
	struct target *target = host->state->target;

	for (size_t i = 0; i < COUNT_OF(sources); i++)
		if (!target_symbol(target, sources[i].symbol).known &&
		    target_symbol(target, sources[i].user).known)
			lines_add(host->scope, &host->gaps,
				  "%s cannot be found, as the symbol %s is missing",
				  sources[i].name, sources[i].symbol);
}

static void list_gaps(struct host *host, const struct choice *choice)
{
	const struct snapshot *snapshot = host->state;
	bool cpus_known = true;

	add_gap(host, snapshot->target->lack, snapshot->target->lack);
	if (snapshot->target->has_no_state)
		return;
	vec_each(cpu, &snapshot->cpus)
		cpus_known &= cpu->backlog.known && !cpu->damaged;
	add_gap(host, !snapshot->devices->complete, "not all devices could be listed");
	add_gap(host, !snapshot->hz.known || snapshot->now == NO_TIME,
		"the kernel's clocks are unreadable, so nothing can be dated");
	add_gap(host, !snapshot->log_known, "the kernel log is damaged or unreadable");
	add_gap(host, snapshot->irqs_damaged, "some interrupts' state is damaged or unreadable");
	add_gap(host, !cpus_known, "some CPU's state is damaged or unreadable");
	add_gap(host,
		snapshot->inet.table.damaged || snapshot->files.table.damaged ||
			snapshot->xdp_sockets.table.damaged,
		"some sockets are damaged or unreadable");
	add_gap(host, snapshot->neighbours.table.damaged || snapshot->routes.table.damaged,
		"the neighbour or routing tables are damaged");
	add_gap(host, snapshot->limits.table.damaged || snapshot->nfqueues.table.damaged,
		"the state of a shared limit or an NFQUEUE is damaged");
	add_gap(host, snapshot->rtnl.locked.value && !snapshot->rtnl.owner.address,
		"the RTNL is damaged, or its owner is unreadable");
	add_gap(host, choice->damaged, "a trace buffer is damaged or unreadable");
	add_gap(host, host->coverage.damaged,
		"the trace is damaged, and the lost events could hold a fault");
}

static void mark_on_wire(struct host *host, const struct net_device *nic)
{
	struct device_list stack = device_and_uppers(host->scope, nic);

	vec_each(device, &stack)
		host_device(host, *device)->is_on_wire = true;
	scope_free(host->scope, stack.items);
}

struct host *host_analyse(struct snapshot *snapshot, const struct choice *choice,
			  struct thresholds thresholds)
{
	struct target *target = snapshot->target;
	struct host *host = scope_new(target->scope, struct host);
	size_t count = snapshot->devices->all.count;

	if (!target->has_no_state)
		read_tables(snapshot);
	*host = (struct host){
		.scope = target->scope,
		.state = snapshot,
		.reader = snapshot,
		.thresholds = thresholds,
		.end = snapshot->dump.stopped_at,
		.coverage = { .absence = choice->problem,
			      .from = NO_TIME,
			      .until = NO_TIME,
			      .first_event = NO_TIME,
			      .last_event = NO_TIME },
		.devices = { scope_array(target->scope, count, struct host_device), count, count },
	};
	for (size_t i = 0; i < count; i++) {
		host->devices.items[i].state = &snapshot->devices->all.items[i];
		channels_collect(host, &host->devices.items[i]);
	}
	log_collect(host);
	if (!choice->problem && coverage_collect(host, choice->trace)) {
		pass_collect(host, choice->trace);
		watcher_collect(host, choice->trace);
		drop_bursts_collect(host);
	}
	/* Damage is only found on the way. */
	host->coverage.damaged = choice->trace && buffer_is_damaged(choice->trace->buffer);
	vec_each(device, &host->devices) {
		channels_link(device);
		carrier_collect(host, device);
		if (device->state->bus_address)
			mark_on_wire(host, device->state);
		if (!device->state->is_noqueue && !target_cancelled(target))
			queued_collect(host, snapshot, device);
	}
	list_gaps(host, choice);
	list_missing_sources(host);
	return host;
}
