// SPDX-License-Identifier: GPL-2.0-or-later
#include "events/trace.h"

#include <stdio.h>

#include "ftrace/keep.h"
#include "ftrace/switches.h"

void trace_plan_passes(struct trace *trace, unsigned passes)
{
	vec_each(ring, &trace->buffer->cpus)
		trace->target->pages_total += (uint64_t)passes * ring->pages.count;
	if (trace->passes_planned <= 1 && trace->passes_planned + passes > 1)
		keep_pages(trace->scope, trace->buffer);
	trace->passes_planned += passes;
}

bool trace_sees_all(const struct trace *trace, uint32_t kinds, const char *key)
{
	if (trace->buffer->pid_filtered)
		return false;
	for (enum event_kind kind = EV_OTHER; kind < EV_KIND_COUNT; kind++) {
		const struct event_switch *event = trace->switches[kind];

		if (!(kinds & KIND(kind)))
			continue;
		if (!event || (event->filtered &&
			       !filter_text_admits(event->filter, schema_key_field(kind), key)))
			return false;

		/* It was on, but its records cannot be decoded. */
		const struct binding *binding = trace->decoders[event->format->id].binding;

		if (binding && binding->blank.kind != kind)
			return false;
	}
	return true;
}

uint32_t trace_name_id(struct trace *trace, const char *name)
{
	return intern(trace->scope, &trace->names, name, strlen(name));
}

uint32_t trace_device_id(struct trace *trace, const struct net_device *device)
{
	if (!device->name_is_shared)
		return trace_name_id(trace, device->name);

	/* What follows the NUL makes it another id with the same text. */
	size_t size = strlen(device->name) + 1;
	char *key = scope_alloc(trace->scope, size + sizeof(device->address), 1);

	memcpy(key, device->name, size);
	memcpy(key + size, &device->address, sizeof(device->address));

	uint32_t id = intern(trace->scope, &trace->names, key, size + sizeof(device->address));

	scope_free(trace->scope, key);
	return id;
}

void trace_set_devices(struct trace *trace, const struct devices *devices)
{
	trace->devices = devices;
	vec_each(device, &devices->all) {
		uint32_t plain = trace_name_id(trace, device->name);
		uint32_t id = trace_device_id(trace, device);

		*vec_reach(trace->scope, &trace->owners, id) =
			(struct name_owner){ device, id == plain ? 0 : plain, false };
		vec_reach(trace->scope, &trace->owners, plain)->ambiguous = id != plain;
		trace->has_shared_names |= id != plain;
	}
}

const char *trace_label(const struct trace *trace, uint32_t id)
{
	const struct net_device *device = trace_device(trace, id);
	const char *name = trace_name(trace, id);

	if (trace_plain_id(trace, id) == id && !trace_is_ambiguous(trace, id))
		return name;
	if (device && device->net == trace->devices->host_net)
		return scope_printf(trace->scope, "%s (host)", name);
	return scope_printf(trace->scope, "%s (netns %s)", name,
			    format_number(device ? device->namespace : UNKNOWN).text);
}

static struct phrase format_ticks(uint64_t ticks)
{
	struct phrase phrase = { "unknown" };

	if (ticks != NO_TIME)
		snprintf(phrase.text, sizeof(phrase.text), "%" PRIu64 "ticks", ticks);
	return phrase;
}

struct phrase format_point(const struct trace *trace, uint64_t time)
{
	return trace->buffer->clock_in_ns ? format_time(time) : format_ticks(time);
}

struct phrase format_span(const struct trace *trace, uint64_t span)
{
	return trace->buffer->clock_in_ns ? format_duration(span) : format_ticks(span);
}

struct segment trace_segment(struct trace *trace, struct map *history, const struct event *event)
{
	struct segment segment = event->segment;

	/* One packet may pass two devices of that name. */
	if (!trace_is_ambiguous(trace, event->name))
		segment_follow(trace->scope, history, event->name, event->flow, &segment);
	return segment;
}
