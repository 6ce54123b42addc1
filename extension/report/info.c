// SPDX-License-Identifier: GPL-2.0-or-later
#include "events/freeze.h"
#include "report/lacks.h"
#include "report/units.h"
#include "report/views.h"

#define INDENT 14
#define MAX_EVENTS_NAMED 40

struct buffer_facts {
	struct buffer *buffer;
	struct trace *trace; /* NULL for an earlier boot's buffer, which is not read */
	const char *frozen_by;
	bool chosen;
};

static const char *yes_or_no(struct maybe value, const char *yes, const char *no)
{
	return !value.known ? "unknown" : value.value ? yes : no;
}

static void put_switches(struct request *request, const struct buffer *buffer)
{
	struct scope *scope = request->scope;
	struct lines on = { 0 }, off = { 0 };

	vec_each(event, &buffer->switches)
		lines_add(scope, event->on ? &on : &off, "%s:%s", event->format->system,
			  event->format->name);
	out_wrapped(request->out, "  events", INDENT,
		    on.count		     ? lines_join(scope, &on, MAX_EVENTS_NAMED)
		    : buffer->switches_known ? "none"
					     : "unknown");
	if (off.count)
		out_wrapped(request->out, "  now off", INDENT,
			    lines_join(scope, &off, MAX_EVENTS_NAMED));
	vec_each(event, &buffer->switches) {
		if (event->filtered)
			out_wrapped(request->out, "  filter", INDENT,
				    scope_printf(scope, "%s: %s", event->format->name,
						 event->filter ? event->filter : "unreadable"));

		struct lines commands = { 0 };

		vec_each(command, &event->triggers)
			if (!lines_contain(&commands, *command))
				*vec_push(scope, &commands) = *command;
		if (commands.count)
			out_wrapped(request->out, "  trigger", INDENT,
				    scope_printf(scope, "%s: %s", event->format->name,
						 lines_join(scope, &commands, 10)));
	}
	if (buffer->pid_filtered)
		out_wrapped(request->out, "  filter", INDENT, "only some tasks (set_event_pid)");
}

static void put_cpus(struct out *out, const struct trace *trace)
{
	out_printf(out, "  %4s %16s %16s %9s %9s %9s %9s\n", "cpu", "first", "last", "events",
		   "overrun", "consumed", "bad pages");
	vec_each(ring, &trace->buffer->cpus) {
		bool empty = ring->first_time == NO_TIME;

		out_printf(out, "  %4u %16s %16s %9" PRIu64 " %9s %9s %9u\n", ring->cpu,
			   empty ? "-" : format_point(trace, ring->first_time).text,
			   empty ? "-" : format_point(trace, ring->last_time).text,
			   ring->events_found, format_number(ring->overrun).text,
			   format_number(ring->consumed).text, ring->bad_pages);
	}
}

static void put_buffer(struct request *request, const struct buffer_facts *facts)
{
	const struct buffer *buffer = facts->buffer;
	const struct trace *trace = facts->trace;
	struct out *out = request->out;

	out_printf(out, "%s%s, trace_array 0x%" PRIx64 "%s\n", buffer->name,
		   buffer->is_snapshot ? " (snapshot)" : "", buffer->instance,
		   facts->chosen ? ": the views read this one" : "");
	if (!trace) {
		out_printf(out,
			   "  holds %" PRIu64 " events of an earlier boot, which are not read\n\n",
			   buffer->unread);
		return;
	}
	out_printf(out, "  clock       %s (%s)\n", buffer->clock,
		   buffer->clock_in_ns ? "nanoseconds" : "ticks, not time");
	out_printf(out, "  recording   %s; overwrite %s; sub-buffers of %zu bytes\n",
		   yes_or_no(buffer->recording, "on", "off"),
		   yes_or_no(buffer->overwrite, "on", "off"), buffer->subbuffer_size);
	if (facts->frozen_by)
		out_wrapped(out, "  frozen by", INDENT, facts->frozen_by);
	put_switches(request, buffer);
	if (trace->covered_from != NO_TIME)
		out_printf(out, "  coverage    all CPUs from %s to %s%s\n",
			   format_point(trace, trace->covered_from).text,
			   format_point(trace, trace->covered_until).text,
			   buffer_is_damaged(buffer) ? ", but for the damage below" : "");
	else
		out_printf(out, "  coverage    %s\n",
			   trace->first_time == NO_TIME ? "empty" : "never all CPUs at once");
	put_cpus(out, trace);
	out_char(out, '\n');
}

