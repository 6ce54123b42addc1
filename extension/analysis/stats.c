// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/stats.h"

#include "analysis/tx_summary.h"
#include "events/cursor.h"

_Static_assert(!(RX_END_KINDS & ~TX_KINDS), "one stream feeds both trackers");

static const char *const stage_names[STAGE_COUNT][2] = {
	{ "irq_to_softirq", "irq to softirq" },
	{ "softirq_to_receive", "softirq to receive" },
	{ "receive_to_application", "receive to application" },
	{ "qdisc", "qdisc" },
	{ "driver", "driver" },
};

const char *stage_key(enum stage stage)
{
	return stage_names[stage][0];
}

const char *stage_title(enum stage stage)
{
	return stage_names[stage][1];
}

static struct stats_group *add_group(struct stats *stats, uint32_t dev, int32_t part)
{
	struct scope *scope = stats->trace->scope;

	if (stats->plan.detailed && !map_get(stats->plan.detailed, dev))
		return NULL;

	struct stats_group *group = scope_new(scope, struct stats_group);

	group->dev = dev;
	group->part = part;
	group->is_hardware =
		trace_device(stats->trace, dev) && trace_device(stats->trace, dev)->bus_address;
	for (size_t i = 0; stats->plan.detailed && i < SERIES_COUNT; i++)
		group->series[i] = scope_array(scope, stats->timeline.slices, double);
	map_put(scope, &stats->by_key, queue_key(dev, part), group);
	return *vec_push(scope, &stats->groups) = group;
}

static inline struct stats_group *latest_group(const struct stats *stats, uint32_t dev)
{
	return vec_get(&stats->latest_by_name, dev);
}

static struct stats_group *look_up_group(struct stats *stats, uint32_t dev, int32_t part)
{
	struct stats_group *group = map_get(&stats->by_key, queue_key(dev, part));

	if (!group)
		group = add_group(stats, dev, part);
	return *vec_reach(stats->trace->scope, &stats->latest_by_name, dev) = group;
}

/* NULL for a device that the plan leaves out. */
static inline struct stats_group *group_of(struct stats *stats, uint32_t dev, int32_t queue,
					   uint32_t cpu)
{
	int32_t part = stats->plan.by == BY_QUEUE ? queue
		       : stats->plan.by == BY_CPU ? (int32_t)cpu
						  : NO_INDEX;
	struct stats_group *group = latest_group(stats, dev);

	return group && group->part == part ? group : look_up_group(stats, dev, part);
}

/* Of equally slow packets, the earliest is shown, whatever order they come in. */
static inline bool ranks_before(const struct slow_packet *a, const struct slow_packet *b)
{
	return a->span != b->span ? a->span > b->span : a->time < b->time;
}

static inline void add_span(struct stats *stats, struct stage_stats *stage,
			    struct slow_packet packet)
{
	size_t at = stage_slowest_count(stage);

	if (packet.span == NO_TIME) {
		stage->untimed[UNTIMED_NOT_SEEN]++;
		return;
	}
	histogram_add(stats->trace->scope, &stage->spans, packet.span);
	if (packet.span < stage->slow_from)
		return;
	for (; at && ranks_before(&packet, &stage->slowest[at - 1]); at--)
		if (at < SLOWEST_KEPT)
			stage->slowest[at] = stage->slowest[at - 1];
	if (at < SLOWEST_KEPT)
		stage->slowest[at] = packet;
	stage->slow_from = stage->slowest[SLOWEST_KEPT - 1].span;
}

static void add_unfinished(struct stage_stats *stage, uint64_t age)
{
	stage->untimed[UNTIMED_UNFINISHED]++;
	stage->oldest_unfinished = max_u64(stage->oldest_unfinished, age);
}

static void add_to_series(const struct stats *stats, struct stats_group *group, enum series series,
			  uint64_t time, uint64_t amount)
{
	const struct timeline *timeline = &stats->timeline;

	if (time < timeline->from || time > timeline->until || amount == NO_TIME)
		return;

	double *value = &group->series[series][timeline_slice(timeline, time)];

	if (series < SERIES_LONGEST_RX)
		*value += (double)amount;
	else if ((double)amount > *value)
		*value = (double)amount;
}

