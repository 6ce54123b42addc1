// SPDX-License-Identifier: GPL-2.0-or-later
#include "export/excerpt.h"

#include "report/rx_chart.h"
#include "report/tx_chart.h"

#define RUNS_EACH_SIDE 4
#define ROWS_EACH_SIDE 15

struct excerpt {
	struct trace *trace;
	struct filter *filter;
	uint64_t moment;
	uint64_t count_before, count_after;
	struct out *after;
	/* The latest from before the moment, as rings. */
	struct rx_run runs[RUNS_EACH_SIDE];
	struct tx_packet rows[ROWS_EACH_SIDE];
	struct tx_summary summary;
};

static struct excerpt *open_excerpt(struct trace *trace, struct filter *filter, uint64_t moment)
{
	struct excerpt *excerpt = scope_new(trace->scope, struct excerpt);

	excerpt->trace = excerpt->summary.trace = trace;
	excerpt->filter = filter;
	excerpt->moment = moment;
	excerpt->after = out_open_memory(trace->scope);
	return excerpt;
}

static void put_after(struct out *out, const struct excerpt *excerpt, const char *what,
		      uint64_t shown)
{
	if (excerpt->moment == NO_TIME)
		return;
	out_printf(out, "======== %s: the stall begins; %s after it: %" PRIu64,
		   format_point(excerpt->trace, excerpt->moment).text, what, excerpt->count_after);
	if (excerpt->count_after > shown)
		out_printf(out, ", the first %" PRIu64 " shown", shown);
	out_text(out, " ========\n");
	out_text(out, out_memory_text(excerpt->after));
}

/* A run's arrays go back to its builder, so the copy keeps arrays of its own. */
static void copy_run(struct scope *scope, struct rx_run *copy, const struct rx_run *run)
{
	struct rx_run old = *copy;

	*copy = *run;
	copy->irqs = old.irqs;
	copy->handoffs = old.handoffs;
	copy->items = old.items;
	copy->irqs.count = copy->handoffs.count = copy->items.count = 0;
	vec_each(irq, &run->irqs)
		*vec_push(scope, &copy->irqs) = *irq;
	vec_each(handoff, &run->handoffs)
		*vec_push(scope, &copy->handoffs) = *handoff;
	vec_each(item, &run->items)
		*vec_push(scope, &copy->items) = *item;
}

static void take_run(void *context, const struct rx_run *run)
{
	struct excerpt *excerpt = context;

	if (!rx_is_wanted(excerpt->filter, excerpt->trace, run))
		return;
	if (run->time < excerpt->moment)
		copy_run(excerpt->trace->scope,
			 &excerpt->runs[excerpt->count_before++ % RUNS_EACH_SIDE], run);
	else if (excerpt->count_after++ < RUNS_EACH_SIDE)
		rx_chart_run(excerpt->after, excerpt->trace, excerpt->filter, run);
}

const char *excerpt_rx(struct trace *trace, struct filter *filter, uint64_t moment)
{
	struct excerpt *excerpt = open_excerpt(trace, filter, moment);
	struct out *out = out_open_memory(trace->scope);

	rx_each_run(trace, rx_ends_collect(trace), take_run, excerpt);
	if (!excerpt->count_before && !excerpt->count_after)
		return NULL;
	for (uint64_t i = elapsed(RUNS_EACH_SIDE, excerpt->count_before); i < excerpt->count_before;
	     i++)
		rx_chart_run(out, trace, filter, &excerpt->runs[i % RUNS_EACH_SIDE]);
	put_after(out, excerpt, "runs", RUNS_EACH_SIDE);
	return out_memory_text(out);
}

static void take_packet(void *context, const struct tx_packet *packet)
{
	struct excerpt *excerpt = context;

	if (!tx_is_wanted(excerpt->filter, excerpt->trace, packet))
		return;
	tx_summary_add(&excerpt->summary, packet);
	if (!tx_chart_has_row(excerpt->trace, packet))
		return;
	/* The packet that a stall began with was queued before it, and is freed after. */
	if (known_max(tx_time(packet), packet->ended) <= excerpt->moment)
		excerpt->rows[excerpt->count_before++ % ROWS_EACH_SIDE] = *packet;
	else if (excerpt->count_after++ < ROWS_EACH_SIDE)
		tx_chart_row(excerpt->after, excerpt->trace, packet);
}

const char *excerpt_tx(struct trace *trace, const struct devices *devices, struct filter *filter,
		       uint64_t moment)
{
	struct excerpt *excerpt = open_excerpt(trace, filter, moment);
	struct out *out = out_open_memory(trace->scope);

	tx_each(trace, devices, take_packet, excerpt);
	if (!excerpt->summary.queued && !excerpt->summary.unqueued)
		return NULL;
	tx_chart_header(out);
	for (uint64_t i = elapsed(ROWS_EACH_SIDE, excerpt->count_before); i < excerpt->count_before;
	     i++)
		tx_chart_row(out, trace, &excerpt->rows[i % ROWS_EACH_SIDE]);
	put_after(out, excerpt, "finished packets", ROWS_EACH_SIDE);
	tx_chart_summary(out, &excerpt->summary);
	return out_memory_text(out);
}
