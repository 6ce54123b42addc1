// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/units.h"

static void suffixed_key(struct json *json, const char *key, const char *suffix)
{
	char joined[64];
	size_t length = strnlen(key, sizeof(joined) / 2);

	memcpy(joined, key, length);
	memcpy(joined + length, suffix, strlen(suffix) + 1);
	json_key(json, joined);
}

static void put_count_or_null(struct json *json, uint64_t count)
{
	if (count == NO_TIME)
		out_text(json->out, "null");
	else
		out_uint(json->out, count, 0);
}

void json_point(struct json *json, const struct trace *trace, const char *key, uint64_t time)
{
	json_seconds(json, key, trace->buffer->clock_in_ns ? time : NO_TIME);
	if (trace->buffer->clock_in_ns)
		return;
	suffixed_key(json, key, "_ticks");
	/* As a string: a cycle count soon outgrows a double. */
	if (time == NO_TIME)
		out_text(json->out, "null");
	else
		out_printf(json->out, "\"%" PRIu64 "\"", time);
}

void json_span(struct json *json, const struct trace *trace, const char *key, uint64_t span)
{
	suffixed_key(json, key, "_ns");
	put_count_or_null(json, trace->buffer->clock_in_ns ? span : NO_TIME);
	if (trace->buffer->clock_in_ns)
		return;
	suffixed_key(json, key, "_ticks");
	put_count_or_null(json, span);
}

void json_device(struct json *json, const struct trace *trace, uint32_t name)
{
	json_string(json, "dev", trace_name(trace, name));
	json_maybe(json, "netns", trace_netns(trace, name));
}

void json_flow(struct json *json, const struct trace *trace, uint32_t id)
{
	json_flow_of(json, "flow", trace_flow(trace, id));
}

void json_flow_of(struct json *json, const char *key, const struct flow *flow)
{
	if (!flow || !flow->version) {
		json_null(json, key);
		return;
	}
	json_object(json, key);
	json_string(json, "src", flow_address_text(flow, flow->source).text);
	json_string(json, "dst", flow_address_text(flow, flow->destination).text);
	json_string(json, "protocol", flow->has_protocol ? flow_protocol_text(flow).text : NULL);
	json_index(json, "sport", flow->has_ports ? flow->source_port : ABSENT);
	json_index(json, "dport", flow->has_ports ? flow->destination_port : ABSENT);
	json_end_object(json);
}

void json_task(struct json *json, struct trace *trace, int32_t pid)
{
	json_index(json, "pid", pid);
	json_string(json, "comm", pid < 0 ? NULL : comm_lookup(&trace->comms, pid));
}

void json_drop(struct json *json, struct trace *trace, int32_t reason, uint64_t location)
{
	json_string(json, "reason", reason_name(&trace->reasons, reason));
	json_string(json, "location",
		    location ? target_symbolize(trace->target, location)->text : NULL);
}

void json_segment(struct json *json, const struct segment *segment)
{
	if (!segment->is_tcp) {
		json_null(json, "tcp");
		return;
	}
	json_object(json, "tcp");
	json_string(json, "flags", format_tcp_flags(segment->flags).text);
	json_uint(json, "seq", segment->seq);
	json_uint(json, "ack", segment->ack);
	json_uint(json, "len", segment->length);
	json_maybe_bool(json, "retransmission",
			segment->repeat == BEHIND_OTHERS ? UNKNOWN
							 : known(segment->repeat == SEEN_BEFORE));
	json_end_object(json);
}

void put_flow_and_segment(struct out *out, const struct trace *trace, uint32_t flow,
			  const struct segment *segment)
{
	out_text(out, flow_text(trace_flow(trace, flow)).text);
	if (!segment->is_tcp)
		return;
	out_char(out, ' ');
	out_text(out, format_segment(segment).text);
}

void put_drop(struct out *out, struct trace *trace, int32_t reason, uint64_t location)
{
	const char *name = reason_name(&trace->reasons, reason);

	out_text(out, name ? name : "no reason given");
	if (location) {
		out_text(out, " at ");
		out_text(out, target_symbolize(trace->target, location)->text);
	}
}
