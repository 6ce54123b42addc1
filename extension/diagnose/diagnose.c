// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/diagnose.h"

#include "diagnose/stall_cause.h"
#include "diagnose/verdict.h"

struct checks {
	const struct check **items;
	size_t count, capacity;
};

/* Asks each check that has this function, and counts the object if the user asked about it. */
#define ASK(context, checks, object, counter, function, ...)                                       \
	do {                                                                                       \
		struct location where = (object);                                                  \
                                                                                                   \
		(context)->diagnosis->examined.counter +=                                          \
			is_selected(&(context)->selection, &where);                                \
		vec_each(each, checks)                                                             \
			if (((context)->check = *each)->function)                                  \
				JUDGE(context, where, (*each)->function(context, __VA_ARGS__));    \
	} while (0)

static int by_layer(const void *a, const void *b)
{
	const struct check *first = *(const struct check *const *)a;
	const struct check *second = *(const struct check *const *)b;
	int order = compare_u64(first->layer, second->layer);

	return order ? order : strcmp(first->id, second->id);
}

static struct location at_rx_ring(const struct host_device *device, const struct ring *ring)
{
	struct location at = at_device(device->state);

	vec_each(irq, &device->irqs)
		if (irq->state->number == ring->irq || device->irqs.count == 1)
			at = at_irq(device, irq);
	vec_each(napi, &device->napis)
		if (napi->state->address == ring->napi || device->napis.count == 1)
			at.napi = napi;
	if (at.napi && !at.irq)
		at.irq = at.napi->irq;
	if (at.napi && at.napi->queue != NO_INDEX)
		at.queue = at.napi->queue;
	at.ring = ring;
	return at;
}

static void ask_about_stall(struct context *context, const struct checks *checks,
			    const struct stall *stall)
{
	struct location at = at_channel(stall->device, stall->channel);

	at.name = compose(context, "stall from %s", format_time(stall->episode.began).text);
	for (enum stall_cause cause = 0; cause <= stall->cause; cause++) {
		struct truth holds = stall->causes[cause];

		vec_each(check, checks) {
			context->check = *check;
			if (!same_text((*check)->id, stall_class(cause)))
				continue;
			if (cause == stall->cause)
				JUDGE(context, at, (*check)->on_stall(context, stall));
			else if (context->explain && is_selected(&context->selection, &at))
				*vec_push(context->scope, &context->diagnosis->answers) =
					(struct explained_answer){ at, (*check)->id,
								   ok_if_not(holds, holds.why) };
		}
	}
}

static void ask_about_device(struct context *context, const struct checks *checks,
			     const struct host_device *device)
{
	const struct device_stalls *stalls = stalls_of(context, device);

	ASK(context, checks, at_device(device->state), devices, on_device, device);
	vec_each(napi, &device->napis)
		ASK(context, checks, at_napi(device, napi), napis, on_napi, device, napi);
	vec_each(irq, &device->irqs)
		ASK(context, checks, at_irq(device, irq), irqs, on_irq, device, irq);
	vec_each(ring, &device->state->hardware.rings)
		if (is_rx_ring(device->state, ring))
			ASK(context, checks, at_rx_ring(device, ring), rx_rings, on_rx_ring, device,
			    ring);
	vec_each(txq, &stalls->queues)
		ASK(context, checks, at_channel(device, txq->channel), queues, on_queue, device,
		    txq);
	vec_each(stall, &stalls->all)
		ask_about_stall(context, checks, *stall);
}

struct diagnosis *diagnose(const struct host *host, struct selection selection, bool explain)
{
	struct diagnosis *diagnosis = scope_new(host->scope, struct diagnosis);
	struct context context = { host->scope,		  host,
				   host->state,		  softirqs_find(host),
				   topology_find(host),	  .selection = selection,
				   .explain = explain,	  .at = AT_MACHINE,
				   .diagnosis = diagnosis };
	struct checks checks = { 0 };
	bool left_out = host->left_episodes_out;

	diagnosis->host = host;
	diagnosis->examined.limits = host->state->limits.all.count;
	context.connections = connections_find(context.topology);
	diagnosis->flows = context.flows = flows_find(context.topology, context.connections);
	context.stalls = txq_run(host, context.softirqs, &left_out);
	if (left_out)
		note(&context, "there were more episodes than are kept; the oldest are left out");
	if (surely(host->state->dump.shutting_down))
		note(&context, "%s", host->state->dump.shutting_down.why);
	if (surely(host->state->dump.was_paused))
		note(&context, "%s", host->state->dump.was_paused.why);
	for (const struct check *const *check = __start_check_table; check < __stop_check_table;
	     check++)
		*vec_push(host->scope, &checks) = *check;
	vec_sort(&checks, by_layer);
	vec_each(cpu, &context.softirqs->cpus) {
		struct location at = AT_MACHINE;

		at.cpu = (int32_t)cpu->state->cpu;
		ASK(&context, &checks, at, cpus, on_cpu, cpu);
	}
	vec_each(device, &host->devices)
		ask_about_device(&context, &checks, device);
	vec_each(check, &checks) {
		context.check = *check;
		if (context.check->run)
			context.check->run(&context);
	}
	verdict_find(&context);
	return diagnosis;
}
