// SPDX-License-Identifier: GPL-2.0-or-later
#include "evidence/collect.h"

#include "evidence/channels.h"
#include "evidence/coverage.h"
#include "evidence/log.h"
#include "evidence/parts.h"
#include "evidence/pass.h"
#include "evidence/stalls.h"

static void add_gap(struct evidence *evidence, bool is_there, const char *text)
{
	if (is_there)
		*vec_push(evidence->scope, &evidence->gaps) = text;
}

static void list_gaps(struct evidence *evidence, const struct choice *choice)
{
	const struct snapshot *snapshot = evidence->snapshot;
	bool cpus_known = true;

	vec_each(cpu, &snapshot->cpus)
		cpus_known &= cpu->backlog.known && !cpu->damaged;
	add_gap(evidence, !snapshot->devices->complete, "not all devices could be listed");
	add_gap(evidence, !snapshot->hz.known || snapshot->now == NO_TIME,
		"the kernel's clocks are unreadable, so nothing can be dated");
	add_gap(evidence, !snapshot->log_known, "the kernel log is damaged or unreadable");
	add_gap(evidence, snapshot->irqs_damaged,
		"some interrupts' state is damaged or unreadable");
	add_gap(evidence, !cpus_known, "some CPU's state is damaged or unreadable");
	add_gap(evidence, snapshot->sockets_damaged, "some sockets are damaged or unreadable");
	add_gap(evidence, snapshot->neighbours.table.damaged || snapshot->routes.table.damaged,
		"the neighbour or routing tables are damaged");
	add_gap(evidence, snapshot->limits.table.damaged || snapshot->nfqueues.table.damaged,
		"the state of a shared limit or an NFQUEUE is damaged");
	add_gap(evidence, snapshot->rtnl.locked.value && !snapshot->rtnl.owner.address,
		"the RTNL is damaged, or its owner is unreadable");
	add_gap(evidence, choice->damaged, "a trace buffer is damaged or unreadable");
	add_gap(evidence, evidence->coverage.damaged,
		"the trace is damaged, and the lost events could hold a fault");
}

static void add_device(struct evidence *evidence, struct device_evidence *device)
{
	const struct net_device *state = device->state;

	channels_link(device);
	*vec_push(evidence->scope, &evidence->subjects) =
		(struct subject){ .kind = ON_DEVICE, device };
	links_collect(evidence, device);
	receive_collect(evidence, device);
	/* It hands each packet on at once, so nothing can wait in it. */
	if (state->passes_through)
		return;
	vec_each(channel, &device->channels)
		*vec_push(evidence->scope, &evidence->subjects) =
			(struct subject){ .kind = ON_QUEUE, device, channel };
	stalls_collect(evidence, device);
}

struct evidence *evidence_collect(const struct snapshot *snapshot, const struct choice *choice,
				  struct thresholds thresholds)
{
	struct target *target = snapshot->target;
	struct evidence *evidence = scope_new(target->scope, struct evidence);
	size_t count = snapshot->devices->all.count;

	*evidence = (struct evidence){
		.scope = target->scope,
		.snapshot = snapshot,
		.thresholds = thresholds,
		.end = min_u64(snapshot->now, snapshot->panic_began),
		.coverage = { .absence = choice->problem,
			      .from = NO_TIME,
			      .until = NO_TIME,
			      .first_event = NO_TIME,
			      .last_event = NO_TIME },
		.devices = scope_array(target->scope, count, struct device_evidence),
	};
	for (size_t i = 0; i < count; i++) {
		evidence->devices[i].state = &snapshot->devices->all.items[i];
		channels_collect(evidence, &evidence->devices[i]);
	}
	vec_each(route, &snapshot->routes.defaults)
		if (route->hop.device)
			evidence_of(evidence, route->hop.device)->has_default_route = true;
	log_collect(evidence);
	if (!choice->problem && coverage_collect(evidence, choice->trace)) {
		pass_collect(evidence, choice->trace);
		recorder_collect(evidence, choice->trace);
		drops_collect_bursts(evidence);
	}
	/* Damage is only found on the way. */
	evidence->coverage.damaged = choice->trace && buffer_is_damaged(choice->trace->buffer);
	*vec_push(target->scope, &evidence->subjects) = (struct subject){ .kind = ON_MACHINE };
	cpus_collect(evidence);
	rtnl_collect(evidence);
	for (size_t i = 0; i < count && (i % 256 || !target_cancelled(target)); i++)
		add_device(evidence, &evidence->devices[i]);
	sockets_collect(evidence);
	readers_collect(evidence);
	tables_collect(evidence);
	paths_collect(evidence);
	departures_collect(evidence);
	list_gaps(evidence, choice);
	return evidence;
}
