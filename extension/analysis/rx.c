// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/rx.h"

#include "events/cursor.h"
#include "util/merge.h"

/* These two bound memory when a softirq never ends, or never starts. */
#define MAX_RUN_LENGTH 16384
#define MAX_RUNS_HELD_BACK 256
/* With no poll or softirq around them, packets this far apart are separate runs. */
#define LONGEST_PAUSE NS_PER_MS
#define IRQ_WAKE_THREAD 2
#define RUNS_BETWEEN_CANCEL_CHECKS 256

/* Shared by all CPUs, so that the next run is built in memory that was just used. */
struct spare_runs {
	struct rx_run **items;
	size_t count, capacity;
};

struct builder {
	struct trace *trace;
	const struct rx_ends *ends;
	struct cursor *cursor;
	uint32_t cpu;
	size_t packets_seen;

	/* The run that is raised and not yet entered, and the one under way. */
	struct rx_run *raised, *active;
	struct rx_irq irq;
	bool in_irq;
	/* The latest interrupt of each line whose handler has woken its thread, oldest first. */
	VEC(struct rx_irq) woken;
	VEC(struct rx_handoff) handoffs;
	uint32_t netif_rx_dev;
	/* Until a softirq begins or ends, one may be under way whose start is lost. */
	enum rx_cut lost_start;

	VEC(struct rx_run *) ready;
	struct spare_runs *spare;
	struct map *segments;
};

static struct rx_run *new_run(struct builder *builder, uint64_t time)
{
	struct rx_run *run = builder->spare->count
				     ? builder->spare->items[--builder->spare->count]
				     : scope_new(builder->trace->scope, struct rx_run);

	run->time = time;
	run->raise = run->entry = run->exit = NO_TIME;
	run->cpu = builder->cpu;
	run->pid = ABSENT;
	run->context = RX_SOFTIRQ;
	run->origin = RX_RAISE_NOT_SEEN;
	run->cut_start = run->cut_end = RX_WHOLE;
	run->irqs.count = run->handoffs.count = run->items.count = 0;
	return run;
}

/* A run may have grown large, and another pass may follow. */
static void free_spare_runs(struct scope *scope, struct spare_runs *spare)
{
	vec_each(run, spare) {
		scope_free(scope, (*run)->irqs.items);
		scope_free(scope, (*run)->handoffs.items);
		scope_free(scope, (*run)->items.items);
	}
	scope_free(scope, spare->items);
}

static void close_run(struct builder *builder, struct rx_run **slot, enum rx_cut cut)
{
	struct rx_run *run = *slot;

	if (!run)
		return;
	*slot = NULL;
	run->cut_end = cut;

	struct rx_run **at = vec_push(builder->trace->scope, &builder->ready);

	/* Latest first, so that the next one to go is at the end. */
	for (; at > builder->ready.items && at[-1]->time <= run->time; at--)
		at[0] = at[-1];
	*at = run;
}

static bool expects_exit(const struct builder *builder)
{
	return builder->active && builder->active->context == RX_SOFTIRQ &&
	       trace_records(builder->trace, EV_SOFTIRQ_EXIT);
}

static void close_active(struct builder *builder, enum rx_cut cut)
{
	close_run(builder, &builder->active, expects_exit(builder) ? cut : RX_WHOLE);
}

static void add_irq(struct builder *builder, const struct rx_irq *irq)
{
	struct scope *scope = builder->trace->scope;

	if (builder->raised && builder->raised->irqs.count == MAX_RUN_LENGTH)
		close_run(builder, &builder->raised, RX_CUT_FOR_LENGTH);
	if (!builder->raised)
		builder->raised = new_run(builder, irq->entry);
	builder->raised->time = min_u64(builder->raised->time, irq->entry);
	vec_each(handoff, &builder->handoffs) {
		handoff->irq_index = builder->raised->irqs.count;
		*vec_push(scope, &builder->raised->handoffs) = *handoff;
	}
	*vec_push(scope, &builder->raised->irqs) = *irq;
}

static void leave_irq(struct builder *builder, uint64_t time)
{
	builder->irq.exit = time;
	if (builder->in_irq && builder->irq.raise != NO_TIME)
		add_irq(builder, &builder->irq);
	builder->in_irq = false;
	builder->handoffs.count = 0;
}

