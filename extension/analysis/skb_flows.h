// SPDX-License-Identifier: GPL-2.0-or-later
/* The flow of the packet that a raw record is about, for `events`. */
#pragma once

#include "events/cursor.h"

/* A header is recorded after its packet's event, so a second stream runs beside the caller's. */
struct skb_flows {
	struct trace *trace;
	struct stream *stream;
	const struct event *next;
	struct map by_skb;
};

struct skb_flows skb_flows_open(struct trace *trace);
/* To be given every event in order. NULL if it is about no packet, or one whose flow is unknown. */
const struct flow *skb_flows_feed(struct skb_flows *flows, const struct event *event);
void skb_flows_close(struct skb_flows *flows);
