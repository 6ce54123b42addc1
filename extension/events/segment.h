// SPDX-License-Identifier: GPL-2.0-or-later
/* What a recorded header says of a TCP segment, and whether its bytes came that way before. */
#pragma once

#include "events/event.h"
#include "events/probe.h"
#include "util/map.h"

struct segment_text {
	char text[120];
};

/* `length` is the skb's. The result has `is_tcp` unset for anything but TCP. */
struct segment segment_read(const struct probed *packet, uint32_t length);

/*
 * Sets `repeat`. `history` begins empty, and takes the segments of one direction in their order.
 * `dev` and `flow` are ids of the trace.
 */
void segment_follow(struct scope *scope, struct map *history, uint32_t dev, uint32_t flow,
		    struct segment *segment);

/* "SYN|ACK", or "no flags". */
struct segment_text format_tcp_flags(uint8_t flags);
/* "PSH|ACK seq 100:200 ack 7 retransmission" */
struct segment_text format_segment(const struct segment *segment);