/* Takes that line's interrupt off the list. Its entry is NO_TIME if there was none. */
static struct rx_irq take_woken(struct builder *builder, int32_t number)
{
	struct rx_irq taken = { .entry = NO_TIME };
	size_t kept = 0;

	vec_each(irq, &builder->woken)
		if (irq->number == number)
			taken = *irq;
		else
			builder->woken.items[kept++] = *irq;
	builder->woken.count = kept;
	return taken;
}

static void on_irq_exit(struct builder *builder, const struct event *event)
{
	bool is_its_own = builder->in_irq && event->irq == builder->irq.number;

	leave_irq(builder, is_its_own ? event->time : NO_TIME);
	if (!is_its_own || event->handled != IRQ_WAKE_THREAD || builder->irq.raise != NO_TIME)
		return;
	take_woken(builder, event->irq);
	if (builder->woken.count < MAX_RUNS_HELD_BACK)
		*vec_push(builder->trace->scope, &builder->woken) = builder->irq;
}

/* With PREEMPT_RT or threadirqs, the driver's handler runs in the thread irq/N-NAME. */
static bool join_irq_thread(struct builder *builder, const struct event *raise)
{
	if (!builder->woken.count || (raise->flags & (IN_HARDIRQ | IN_SOFTIRQ)))
		return false;

	const char *comm = comm_of(&builder->trace->comms, raise->pid);
	struct rx_irq irq = { .entry = NO_TIME };

	if (starts_with(comm, "irq/"))
		irq = take_woken(builder, (int32_t)strtol(comm + strlen("irq/"), NULL, 10));
	if (irq.entry == NO_TIME)
		return false;
	irq.raise = raise->time;
	irq.thread = raise->pid;
	add_irq(builder, &irq);
	return true;
}

static enum rx_origin origin_of(const struct builder *builder, const struct event *raise)
{
	if (builder->netif_rx_dev)
		return RX_RAISED_BY_NETIF_RX;
	if (raise->flags & IN_HARDIRQ)
		return RX_RAISED_BY_UNTRACED_IRQ;
	if (builder->active && builder->active->context == RX_SOFTIRQ)
		return RX_RAISED_AGAIN;
	return raise->flags & IN_SOFTIRQ ? RX_RAISED_BY_SOFTIRQ : RX_RAISED_BY_TASK;
}

static void on_raise(struct builder *builder, const struct event *event)
{
	if (builder->in_irq) {
		builder->irq.raise = min_u64(builder->irq.raise, event->time);
	} else if (!join_irq_thread(builder, event) && !builder->raised) {
		builder->raised = new_run(builder, event->time);
		builder->raised->raise = event->time;
		builder->raised->origin = origin_of(builder, event);
		builder->raised->origin_dev = builder->netif_rx_dev;
	}
}

static void begin_softirq(struct builder *builder, const struct event *event)
{
	builder->active = builder->raised ? builder->raised : new_run(builder, event->time);
	builder->active->pid = event->pid;
	if (!builder->raised && trace_records(builder->trace, EV_SOFTIRQ_RAISE))
		builder->active->cut_start = builder->lost_start;
	builder->raised = NULL;
}

/* For a packet, poll or exit with no softirq_entry before it. */
static void begin_unannounced(struct builder *builder, const struct event *event)
{
	bool in_softirq = event->kind == EV_SOFTIRQ_EXIT || (event->flags & IN_SOFTIRQ);

	if (in_softirq && !trace_records(builder->trace, EV_SOFTIRQ_ENTRY)) {
		begin_softirq(builder, event);
		builder->lost_start = RX_WHOLE;
		return;
	}
	builder->active = new_run(builder, event->time);
	builder->active->pid = event->pid;
	if (in_softirq && (builder->lost_start || event->kind == EV_SOFTIRQ_EXIT))
		builder->active->cut_start =
			builder->lost_start ? builder->lost_start : RX_CUT_BY_HOLE;
	else if (in_softirq)
		builder->active->context = RX_OTHER_SOFTIRQ;
	else
		builder->active->context = RX_TASK;

	const char *comm = in_softirq ? "" : comm_of(&builder->trace->comms, event->pid);

	if (starts_with(comm, "napi/") || starts_with(comm, "backlog_napi"))
		builder->active->context = RX_THREADED;
}

