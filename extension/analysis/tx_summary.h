// SPDX-License-Identifier: GPL-2.0-or-later
/* The totals of a transmit chart, and the packets that never finished, by device and queue. */
#pragma once

#include "analysis/tx.h"
#include "analysis/waiting.h"

struct stuck_group {
	uint64_t count, bytes;
	struct tx_packet first;
	uint64_t newest_age;
	/* What the dump adds about the first, if it is waiting still; else NULL. */
	const struct stream_key *stream;
};

struct stuck_queue {
	uint32_t dev;
	int32_t queue;
	struct stuck_group in_driver, in_qdisc, passed_down;
	const char *difference; /* of the first in the driver: see tx_difference() */
};

struct tx_summary {
	struct trace *trace;
	/* Of packets that were seen queued. */
	uint64_t queued, outcomes[TX_OUTCOME_COUNT], uncovered;
	uint64_t unqueued;
	VEC(struct stuck_queue *) stuck;
	struct map stuck_by_key;
};

void tx_summary_add(struct tx_summary *summary, const struct tx_packet *packet);

static inline uint64_t queue_key(uint32_t dev, int32_t queue)
{
	return (uint64_t)dev << 32 | (uint32_t)queue;
}

/* By the dump or else the trace; NULL if neither knows. `stream` may be NULL. */
const struct owner *tx_owner(struct trace *trace, const struct tx_packet *packet,
			     const struct stream_key *stream);

/* "skb 0x..., len 65226, gso_size 1448 x 45, checksum offload, vlan 7" */
const char *tx_describe(const struct trace *trace, const struct tx_packet *packet);
/* What that leaves out: "udp 10.0.0.1:5000 > 10.0.0.2:53, sent by 91:name"; NULL if nothing. */
const char *tx_say_whose(struct trace *trace, const struct tx_packet *packet,
			 const struct stream_key *stream);
