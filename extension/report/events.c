// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/privacy.h"
#include "analysis/tx.h"
#include "events/cursor.h"
#include "events/fields.h"
#include "events/notation.h"
#include "events/marks.h"
#include "report/units.h"
#include "report/views.h"
#include "util/text.h"

#define MAX_TEXT_SHOWN 1024

/* What a number stands for, as the kernel's own text would have it; NULL if it is just a number. */
static const char *meaning_of(struct trace *trace, const struct event *event, const char *field)
{
	if ((KIND(event->kind) & SOFTIRQ_KINDS) && same_text(field, "vec"))
		return softirq_name((uint32_t)event->vec);
	if (event->kind == EV_KFREE && same_text(field, "reason"))
		return reason_name(&trace->reasons, event->reason);
	if ((KIND(event->kind) & FREE_KINDS) && same_text(field, "location"))
		return target_symbolize(trace->target, event->location)->text;
	return NULL;
}

/* Numbers and hex need no escaping, so they serve JSON too once they have their quotes. */
static void put_value(struct out *out, struct json *json, const char *key, struct field_value value)
{
	bool quoted = json && (value.type == VALUE_ADDRESS || value.type == VALUE_BYTES);
	char text[ESCAPED_SIZE(MAX_TEXT_SHOWN)];

	if (value.type == VALUE_TEXT) {
		size_t length =
			strnlen((const char *)value.bytes, min_u64(value.size, MAX_TEXT_SHOWN));

		text_escape_into(text, value.bytes,
				 length - (length && value.bytes[length - 1] == '\n'));
		if (json)
			json_string(json, key, text);
		else
			out_text(out, text);
		return;
	}
	if (json)
		json_key(json, key);
	out_repeat(out, '"', quoted);
	if (value.type == VALUE_SIGNED) {
		out_int(out, (int64_t)value.number);
	} else if (value.type == VALUE_UNSIGNED) {
		out_uint(out, value.number, 0);
	} else if (value.type == VALUE_ADDRESS) {
		out_text(out, "0x");
		out_hex(out, value.number);
	} else {
		for (size_t i = 0; i < value.size; i++)
			out_printf(out, "%02x", value.bytes[i]);
	}
	out_repeat(out, '"', quoted);
}

static void json_event(struct json *json, struct trace *trace, const struct event *event,
		       const struct record *record)
{
	const struct tep_format_field *fields = record->format->event->format.fields;
	const char *meaning;

	json_object(json, NULL);
	json_point(json, trace, "time", event->time);
	json_uint(json, "cpu", event->cpu);
	json_task(json, trace, event->pid);
	json_string(json, "system", record->format->system);
	json_string(json, "name", record->format->name);
	if (KIND(event->kind) & DEVICE_KINDS)
		json_maybe(json, "netns", trace_netns(trace, event->name));
	json_object(json, "fields");
	for (const struct tep_format_field *field = fields; field; field = field->next)
		put_value(json->out, json, field->name, field_value(trace, record, field));
	json_end_object(json);
	json_object(json, "meanings");
	for (const struct tep_format_field *field = fields; field; field = field->next)
		if ((meaning = meaning_of(trace, event, field->name)))
			json_string(json, field->name, meaning);
	json_end_object(json);
	json_end_object(json);
}

/* `notations` keeps those of the fields met so far. */
static void put_field(struct out *out, struct trace *trace, struct map *notations,
		      const struct event *event, const struct record *record,
		      const struct tep_format_field *field)
{
	struct field_value value = field_value(trace, record, field);
	struct notation *notation = map_get(notations, (uintptr_t)field);
	const char *text = meaning_of(trace, event, field->name);

	if (!notation) {
		notation = scope_new(trace->scope, struct notation);
		*notation = notation_of(trace->formats, record->format, field->name);
		map_put(trace->scope, notations, (uintptr_t)field, notation);
	}
	if (text && (KIND(event->kind) & SOFTIRQ_KINDS)) {
		out_printf(out, "%d [action=%s]", event->vec, text);
	} else if (event->kind == EV_IRQ_EXIT && same_text(field->name, "ret")) {
		out_text(out, value.number ? "handled" : "unhandled");
	} else if (event->kind == EV_KFREE && same_text(field->name, "protocol")) {
		out_printf(out, "0x%04" PRIx64, value.number);
	} else if (text) {
		out_text(out, text);
	} else if (value.type > VALUE_UNSIGNED || !notation_put(out, notation, value.number)) {
		put_value(out, NULL, NULL, value);
	}
}

