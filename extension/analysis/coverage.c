// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/coverage.h"

/* NTP steers a clock by at most 500 parts in a million, and an unstable one drifts as much. */
#define DRIFT_DIVISOR 1000

static void find_offset(struct host *host, const struct trace *trace)
{
	const struct snapshot *snapshot = host->state;
	struct coverage *coverage = &host->coverage;
	const struct clock_offset *known_offset = NULL;

	vec_each(clock, &snapshot->clocks)
		if (same_text(clock->name, trace->buffer->clock))
			known_offset = clock;
	if (known_offset) {
		coverage->offset = known_offset->to_log;
		coverage->clock_error = known_offset->clock_error;
		if (known_offset->drifts && snapshot->now != NO_TIME)
			coverage->clock_error +=
				elapsed(on_log_clock(coverage, trace->first_time), snapshot->now) /
				DRIFT_DIVISOR;
		/* Other CPUs trace on for a moment after the panic, and no longer. */
		coverage->offset_known = snapshot->now == NO_TIME ||
					 on_log_clock(coverage, trace->last_time) <
						 snapshot->now + coverage->clock_error + NS_PER_SEC;
	}
	if (coverage->offset_known)
		return;
	coverage->clock_error = 0;
	coverage->offset =
		snapshot->now == NO_TIME ? 0 : (int64_t)(snapshot->now - trace->last_time);
}

bool coverage_collect(struct host *host, struct trace *trace)
{
	struct coverage *coverage = &host->coverage;
	const struct buffer *buffer = trace->buffer;

	if (!buffer->clock_in_ns) {
		coverage->absence = scope_printf(host->scope,
						 "the trace clock is %s, which counts ticks, so "
						 "the trace cannot time a stall",
						 buffer->clock);
		return false;
	}
	find_offset(host, trace);
	coverage->from = on_log_clock(coverage, trace->covered_from);
	coverage->until = on_log_clock(coverage, trace->covered_until);
	coverage->first_event = on_log_clock(coverage, trace->first_time);
	coverage->last_event = on_log_clock(coverage, trace->last_time);
	coverage->has_drops = trace_records(trace, EV_KFREE) && coverage->from != NO_TIME;
	coverage->current = (buffer->recording.value || trace->target->has_no_state) &&
			    !buffer->is_snapshot && trace->covered_until == trace->last_time;
	if (host->end == NO_TIME)
		host->end = coverage->last_event;
	if (!coverage->offset_known || coverage->until == NO_TIME)
		return true;
	if (coverage->current)
		coverage->until = host->end;
	coverage->current = !spans_stall(host, coverage->until, host->end);
	return true;
}

struct device_activity *ambiguous_activity(const struct host *host, const struct net_device *device)
{
	struct activity *activity = host->activity;

	if (!activity || !device->name_is_shared)
		return NULL;

	uint32_t name = trace_name_id(activity->trace, device->name);

	return vec_get(&activity->by_name, name);
}

bool sees_sends(const struct host *host, const struct net_device *device)
{
	const struct device_activity *ambiguous = ambiguous_activity(host, device);

	return !(ambiguous && ambiguous->queues.count) &&
	       (sees(host, KIND(EV_START_XMIT), device->name) ||
		(device->queues.count == 1 && sees(host, KIND(EV_XMIT), device->name)));
}

bool sees_receives(const struct host *host, const struct net_device *device)
{
	return !device->has_xdp && sees(host, KIND(EV_RECEIVE), device->name);
}

bool sees_interrupts(const struct host *host, const struct host_irq *irq)
{
	return sees(host, KIND(EV_IRQ_ENTRY), format_number(known(irq->state->number)).text);
}

struct age silent_for(const struct host *host, uint64_t time)
{
	const struct coverage *coverage = &host->coverage;

	if (coverage->absence || coverage->damaged || coverage->from == NO_TIME)
		return unknown_age("needs a whole trace of all CPUs");

	uint64_t covered = elapsed(known_max(time, coverage->from), coverage->until);

	return (struct age){ covered, time == NO_TIME ? UNBOUNDED : elapsed(time, coverage->until),
			     "the trace covers too short a time" };
}
