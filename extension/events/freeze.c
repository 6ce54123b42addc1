// SPDX-License-Identifier: GPL-2.0-or-later
#include "events/freeze.h"

#include "events/cursor.h"
#include "events/marks.h"
#include "events/survey.h"
#include "ftrace/switches.h"

/* A few events on other CPUs may still land between the cause and the stop. */
#define FREEZE_WINDOW NS_PER_SEC

static bool could_disable(const struct trace *trace, const struct event *event)
{
	const char *condition = trace->buffer->disabling.condition;

	return event->kind == EV_TIMEOUT &&
	       (!condition ||
		filter_text_admits(condition, "name", trace_name(trace, event->name)));
}

/* Finds the first timeout that recording did not outlast. Returns the last time it is known on. */
static uint64_t find_disabling(struct trace *trace)
{
	struct stream *stream =
		stream_open(trace, ALL_KINDS & ~(GAP_KINDS | HEADER_KINDS | KIND(EV_OTHER)));
	uint64_t timeout = NO_TIME, last = NO_TIME;

	trace_plan_passes(trace, 1);
	for (const struct event *event; (event = stream_next(stream));) {
		if (timeout == NO_TIME && could_disable(trace, event))
			timeout = event->time;
		if (event->kind == EV_TIMEOUT)
			continue;
		last = event->time;
		if (timeout != NO_TIME && elapsed(timeout, last) > FREEZE_WINDOW)
			timeout = NO_TIME;
	}
	stream_close(stream);
	trace->buffer->disabling.time = timeout;
	return known_max(timeout, last);
}

struct trace *trace_open_frozen(struct tracing *tracing, struct buffer *buffer)
{
	struct trace *trace = trace_open(tracing, buffer);

	if (!buffer->disabling.happened || trace->first_time == NO_TIME)
		return trace;

	uint64_t end = known_max(find_disabling(trace), trace->first_time);

	trace->last_time = min_u64(trace->last_time, end);
	trace->covered_until = min_u64(trace->covered_until, end);
	if (trace->covered_from > trace->covered_until)
		trace->covered_from = trace->covered_until = NO_TIME;
	return trace;
}

static const char *format_timeout(struct trace *trace, const struct event *event)
{
	return scope_printf(trace->scope, "net_dev_xmit_timeout on %s queue %d at %s",
			    trace_name(trace, event->name), event->queue,
			    format_point(trace, event->time).text);
}

static const char *format_mark(struct trace *trace, uint64_t time, const struct mark *mark)
{
	if (same_text(mark->text, "on request"))
		return scope_printf(trace->scope, "the recorder's freeze command at %s: on request",
				    format_point(trace, time).text);
	return scope_printf(trace->scope, "the recorder's watcher at %s: %s",
			    format_point(trace, time).text, mark->text);
}

const char *trace_frozen_by(struct trace *trace)
{
	const struct buffer *buffer = trace->buffer;
	const struct event_switch *timeouts = trace->switches[EV_TIMEOUT];
	bool has_traceoff = timeouts && lines_contain(&timeouts->triggers, "traceoff");
	const char *cause = buffer->disabling.happened
				    ? "a net_dev_xmit_timeout that is not in the buffer"
				    : "tracing_on was set to 0, or an oops or warning stopped it";

	if (buffer->is_snapshot || !known_zero(buffer->recording))
		return NULL;
	if (buffer->paused)
		return PAUSED_BY_READER;

	struct stream *stream = stream_open(trace, KIND(EV_TIMEOUT) | KIND(EV_OTHER));
	struct mark mark;

	for (const struct event *event; (event = stream_next(stream));) {
		if (buffer->disabling.time != NO_TIME) {
			if (event->time != buffer->disabling.time || !could_disable(trace, event))
				continue;
			cause = format_timeout(trace, event);
			break;
		}
		if (elapsed(event->time, trace->last_time) > FREEZE_WINDOW)
			continue;
		if (event->kind == EV_TIMEOUT && has_traceoff)
			cause = format_timeout(trace, event);
		else if (mark_read(trace, stream_record(stream), &mark) && mark.kind == MARK_FROZEN)
			cause = format_mark(trace, event->time, &mark);
	}
	stream_close(stream);
	return cause;
}
