// SPDX-License-Identifier: GPL-2.0-or-later
/* The packets that a hang held up, as the trace has them. */
#pragma once

#include "analysis/tx_packet.h"

struct hang {
	const struct net_device *device; /* NULL if it is about none */
	int32_t queue;			 /* NO_INDEX if it is not about one */
	/* On the log's clock. Either may be NO_TIME. */
	uint64_t since, until;
	struct maybe ongoing;
};

struct held_packet {
	struct tx_packet traced;
	/* What the recorder's probe saved of it, and when; NO_TIME if nothing. */
	struct probed saved;
	uint64_t saved_at;
};

struct held_packets {
	/* In the order in which they were queued. */
	VEC(struct held_packet) all;
	uint64_t left_out;
};

/* `stall` is how long a packet must wait to be no healthy one. The hang must have a `since`. */
struct held_packets held_in_trace(struct trace *trace, const struct clock_offset *clock,
				  const struct hang *hang, uint64_t stall);