static void add_sent(void *context, const struct tx_packet *packet)
{
	struct stats *stats = context;
	struct trace *trace = stats->trace;
	struct stats_group *group =
		tx_is_wanted(stats->filter, trace, packet)
			? group_of(stats, packet->dev, packet->queue, packet->cpu)
			: NULL;

	if (!group)
		return;

	struct stage_stats *qdisc = &group->stages[STAGE_QDISC];
	struct stage_stats *driver = &group->stages[STAGE_DRIVER];
	const uint64_t handed = tx_handed_at(packet);
	const uint64_t end = tx_is_unfinished(packet) ? trace->last_time : packet->ended;
	/* A packet that is split leaves the qdisc by being freed; its segments go on. */
	const uint64_t left_qdisc = handed != NO_TIME || !tx_sees_handing(trace) ? handed : end;
	struct slow_packet slow = { elapsed(packet->queued, left_qdisc), tx_time(packet),
				    packet->address, packet->len, packet->cpu };

	if (packet->outcome == TX_IN_QDISC)
		add_unfinished(qdisc, slow.span);
	else if (packet->outcome == TX_DROPPED && handed == NO_TIME)
		qdisc->untimed[UNTIMED_DROPPED]++;
	else
		add_span(stats, qdisc, slow);
	level_add(trace->scope, &group->in_qdisc, &stats->timeline, packet->queued, left_qdisc);
	if (stats->plan.detailed && !tx_is_unfinished(packet))
		add_to_series(stats, group, SERIES_LONGEST_TX, slow.time, elapsed(slow.time, end));
	if (handed == NO_TIME)
		return;

	slow.span = elapsed(handed, end);
	if (packet->outcome == TX_IN_DRIVER)
		add_unfinished(driver, slow.span);
	else if (packet->outcome == TX_DROPPED)
		driver->untimed[UNTIMED_DROPPED]++;
	else
		add_span(stats, driver, slow);
	level_add(trace->scope, &group->in_driver, &stats->timeline, handed, end);
	if (stats->plan.detailed)
		add_to_series(stats, group, SERIES_SENT, handed, 1);
}

/* A run counts once for each device that it served. */
static void add_run_once(struct stats *stats, struct stats_group *group, const struct rx_run *run)
{
	struct stage_stats *stage = &group->stages[STAGE_IRQ_TO_SOFTIRQ];

	if (group->last_run == stats->runs)
		return;
	group->last_run = stats->runs;
	if (run->irqs.count && run->cut_end == RX_CUT_BY_END && !run->items.count &&
	    run->entry == NO_TIME)
		add_unfinished(stage, elapsed(run->irqs.items[0].entry, stats->trace->last_time));
	else if (run->irqs.count)
		add_span(stats, stage,
			 (struct slow_packet){
				 .span = rx_irq_delay(run), .time = run->time, .cpu = run->cpu });
	else if (run->context != RX_SOFTIRQ || run->origin != RX_RAISE_NOT_SEEN)
		stage->untimed[UNTIMED_BYPASSED]++;
	else
		stage->untimed[UNTIMED_NOT_SEEN]++;
	if (!stats->plan.detailed)
		return;
	/* An interrupt of no known device is put down to those that its run served. */
	vec_each(irq, &run->irqs)
		if (!map_get(stats->plan.irq_owners, stats_irq_key(irq->name, irq->number)))
			add_to_series(stats, group, SERIES_INTERRUPTS, irq->entry, 1);
}

static void add_received(struct stats *stats, struct stats_group *group, const struct rx_run *run,
			 const struct rx_item *packet)
{
	struct stage_stats *softirq = &group->stages[STAGE_SOFTIRQ_TO_RECEIVE];
	struct stage_stats *application = &group->stages[STAGE_RECEIVE_TO_APPLICATION];
	struct slow_packet slow = { elapsed(run->entry, packet->time), run->time, packet->address,
				    packet->len, run->cpu };

	if (run->context == RX_SOFTIRQ)
		add_span(stats, softirq, slow);
	else
		softirq->untimed[UNTIMED_BYPASSED]++;
	slow.span = packet->end_delay;
	if (rx_was_read(packet) || packet->end->kind == RX_END_NOT_SEEN)
		add_span(stats, application, slow);
	else
		application->untimed[packet->end->kind == RX_END_DROPPED ? UNTIMED_DROPPED
									 : UNTIMED_BYPASSED]++;
	if (!stats->plan.detailed)
		return;
	add_to_series(stats, group, SERIES_RECEIVED, packet->time, 1);
	add_to_series(stats, group, SERIES_LONGEST_RX, packet->time,
		      packet->time - run->time + (rx_was_read(packet) ? packet->end_delay : 0));
}