static bool belongs_to_active(const struct builder *builder, const struct event *event)
{
	const struct rx_run *run = builder->active;

	if (expects_exit(builder))
		return true;
	if (run->context == RX_SOFTIRQ && run->entry != NO_TIME)
		return event->flags & IN_SOFTIRQ;
	if (run->pid != event->pid)
		return false;
	return !run->items.count || run->context == RX_THREADED || event->kind == EV_POLL ||
	       elapsed(vec_last(&run->items)->time, event->time) < LONGEST_PAUSE;
}

static void split_active(struct builder *builder, const struct event *event)
{
	struct rx_run *rest = new_run(builder, event->time);

	rest->pid = builder->active->pid;
	rest->context = builder->active->context;
	rest->cut_start = RX_CUT_FOR_LENGTH;
	close_run(builder, &builder->active, RX_CUT_FOR_LENGTH);
	builder->active = rest;
}

static void on_item(struct builder *builder, const struct event *event)
{
	if (builder->active && !belongs_to_active(builder, event))
		close_active(builder, RX_WHOLE);
	if (!builder->active)
		begin_unannounced(builder, event);
	if (builder->active->items.count == MAX_RUN_LENGTH)
		split_active(builder, event);

	struct rx_run *run = builder->active;
	struct rx_item *item = vec_push(builder->trace->scope, &run->items);

	item->time = event->time;
	item->address = event->address;
	item->dev = event->name;
	if (event->kind == EV_RECEIVE) {
		item->len = event->len;
		item->flow = event->flow;
		if (event->flow)
			item->segment = trace_segment(builder->trace, builder->segments, event);
		item->end = rx_ends_get(builder->ends, builder->cpu, builder->packets_seen++,
					&item->end_delay);
		return;
	}
	item->is_poll = true;
	item->work = event->work;
	item->budget = event->budget;
	/* A budget of 0 is netpoll, flushing the console. */
	if (run->context == RX_TASK && event->budget)
		run->context = RX_BUSY_POLL;
	if (!expects_exit(builder) && run->entry == NO_TIME)
		close_active(builder, RX_WHOLE);
}

static void on_softirq_boundary(struct builder *builder, const struct event *event)
{
	if (event->kind == EV_SOFTIRQ_ENTRY || !expects_exit(builder))
		close_active(builder, RX_CUT_BY_HOLE);
	if (event->vec == SOFTIRQ_NET_RX && event->kind == EV_SOFTIRQ_ENTRY) {
		begin_softirq(builder, event);
		builder->active->entry = event->time;
	} else if (event->vec == SOFTIRQ_NET_RX) {
		if (!builder->active)
			begin_unannounced(builder, event);
		builder->active->exit = event->time;
		close_active(builder, RX_WHOLE);
	}
	if (event->vec == SOFTIRQ_NET_RX)
		builder->lost_start = RX_WHOLE;
}

static void cut_all(struct builder *builder, enum rx_cut cut)
{
	leave_irq(builder, NO_TIME);
	close_active(builder, cut);
	close_run(builder, &builder->raised, cut);
	builder->woken.count = 0;
}

static void feed(struct builder *builder, const struct event *event)
{
	/* With irq_handler_exit off, the first event outside an interrupt ends the handler. */
	if (builder->in_irq && !(event->flags & IN_HARDIRQ) &&
	    !trace_records(builder->trace, EV_IRQ_EXIT))
		leave_irq(builder, NO_TIME);

	switch (event->kind) {
	case EV_IRQ_ENTRY:
		leave_irq(builder, NO_TIME);
		builder->irq = (struct rx_irq){ event->time, NO_TIME,	  NO_TIME,
						event->irq,  event->name, 0 };
		builder->in_irq = true;
		break;
	case EV_IRQ_EXIT:
		on_irq_exit(builder, event);
		break;
	case EV_SOFTIRQ_RAISE:
		if (event->vec == SOFTIRQ_NET_RX)
			on_raise(builder, event);
		break;
	case EV_SOFTIRQ_ENTRY:
	case EV_SOFTIRQ_EXIT:
		leave_irq(builder, NO_TIME);
		on_softirq_boundary(builder, event);
		break;
	case EV_NETIF_RX:
		if (builder->in_irq && builder->handoffs.count < MAX_RUN_LENGTH)
			*vec_push(builder->trace->scope, &builder->handoffs) =
				(struct rx_handoff){ event->time, event->address, event->name,
						     event->len, 0 };
		break;
	case EV_GAP_BEGIN:
		cut_all(builder, RX_CUT_BY_HOLE);
		builder->lost_start = event->time ? RX_CUT_BY_HOLE : RX_CUT_BY_START;
		break;
	case EV_POLL:
	case EV_RECEIVE:
		on_item(builder, event);
		break;
	default:
		break;
	}
	builder->netif_rx_dev = event->kind == EV_NETIF_RX ? event->name : 0;
}

