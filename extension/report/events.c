// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/privacy.h"
#include "analysis/skb_flows.h"
#include "analysis/tx.h"
#include "events/cursor.h"
#include "events/fields.h"
#include "events/header_text.h"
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

/* What a probe of the recorder saved. With no lines, the record is shown like any other. */
struct shown_headers {
	struct lines lines;
	struct probed packet;
};

/* From the record as it is, since `mask` replaces the addresses in all text. */
static void read_headers(struct scope *scope, const struct request *request,
			 const struct event *event, const struct record *record,
			 struct shown_headers *shown)
{
	const struct probe_layout *layout =
		request->choice.trace->decoders[record->format->id].probe;
	struct probed *packet = &shown->packet;

	shown->lines = (struct lines){ 0 };
	if (!layout)
		return;
	probe_read(layout, record, event->kind == EV_TX_HEADER, packet);
	privacy_trim_probed(NULL, packet, request->settings.payload);
	shown->lines = headers_text(scope, &packet->headers, packet->bytes + packet->start);
}

static void put_headers(struct out *out, const struct event *event,
			const struct shown_headers *shown, bool payload)
{
	const struct probed *packet = &shown->packet;
	const size_t rest = packet->start + packet->headers.extent;

	out_printf(out, " skbaddr=0x%" PRIx64 " len=%u", event->address, event->len);
	vec_each(line, &shown->lines)
		out_printf(out, "; %s", *line);
	if (event->segment.is_tcp && packet->headers.size < packet->headers.extent)
		out_printf(out, "; tcp %u > %u, %s", packet->headers.flow.source_port,
			   packet->headers.flow.destination_port,
			   format_segment(&event->segment).text);
	for (size_t at = rest; payload && at < packet->size; at++)
		out_printf(out, at == rest ? "; payload %02x" : "%02x", packet->bytes[at]);
}

static void json_event(struct json *json, struct trace *trace, const struct event *event,
		       const struct record *record, const struct lines *headers)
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
	if (KIND(event->kind) & HEADER_KINDS)
		json_strings(json, "headers", headers->items, headers->count);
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

static void put_event(const struct request *request, struct map *notations,
		      const struct event *event, const struct record *record,
		      const struct shown_headers *headers)
{
	struct out *out = request->out;
	struct trace *trace = request->choice.trace;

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
	if (headers->lines.count)
		put_headers(out, event, headers, request->settings.payload);
	for (const struct tep_format_field *field = record->format->event->format.fields;
	     field && !headers->lines.count; field = field->next) {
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

static void release(void *scope)
{
	scope_release(scope);
}

static void list_events(struct request *request, struct trace *trace)
{
	struct filter *filter = &request->settings.filter;
	struct stream *stream = stream_open(trace, ALL_KINDS & ~GAP_KINDS);
	struct privacy *privacy = privacy_open(trace, request->settings.payload);
	struct skb_flows flows =
		filter_has_addresses(filter) ? skb_flows_open(trace) : (struct skb_flows){ 0 };
	/* For the text of one event, so that memory does not grow with the trace. */
	struct scope *scratch = scope_new(request->scope, struct scope);
	struct shown_headers headers;
	struct map notations = { 0 };
	bool any = false;

	scratch->out_of_memory = request->scope->out_of_memory;
	scope_defer(request->scope, release, scratch);
	trace_plan_passes(trace, flows.stream ? 2 : 1);
	warn_about_coverage(trace);
	request_print_warnings(request);
	for (const struct event *event; (event = stream_next(stream));) {
		const struct flow *flow = flows.stream ? skb_flows_feed(&flows, event) : NULL;
		const struct record *raw = stream_record(stream);

		if (flows.stream &&
		    !((flow || (KIND(event->kind) & HEADER_KINDS)) && filter_flow(filter, flow)))
			continue;
		if (!(is_wanted(filter, trace, event) ||
		      (event->kind == EV_OTHER && is_wanted_mark(filter, trace, event, raw))) ||
		    !privacy_allows(privacy, raw))
			continue;
		any = true;
		read_headers(scratch, request, event, raw, &headers);
		if (request->json)
			json_event(request->json, trace, event, privacy_record(privacy, raw),
				   &headers.lines);
		else
			put_event(request, &notations, event, privacy_record(privacy, raw),
				  &headers);
		scope_release(scratch);
	}
	if (flows.stream)
		skb_flows_close(&flows);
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
