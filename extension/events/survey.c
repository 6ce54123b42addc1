// SPDX-License-Identifier: GPL-2.0-or-later
#include "events/survey.h"

#include "events/cursor.h"

static void find_span(struct trace *trace)
{
	trace->first_time = trace->last_time = trace->covered_until = NO_TIME;
	vec_each(ring, &trace->buffer->cpus) {
		trace->first_time = min_u64(trace->first_time, ring->first_time);
		trace->last_time = known_max(trace->last_time, ring->last_time);
		trace->covered_from = max_u64(trace->covered_from, ring->complete_from);
		if (ring->ends_early)
			trace->covered_until =
				min_u64(trace->covered_until,
					ring->last_time == NO_TIME ? 0 : ring->last_time);
	}
	trace->covered_from = max_u64(trace->covered_from, trace->first_time);
	trace->covered_until = min_u64(trace->covered_until, trace->last_time);
	if (trace->covered_from > trace->covered_until)
		trace->covered_from = trace->covered_until = NO_TIME;
}

static void read_switches(struct trace *trace)
{
	uint32_t doubtful = trace->buffer->switches_known ? 0 : ALL_KINDS;

	vec_each(event, &trace->buffer->switches) {
		enum event_kind kind = schema_kind(event->format);

		if (!event->on) {
			doubtful |= KIND(kind);
			continue;
		}
		trace->recorded |= KIND(kind);
		if (!trace->switches[kind] || event->filtered)
			trace->switches[kind] = event;
	}
	/* An event that was on once may or may not have left records; only looking tells. */
	doubtful &= ~trace->recorded & ~KIND(EV_OTHER);
	if (doubtful) {
		trace_survey(trace);
		trace->recorded |= doubtful & trace->kinds_seen;
	}
}

struct trace *trace_open(struct tracing *tracing, struct buffer *buffer)
{
	struct target *target = tracing->target;
	struct trace *trace = scope_new(target->scope, struct trace);

	trace->target = trace->comms.target = target;
	trace->scope = target->scope;
	trace->formats = trace->reasons.formats = tracing->formats;
	trace->buffer = buffer;
	trace->decoders = scope_array(trace->scope, MAX_EVENT_TYPES, struct decoder);
	buffer_index(tracing, buffer);
	find_span(trace);
	read_switches(trace);
	/* The flag got its present meaning in 4.13; the nearest mark of that age is NMI's, of 4.6.
	 */
	trace->corrects_softirq_flag =
		!target_enumerator(target, "TRACE_FLAG_NMI").known &&
		target_enumerator(target, "TRACE_FLAG_SOFTIRQ").known &&
		trace_sees_all(trace, KIND(EV_SOFTIRQ_ENTRY) | KIND(EV_SOFTIRQ_EXIT), NULL);
	return trace;
}

void trace_survey(struct trace *trace)
{
	struct map devices = { 0 };

	if (trace->surveyed)
		return;
	trace->surveyed = true;
	trace_plan_passes(trace, 1);
	vec_each(ring, &trace->buffer->cpus) {
		struct cursor *cursor = cursor_open(trace, ring, ALL_KINDS);

		for (const struct event *event; (event = cursor_next(cursor));) {
			trace->kinds_seen |= KIND(event->kind);
			if ((KIND(event->kind) & DEVICE_KINDS) &&
			    map_mark(trace->scope, &devices, trace_plain_id(trace, event->name)))
				*vec_push(trace->scope, &trace->devices_seen) =
					trace_name(trace, event->name);
		}
		cursor_close(cursor);
	}
}

bool trace_holds(struct trace *trace, uint32_t kinds)
{
	bool found = false;

	if (trace->surveyed || !(trace->recorded & kinds))
		return trace->kinds_seen & kinds;
	for (size_t i = 0; i < trace->buffer->cpus.count && !found; i++) {
		struct cursor *cursor = cursor_open(trace, &trace->buffer->cpus.items[i], kinds);

		found = cursor_next(cursor);
		cursor_close(cursor);
	}
	return found;
}
