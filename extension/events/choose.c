// SPDX-License-Identifier: GPL-2.0-or-later
#include "events/choose.h"

#include <fnmatch.h>

#include "events/freeze.h"
#include "ftrace/switches.h"
#include "util/paste.h"
#include "util/text.h"

static bool ever_had_network_events(const struct buffer *buffer)
{
	vec_each(event, &buffer->switches)
		if (KIND(schema_kind(event->format)) & NETWORK_KINDS)
			return true;
	return !buffer->switches_known;
}

static const char *why_useless(struct tracing *tracing, const struct buffer *buffer)
{
	struct scope *scope = tracing->target->scope;
	const char *title = buffer_title(scope, buffer);

	if (buffer->origin == EARLIER_BOOT)
		return scope_printf(
			scope,
			"%s holds the events of an earlier boot, which this kernel's "
			"formats and addresses do not fit; read it with that boot's dump",
			title);
	if (buffer_is_damaged(buffer))
		return scope_printf(
			scope, "%s is damaged, and no network event could be read from it", title);
	if (buffer->consumed && ever_had_network_events(buffer))
		return scope_printf(scope,
				    "%s was drained: trace_pipe, trace-cmd or ftrace_dump_on_oops "
				    "consumed %" PRIu64 " events; look in `log` or that reader's "
				    "output, and record without a consuming reader next time",
				    title, buffer->consumed);
	if (buffer->unread)
		return scope_printf(scope, "%s holds %" PRIu64 " event%s but no network events; %s",
				    title, buffer->unread, plural(buffer->unread), HOW_TO_RECORD);
	if (!ever_had_network_events(buffer))
		return scope_printf(scope, "%s is empty: no network tracepoint was enabled; %s",
				    title, HOW_TO_RECORD);
	return scope_printf(scope, "%s is empty: %s; %s", title,
			    buffer->paused ? PAUSED_BY_READER
			    : known_zero(buffer->recording) && !buffer->is_snapshot
				    ? "network events were enabled, but tracing_on was 0"
				    : "it was cleared, or no packet passed while it recorded",
			    HOW_TO_RECORD);
}

/* How well a buffer explains itself, for when none has network events. */
static int interest(const struct buffer *buffer)
{
	if (buffer->origin == EARLIER_BOOT)
		return 1;
	return 4 * ever_had_network_events(buffer) + 2 * (buffer->unread || buffer->consumed);
}

static bool is_better(const struct buffer *buffer, const struct buffer *best)
{
	bool ours = same_text(buffer->name, RECORDER_INSTANCE);

	if (ours != same_text(best->name, RECORDER_INSTANCE))
		return ours;
	if (buffer->is_snapshot != best->is_snapshot)
		return best->is_snapshot;
	return buffer->unread > best->unread;
}

static const char *words_for(struct scope *scope, const struct buffer *buffer)
{
	return scope_printf(scope, "instance=%s%s", paste_device(scope, buffer->name),
			    buffer->is_snapshot ? " snapshot" : "");
}

static const char *no_such_buffer(struct tracing *tracing, const char *instance, bool snapshot)
{
	struct scope *scope = tracing->target->scope;
	struct lines choices = { 0 };

	vec_each(buffer, &tracing->buffers)
		*vec_push(scope, &choices) = words_for(scope, buffer);
	return scope_printf(scope, "this dump has no %s%s%s; it has: %s",
			    snapshot ? "snapshot" : "",
			    !instance  ? ""
			    : snapshot ? " of instance "
				       : "instance ",
			    instance ? instance : "", lines_join(scope, &choices, 20));
}

static void name_the_others(struct trace *taken, const struct buffer *const *others, size_t count)
{
	struct lines words = { 0 };

	for (size_t i = 0; i < count; i++)
		if (others[i] != taken->buffer)
			*vec_push(taken->scope, &words) = words_for(taken->scope, others[i]);
	if (words.count)
		warn(taken->target->warnings, "reading %s; network events are also in: %s",
		     buffer_title(taken->scope, taken->buffer),
		     lines_join(taken->scope, &words, 10));
}

bool instance_means(const struct tracing *tracing, const struct buffer *buffer,
		    const char *instance)
{
	vec_each(other, &tracing->buffers)
		if (same_text(other->name, instance))
			return same_text(buffer->name, instance);
	return fnmatch(instance, buffer->name, FNM_NOESCAPE) == 0;
}

static struct choice choose(struct tracing *tracing, const char *instance, bool snapshot)
{
	struct target *target = tracing->target;
	VEC(const struct buffer *) useful = { 0 };
	struct buffer *fallback = NULL;
	struct trace *best = NULL;

	if (tracing->absence)
		return (struct choice){ .problem = tracing->absence };
	vec_each(buffer, &tracing->buffers) {
		if (instance && !instance_means(tracing, buffer, instance))
			continue;
		if ((instance || snapshot) && buffer->is_snapshot != snapshot)
			continue;
		if (!fallback || interest(buffer) > interest(fallback))
			fallback = buffer;
		if (buffer->origin == EARLIER_BOOT && !instance)
			warn(target->warnings, "%s holds an earlier boot's events, and is not read",
			     buffer_title(target->scope, buffer));
		if (buffer->origin == EARLIER_BOOT || !ever_had_network_events(buffer))
			continue;

		struct trace *trace = trace_open_frozen(tracing, buffer);

		if (!trace_holds(trace, NETWORK_KINDS))
			continue;
		*vec_push(target->scope, &useful) = buffer;
		if (!best || is_better(buffer, best->buffer))
			best = trace;
	}
	if (best) {
		name_the_others(best, useful.items, useful.count);
		return (struct choice){ .trace = best };
	}
	if (!fallback)
		return (struct choice){ .problem = no_such_buffer(tracing, instance, snapshot),
					.mistyped = true };