static void put_event(struct out *out, struct trace *trace, struct map *notations,
		      const struct event *event, const struct record *record)
{
	put_point(out, trace, event->time, 0);
	out_text(out, " cpu=");
	out_uint(out, event->cpu, 0);
	out_char(out, ' ');
	out_int(out, event->pid);
	out_char(out, ':');
	out_text(out, comm_of(&trace->comms, event->pid));
	out_char(out, ' ');
	out_text(out, record->format->name);
	out_char(out, ':');
	for (const struct tep_format_field *field = record->format->event->format.fields; field;
	     field = field->next) {
		out_char(out, ' ');
		out_text(out, field->name);
		out_char(out, '=');
		put_field(out, trace, notations, event, record, field);
	}
	if ((KIND(event->kind) & DEVICE_KINDS) && trace_needs_label(trace, event->name))
		out_printf(out, " (netns %s)", format_number(trace_netns(trace, event->name)).text);
	out_char(out, '\n');
}

static bool is_wanted(struct filter *filter, const struct trace *trace, const struct event *event)
{
	bool has_queue = event->kind == EV_START_XMIT || event->kind == EV_TIMEOUT;

	if (!filter_time(filter, event->time) || !filter_cpu(filter, event->cpu) ||
	    !filter_number(filter->pid, event->pid) || !filter_skb(filter, event->address) ||
	    !filter_number(filter->queue, has_queue ? event->queue : NO_INDEX))
		return false;
	if (filter_has_devices(filter) && event->kind == EV_IRQ_ENTRY)
		return filter_irq_name(filter, trace, trace_name(trace, event->name));
	return filter_device(filter, trace, event->name);
}

/* A mark of the recorder counts as an event of the device and the queue that it names. */
static bool is_wanted_mark(struct filter *filter, struct trace *trace, const struct event *event,
			   const struct record *record)
{
	struct mark mark;

	if (!filter_time(filter, event->time) || !filter_cpu(filter, event->cpu) ||
	    !filter_number(filter->pid, event->pid) || !filter_skb(filter, event->address) ||
	    !mark_read(trace, record, &mark) || !mark.dev ||
	    !filter_number(filter->queue, mark.queue.known ? (int32_t)mark.queue.value : NO_INDEX))
		return false;
	if (!mark.netns.known)
		return filter_device(filter, trace, trace_name_id(trace, mark.dev));
	for (const struct net_device *device =
		     trace->devices ? devices_named(trace->devices, mark.dev) : NULL;
	     device; device = device->next_same_name)
		if (device->namespace.value == mark.netns.value)
			return filter_wants(filter, device);
	return (!filter->netns.known || filter->netns.value == mark.netns.value) &&
	       filter_device_name(filter, mark.dev);
}

static void list_events(struct request *request, struct trace *trace)
{
	struct stream *stream = stream_open(trace, ALL_KINDS & ~GAP_KINDS);
	struct privacy *privacy = privacy_open(trace, request->settings.payload);
	struct map notations = { 0 };
	bool any = false;

	trace_plan_passes(trace, 1);
	warn_about_coverage(trace);
	request_print_warnings(request);
	for (const struct event *event; (event = stream_next(stream));) {
		if (!is_wanted(&request->settings.filter, trace, event) &&
		    !(event->kind == EV_OTHER && is_wanted_mark(&request->settings.filter, trace,
								event, stream_record(stream))))
			continue;
		if (!privacy_allows(privacy, stream_record(stream)))
			continue;

		const struct record *record = privacy_record(privacy, stream_record(stream));

		any = true;
		if (request->json)
			json_event(request->json, trace, event, record);
		else
			put_event(request->out, trace, &notations, event, record);
	}
	stream_close(stream);
	if (!any)
		request_explain_empty(request, "event");
}

void view_events(struct request *request)
{
	const struct choice *choice = request_choice(request);

	if (request->json)
		json_array(request->json, "events");
	/* A buffer without network events is no use to the charts, but it can be listed. */
	if (choice->trace && choice->trace->first_time != NO_TIME) {
		if (choice->problem)
			warn(request->target->warnings, "%s", choice->problem);
		list_events(request, choice->trace);
	} else {
		request_fail(request, choice->problem);
	}
	if (request->json)
		json_end_array(request->json);
}