static bool next_is_ready(const struct builder *builder)
{
	if (!builder->ready.count)
		return false;

	uint64_t time = (*vec_last(&builder->ready))->time;

	return builder->ready.count > MAX_RUNS_HELD_BACK ||
	       ((!builder->in_irq || time <= builder->irq.entry) &&
		(!builder->woken.count || time <= builder->woken.items[0].entry) &&
		(!builder->raised || time <= builder->raised->time) &&
		(!builder->active || time <= builder->active->time));
}

/* Reads on until this CPU's earliest run is complete. NULL when there are no more. */
static struct rx_run *next_run(struct builder *builder)
{
	while (builder->cursor && !next_is_ready(builder)) {
		const struct event *event = cursor_next(builder->cursor);

		if (event) {
			feed(builder, event);
			/* Most threads are not a NIC's, and never raise NET_RX. */
			if (builder->woken.count && builder->ready.count >= MAX_RUNS_HELD_BACK)
				take_woken(builder, builder->woken.items[0].number);
			continue;
		}
		cut_all(builder, RX_CUT_BY_END);
		cursor_close(builder->cursor);
		builder->cursor = NULL;
	}
	return builder->ready.count ? *vec_last(&builder->ready) : NULL;
}

static struct builder builder_for(struct trace *trace, const struct rx_ends *ends,
				  struct cpu_ring *ring, struct spare_runs *spare)
{
	return (struct builder){ .trace = trace,
				 .ends = ends,
				 .cursor = cursor_open(trace, ring, RX_RUN_KINDS),
				 .cpu = ring->cpu,
				 .spare = spare,
				 .lost_start = RX_CUT_BY_START };
}

static uint64_t time_of_next_run(struct builder *builder, bool by_exit)
{
	const struct rx_run *run = next_run(builder);

	if (!run)
		return NO_TIME;
	return by_exit ? known_max(run->time, run->exit) : run->time;
}

static void merge_runs(struct trace *trace, const struct rx_ends *ends, bool by_exit, rx_sink *sink,
		       void *context)
{
	size_t count = trace->buffer->cpus.count;
	struct builder *builders = scope_array(trace->scope, count, struct builder);
	struct spare_runs spare = { 0 };
	struct map segments = { 0 };
	struct merge merge;

	merge_open(trace->scope, &merge, count);
	for (uint32_t i = 0; i < count; i++) {
		builders[i] = builder_for(trace, ends, &trace->buffer->cpus.items[i], &spare);
		builders[i].segments = &segments;
		merge.times[i] = time_of_next_run(&builders[i], by_exit);
	}
	merge_start(&merge);
	for (size_t runs = 1; !merge.done && !trace->target->cancelled; runs++) {
		struct builder *builder = &builders[merge.first];
		struct rx_run *run = builder->ready.items[--builder->ready.count];

		sink(context, run);
		if (runs % RUNS_BETWEEN_CANCEL_CHECKS == 0)
			target_cancelled(trace->target);
		*vec_push(trace->scope, &spare) = run;
		merge_advance(&merge, time_of_next_run(builder, by_exit));
	}
	free_spare_runs(trace->scope, &spare);
}

void rx_each_run(struct trace *trace, const struct rx_ends *ends, rx_sink *sink, void *context)
{
	merge_runs(trace, ends, false, sink, context);
}

void rx_each_run_by_exit(struct trace *trace, const struct rx_ends *ends, rx_sink *sink,
			 void *context)
{
	merge_runs(trace, ends, true, sink, context);
}
