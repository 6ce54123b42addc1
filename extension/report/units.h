// SPDX-License-Identifier: GPL-2.0-or-later
/* Trace times and packet details as every view writes them. Ticks are never passed off as time. */
#pragma once

#include "events/choose.h"
#include "util/json.h"

/* "79074.756672832sec" or "123ticks"; `width` is that of the number. */
static inline void put_point(struct out *out, const struct trace *trace, uint64_t time,
			     size_t width)
{
	if (trace->buffer->clock_in_ns) {
		out_seconds(out, time, width);
		out_text(out, "sec");
	} else {
		out_uint(out, time, width);
		out_text(out, "ticks");
	}
}

/* "0.005242msec" or "123ticks". */
static inline void put_span(struct out *out, const struct trace *trace, uint64_t span, size_t width)
{
	if (trace->buffer->clock_in_ns) {
		out_millis(out, span, width);
		out_text(out, "msec");
	} else {
		out_uint(out, span, width);
		out_text(out, "ticks");
	}
}

/* Writes `key`; with a tick clock that is null, and `key`_ticks follows. */
void json_point(struct json *json, const struct trace *trace, const char *key, uint64_t time);
/* Writes `key`_ns; with a tick clock that is null, and `key`_ticks follows. */
void json_span(struct json *json, const struct trace *trace, const char *key, uint64_t span);
/* Writes `dev` and `netns`. */
void json_device(struct json *json, const struct trace *trace, uint32_t name);
void json_flow(struct json *json, const struct trace *trace, uint32_t flow);
void json_flow_of(struct json *json, const char *key, const struct flow *flow);
/* Writes `pid` and `comm`. */
void json_task(struct json *json, struct trace *trace, int32_t pid);
/* Writes `reason` and `location`. */
void json_drop(struct json *json, struct trace *trace, int32_t reason, uint64_t location);

/* Writes `tcp`. */
void json_segment(struct json *json, const struct segment *segment);

/* The addresses and ports, and of TCP also the flags and sequence numbers. */
void put_flow_and_segment(struct out *out, const struct trace *trace, uint32_t flow,
			  const struct segment *segment);

/* "NO_SOCKET at udp_rcv+0x1c", with whichever of the two this kernel gives. */
void put_drop(struct out *out, struct trace *trace, int32_t reason, uint64_t location);
