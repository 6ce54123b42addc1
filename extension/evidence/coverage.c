// SPDX-License-Identifier: GPL-2.0-or-later
#include "evidence/coverage.h"

/* NTP steers a clock by at most 500 parts in a million, and an unstable one drifts as much. */
#define DRIFT_DIVISOR 1000

static void anchor_clock(struct evidence *evidence, const struct trace *trace)
{
	const struct snapshot *snapshot = evidence->snapshot;
	struct coverage *coverage = &evidence->coverage;
	const struct clock_offset *known_offset = NULL;

	vec_each(clock, &snapshot->clocks)
		if (same_text(clock->name, trace->buffer->clock))
			known_offset = clock;
	if (known_offset) {
		coverage->offset = known_offset->to_log;
		coverage->slack = known_offset->slack;
		if (known_offset->drifts && snapshot->now != NO_TIME)
			coverage->slack +=
				elapsed(on_log_clock(coverage, trace->first_time), snapshot->now) /
				DRIFT_DIVISOR;
		/* Other CPUs trace on for a moment after the panic, and no longer. */
		coverage->anchored = !surely_longer(
			exactly(snapshot->now),
			traced_at(evidence, on_log_clock(coverage, trace->last_time)), NS_PER_SEC);
	}
	if (coverage->anchored)
		return;
	coverage->slack = 0;
	coverage->offset =
		snapshot->now == NO_TIME ? 0 : (int64_t)(snapshot->now - trace->last_time);
}

bool coverage_collect(struct evidence *evidence, struct trace *trace)
{
	struct coverage *coverage = &evidence->coverage;
	const struct buffer *buffer = trace->buffer;

	if (!buffer->clock_in_ns) {
		coverage->absence = scope_printf(evidence->scope,
						 "the trace clock is %s, which counts ticks, so "
						 "the trace cannot time a stall",
						 buffer->clock);
		return false;
	}
	anchor_clock(evidence, trace);
	coverage->from = on_log_clock(coverage, trace->covered_from);
	coverage->until = on_log_clock(coverage, trace->covered_until);
	coverage->first_event = on_log_clock(coverage, trace->first_time);
	coverage->last_event = on_log_clock(coverage, trace->last_time);
	coverage->has_drops = trace_records(trace, EV_KFREE) && coverage->from != NO_TIME;
	coverage->current = buffer->recording.value && !buffer->is_snapshot &&
			    trace->covered_until == trace->last_time;
	if (!coverage->anchored || evidence->end == NO_TIME || coverage->until == NO_TIME)
		return true;
	if (coverage->current)
		coverage->until = evidence->end;
	coverage->current = !is_long(evidence, elapsed(coverage->until, evidence->end));
	return true;
}

struct device_activity *ambiguous_activity(const struct evidence *evidence,
					   const struct net_device *device)
{
	struct activity *activity = evidence->activity;

	if (!activity || !device->name_is_shared)
		return NULL;

	uint32_t name = trace_name_id(activity->trace, device->name);

	return vec_get(&activity->by_name, name);
}

bool sees_sends(const struct evidence *evidence, const struct net_device *device)
{
	const struct device_activity *ambiguous = ambiguous_activity(evidence, device);

	return !(ambiguous && ambiguous->queues.count) &&
	       (sees(evidence, KIND(EV_START_XMIT), device->name) ||
		(device->queues.count == 1 && sees(evidence, KIND(EV_XMIT), device->name)));
}

uint64_t silent_for(const struct evidence *evidence, uint64_t time)
{
	const struct coverage *coverage = &evidence->coverage;

	if (coverage->absence || coverage->damaged)
		return NO_TIME;
	return elapsed(known_max(time, coverage->from), coverage->until);
}

struct episode *traced_episode(const struct evidence *evidence, struct streak streak)
{
	const struct coverage *coverage = &evidence->coverage;
	struct episode *episode = scope_new(evidence->scope, struct episode);
	bool over = is_long(evidence, elapsed(streak.until, coverage->until));

	*episode = (struct episode){
		.began = traced_at(evidence, streak.from),
		.maybe_earlier =
			!coverage->anchored || !at_least(elapsed(coverage->from, streak.from),
							 evidence->thresholds.stall / 10),
		.last = streak.until,
		.until = over ? streak.until : NO_TIME,
		.duration = streak_length(streak),
		.ending = over		      ? OVER
			  : coverage->current ? ONGOING
					      : END_UNKNOWN,
		.sources = SOURCE(FROM_TRACE),
	};
	return episode;
}