static void json_switches(struct json *json, const struct buffer *buffer)
{
	json_array(json, "events");
	vec_each(event, &buffer->switches) {
		json_object(json, NULL);
		json_string(json, "system", event->format->system);
		json_string(json, "name", event->format->name);
		json_bool(json, "enabled", event->on);
		json_string(json, "filter", event->filter);
		json_strings(json, "triggers", event->triggers.items, event->triggers.count);
		json_end_object(json);
	}
	json_end_array(json);
}

static void json_cpu(struct json *json, const struct trace *trace, const struct cpu_ring *ring)
{
	json_object(json, NULL);
	json_uint(json, "cpu", ring->cpu);
	json_address(json, "address", ring->address);
	json_point(json, trace, "first", ring->first_time);
	json_point(json, trace, "last", ring->last_time);
	json_uint(json, "events", ring->events_found);
	json_maybe(json, "expected", ring_unread(ring));
	json_maybe(json, "overrun", ring->overrun);
	json_maybe(json, "consumed", ring->consumed);
	json_maybe(json, "dropped", ring->refused);
	json_uint(json, "pages", ring->pages.count);
	json_uint(json, "bad_pages", ring->bad_pages);
	json_end_object(json);
}

static void json_buffer(struct json *json, const struct buffer_facts *facts)
{
	const struct buffer *buffer = facts->buffer;
	const struct trace *trace = facts->trace;

	json_object(json, NULL);
	json_string(json, "instance", buffer->name);
	json_bool(json, "snapshot", buffer->is_snapshot);
	json_address(json, "address", buffer->instance);
	json_bool(json, "chosen", facts->chosen);
	json_bool(json, "earlier_boot", !trace);
	json_string(json, "clock", buffer->clock);
	json_bool(json, "clock_in_ns", buffer->clock_in_ns);
	json_maybe_bool(json, "recording", buffer->recording);
	json_maybe_bool(json, "overwrite", buffer->overwrite);
	json_uint(json, "subbuffer_bytes", buffer->subbuffer_size);
	json_string(json, "frozen_by", facts->frozen_by);
	json_bool(json, "pid_filter", buffer->pid_filtered);
	json_switches(json, buffer);
	if (trace) {
		json_point(json, trace, "covered_from", trace->covered_from);
		json_point(json, trace, "covered_until", trace->covered_until);
	} else {
		json_null(json, "covered_from");
		json_null(json, "covered_until");
	}
	json_array(json, "cpus");
	for (size_t i = 0; trace && i < buffer->cpus.count; i++)
		json_cpu(json, trace, &buffer->cpus.items[i]);
	json_end_array(json);
	json_end_object(json);
}

static void show_buffer(struct request *request, const struct choice *choice, struct buffer *buffer)
{
	bool opened = choice->trace && choice->trace->buffer == buffer;
	struct buffer_facts facts = { .buffer = buffer, .chosen = opened && !choice->problem };

	if (buffer->origin != EARLIER_BOOT) {
		facts.trace = opened ? choice->trace : trace_open_frozen(request->tracing, buffer);
		trace_survey(facts.trace);
		facts.frozen_by = trace_frozen_by(facts.trace);
	}
	if (request->json)
		json_buffer(request->json, &facts);
	else
		put_buffer(request, &facts);
}

void view_info(struct request *request)
{
	const struct choice *choice = request_choice(request);
	const struct settings *settings = &request->settings;

	if (request->json) {
		json_string(request->json, "kernel", request->target->release);
		json_array(request->json, "buffers");
	} else {
		out_printf(request->out, "kernel %s, %u CPU%s\n\n", request->target->release,
			   request->target->cpu_count, plural(request->target->cpu_count));
	}
	vec_each(buffer, &request->tracing->buffers)
		if ((!settings->instance ||
		     instance_means(request->tracing, buffer, settings->instance)) &&
		    (!settings->snapshot || buffer->is_snapshot) && !request->target->cancelled)
			show_buffer(request, choice, buffer);
	if (request->json)
		json_end_array(request->json);
	show_lacks(request);
	if (choice->problem)
		warn(request->target->warnings, "%s", choice->problem);
	else
		warn_about_coverage(choice->trace);
}