	struct trace *trace =
		fallback->origin == EARLIER_BOOT ? NULL : trace_open_frozen(tracing, fallback);

	return (struct choice){ .trace = trace, .problem = why_useless(tracing, fallback) };
}

struct choice choose_trace(struct tracing *tracing, const char *instance, bool snapshot)
{
	struct choice choice = choose(tracing, instance, snapshot);

	choice.damaged = tracing->damaged;
	return choice;
}

static void warn_about_cpu(struct warnings *warnings, const struct cpu_ring *ring)
{
	if (ring->refused.value)
		warn(warnings,
		     "CPU %u: overwrite was off, and the newest %" PRIu64 " events were lost",
		     ring->cpu, ring->refused.value);
	if (ring->disabled)
		warn(warnings, "CPU %u: not traced at the dump (see tracing_cpumask)", ring->cpu);
	if (ring->lost_nested.value)
		warn(warnings, "CPU %u: %" PRIu64 " events were lost to nested writers", ring->cpu,
		     ring->lost_nested.value);
}

void warn_about_coverage(struct trace *trace)
{
	struct warnings *warnings = trace->target->warnings;
	const struct buffer *buffer = trace->buffer;
	const char *outside = trace->loose ? "pairs made outside that time may be wrong"
					   : "nothing is paired outside that time";
	bool wrapped = false;

	if (trace->first_time == NO_TIME)
		return;
	if (trace->target->live && buffer->recording.value)
		warn(warnings, "this live system is still recording; turn tracing_on off first");
	if (buffer->paused)
		warn(warnings, PAUSED_BY_READER ", so events after %s are missing",
		     format_point(trace, trace->last_time).text);
	if (!buffer->clock_in_ns)
		warn(warnings, "the trace clock is %s, which counts ticks, not time",
		     buffer->clock);
	if (buffer->origin == PERSISTENT)
		warn(warnings,
		     "this buffer survives reboots; its oldest events may be another boot's");
	if (buffer->consumed)
		warn(warnings,
		     "%" PRIu64 " events were consumed by a reader (trace_pipe, trace-cmd or "
		     "ftrace_dump_on_oops) and are gone",
		     buffer->consumed);
	vec_each(ring, &buffer->cpus) {
		wrapped |= ring->overrun.value != 0;
		warn_about_cpu(warnings, ring);
	}
	if (trace->covered_from == NO_TIME)
		warn(warnings, "at no time are all CPUs covered; %s",
		     trace->loose ? "pairs may be wrong"
				  : "nothing is paired unless you add `loose`");
	else if (trace->covered_until < trace->last_time)
		warn(warnings, "all CPUs are covered from %s to %s only; %s",
		     format_point(trace, trace->covered_from).text,
		     format_point(trace, trace->covered_until).text, outside);
	else if (wrapped || trace->covered_from > trace->first_time)
		warn(warnings, "%sall CPUs are covered from %s on; %s",
		     wrapped ? "the buffer wrapped: " : "",
		     format_point(trace, trace->covered_from).text, outside);
}

/* The recorder writes only this form, to pick the devices and their interrupts. */
static bool has_recorders_filter(const struct trace *trace, enum event_kind kind)
{
	const struct event_switch *event = trace->switches[kind];

	return same_text(trace->buffer->name, RECORDER_INSTANCE) && event && event->filtered &&
	       (KIND(kind) & (DEVICE_KINDS | IRQ_KINDS)) &&
	       filter_text_is_choice(event->filter, schema_key_field(kind));
}

bool recorder_left_out(const struct trace *trace, const char *device)
{
	for (enum event_kind kind = EV_OTHER; kind < EV_KIND_COUNT; kind++)
		if ((KIND(kind) & DEVICE_KINDS) && has_recorders_filter(trace, kind) &&
		    !filter_text_admits(trace->switches[kind]->filter, schema_key_field(kind),
					device))
			return true;
	return false;
}

void warn_about_events(struct trace *trace, uint32_t kinds)
{
	struct warnings *warnings = trace->target->warnings;
	struct lines off = { 0 }, stopped = { 0 }, filtered = { 0 };

	for (enum event_kind kind = EV_OTHER; kind < EV_KIND_COUNT; kind++) {
		const struct event_switch *event = trace->switches[kind];
		const char *name = schema_name(kind);

		if (!(kinds & KIND(kind)) || !name)
			continue;
		if (!trace_records(trace, kind))
			*vec_push(trace->scope, &off) = name;
		else if (!event)
			*vec_push(trace->scope, &stopped) = name;
		else if (event->filtered && !has_recorders_filter(trace, kind) &&
			 !((KIND(kind) & SOFTIRQ_KINDS) &&
			   filter_text_admits(event->filter, "vec", "3")))
			*vec_push(trace->scope, &filtered) = name;
	}
	if (off.count)
		warn(warnings, "not recorded, so missing here: %s",
		     lines_join(trace->scope, &off, off.count));
	if (stopped.count)
		warn(warnings, "not known to be on until the end: %s",
		     lines_join(trace->scope, &stopped, stopped.count));
	if (filtered.count)
		warn(warnings, "recorded through a filter (see `info`): %s",
		     lines_join(trace->scope, &filtered, filtered.count));
	if (trace->buffer->pid_filtered)
		warn(warnings,
		     "only some tasks were traced (set_event_pid), so events are missing");
}