/* A run that never polled names no device, so it goes to the one that its IRQ last led to. */
static void add_if_empty(struct stats *stats, const struct rx_run *run)
{
	if (!run->irqs.count)
		return;

	uint32_t irq_name = run->irqs.items[0].name;
	uint32_t *latest = vec_reach(stats->trace->scope, &stats->device_by_irq, irq_name);
	struct rx_item stand_in = { .dev = *latest ? *latest : irq_name, .is_poll = true };
	struct stats_group *group;

	if (run->irqs.count == 1 && run->raise == NO_TIME && run->items.count)
		*latest = run->items.items[0].dev;
	if (!run->items.count && run->exit == NO_TIME &&
	    rx_packet_is_wanted(stats->filter, stats->trace, run, &stand_in) &&
	    (group = group_of(stats, stand_in.dev, NO_INDEX, run->cpu)))
		add_run_once(stats, group, run);
}

static void add_run(void *context, const struct rx_run *run)
{
	struct stats *stats = context;
	struct stats_group *group;

	stats->runs++;
	add_if_empty(stats, run);
	vec_each(item, &run->items) {
		if (!rx_packet_is_wanted(stats->filter, stats->trace, run, item) ||
		    !(group = group_of(stats, item->dev, NO_INDEX, run->cpu)))
			continue;
		add_run_once(stats, group, run);
		if (item->is_poll) {
			group->polls++;
			group->polls_lack_budget |= item->budget == ABSENT;
			group->full_polls += item->budget > 0 && item->work >= item->budget;
		} else {
			add_received(stats, group, run, item);
		}
	}
}

static void add_interrupt(struct stats *stats, const struct event *event)
{
	const uint32_t *owner =
		map_get(stats->plan.irq_owners, stats_irq_key(event->name, event->irq));
	struct stats_group *group = owner && filter_cpu(stats->filter, event->cpu)
					    ? group_of(stats, *owner, NO_INDEX, event->cpu)
					    : NULL;

	if (group)
		add_to_series(stats, group, SERIES_INTERRUPTS, event->time, 1);
}

static void feed(void *context, const struct event *event)
{
	struct stats *stats = context;

	tx_feed(stats->tx, event);
	rx_ends_feed(stats->ends, event);
	if (event->kind == EV_IRQ_ENTRY)
		add_interrupt(stats, event);
}

struct named_group {
	const char *name;
	struct stats_group *group;
};

static int by_name_and_part(const void *a, const void *b)
{
	const struct named_group *first = a, *second = b;
	int order = strcmp(first->name, second->name);

	order = order ? order : compare_u64(first->group->dev, second->group->dev);
	return order ? order : first->group->part - second->group->part;
}

static void finish_groups(struct stats *stats)
{
	VEC(struct named_group) named = { 0 };

	vec_each(group, &stats->groups) {
		level_finish(&(*group)->in_qdisc, &stats->timeline);
		level_finish(&(*group)->in_driver, &stats->timeline);
		*vec_push(stats->trace->scope, &named) =
			(struct named_group){ trace_name(stats->trace, (*group)->dev), *group };
	}
	vec_sort(&named, by_name_and_part);
	for (size_t i = 0; i < named.count; i++)
		stats->groups.items[i] = named.items[i].group;
}

struct stats *stats_collect(struct trace *trace, const struct devices *devices,
			    struct filter *filter, struct stats_plan plan)
{
	struct stats *stats = scope_new(trace->scope, struct stats);
	uint64_t until = filter->until.known ? filter->until.value : NO_TIME;
	/* Nothing is paired earlier, and a reader page can be hours older than the rest. */
	uint64_t from = trace->loose || trace->covered_from == NO_TIME ? trace->first_time
								       : trace->covered_from;

	stats->trace = trace;
	stats->filter = filter;
	stats->plan = plan;
	stats->timeline = timeline_of(max_u64(from, filter->since.value),
				      min_u64(until, trace->last_time), plan.slices);
	stats->tx = tx_open(trace, devices, add_sent, stats);
	stats->ends = rx_ends_open(trace, true);
	pass_run(trace, TX_KINDS | (plan.detailed ? KIND(EV_IRQ_ENTRY) : 0), feed, stats);
	rx_ends_forget_open(stats->ends);
	tx_finish(stats->tx);
	if (!filter->queue.known)
		rx_each_run(trace, stats->ends, add_run, stats);
	finish_groups(stats);
	return stats;
}
