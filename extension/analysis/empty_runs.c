// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/empty_runs.h"

#define MOST_IRQS_HELD 4096

/* What the runs of one interrupt name show. */
struct witness {
	uint64_t first_time;
	uint32_t dev; /* 0 for none */
	bool several;
};

struct empty_runs {
	struct trace *trace;
	VEC(struct witness) by_irq;
	VEC(struct rx_run) held;
	size_t irqs_seen;

	/* For the pass in time order. */
	VEC(uint32_t) latest_by_irq;
	empty_run_sink *sink;
	void *context;
};

struct empty_runs *empty_runs_open(struct trace *trace)
{
	struct empty_runs *empty = scope_new(trace->scope, struct empty_runs);

	empty->trace = trace;
	return empty;
}

static bool is_empty(const struct rx_run *run)
{
	return run->irqs.count && !run->items.count && run->exit == NO_TIME;
}

static bool is_witness(const struct rx_run *run)
{
	return run->irqs.count == 1 && run->raise == NO_TIME && run->items.count;
}

static struct witness *witness_of(struct empty_runs *empty, const struct rx_run *run)
{
	return vec_reach(empty->trace->scope, &empty->by_irq, run->irqs.items[0].name);
}

static void hold(struct empty_runs *empty, const struct rx_run *run)
{
	struct scope *scope = empty->trace->scope;

	empty->irqs_seen += run->irqs.count;
	if (empty->irqs_seen > MOST_IRQS_HELD)
		return;

	struct rx_run *copy = vec_push(scope, &empty->held);

	*copy = *run;
	copy->handoffs.count = 0;
	copy->irqs.items = scope_array(scope, run->irqs.count, struct rx_irq);
	memcpy(copy->irqs.items, run->irqs.items, run->irqs.count * sizeof(struct rx_irq));
}

void empty_runs_note(struct empty_runs *empty, const struct rx_run *run)
{
	if (is_empty(run))
		hold(empty, run);
	if (!is_witness(run))
		return;

	struct witness *witness = witness_of(empty, run);

	if (!witness->dev)
		*witness = (struct witness){ run->time, run->items.items[0].dev, false };
	witness->first_time = min_u64(witness->first_time, run->time);
	witness->several |= witness->dev != run->items.items[0].dev;
}

static void take_in_order(void *context, const struct rx_run *run)
{
	struct empty_runs *empty = context;

	if (!is_witness(run) && !is_empty(run))
		return;

	uint32_t irq_name = run->irqs.items[0].name;
	uint32_t *latest = vec_reach(empty->trace->scope, &empty->latest_by_irq, irq_name);

	if (is_witness(run))
		*latest = run->items.items[0].dev;
	else
		empty->sink(empty->context, run, *latest ? *latest : irq_name);
}

void empty_runs_deliver(struct empty_runs *empty, const struct rx_ends *ends, empty_run_sink *sink,
			void *context)
{
	bool needs_order = empty->irqs_seen > MOST_IRQS_HELD;

	vec_each(run, &empty->held)
		needs_order |= witness_of(empty, run)->several;
	if (needs_order) {
		empty->sink = sink;
		empty->context = context;
		trace_plan_passes(empty->trace, 1);
		rx_each_run(empty->trace, ends, take_in_order, empty);
		return;
	}
	vec_each(run, &empty->held) {
		const struct witness *witness = witness_of(empty, run);

		sink(context, run,
		     witness->dev && witness->first_time <= run->time ? witness->dev
								      : run->irqs.items[0].name);
	}
}
