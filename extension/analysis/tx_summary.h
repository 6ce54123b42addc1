// SPDX-License-Identifier: GPL-2.0-or-later
/* The totals of a transmit chart, and the packets that never finished, by device and queue. */
#pragma once

#include "analysis/tx.h"

struct stuck_group {
	uint64_t count, bytes;
	struct tx_packet first;
	uint64_t newest_age;
};

struct stuck_queue {
	uint32_t dev;
	int32_t queue;
	struct stuck_group in_driver, in_qdisc, passed_down;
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

/* "skb 0x..., len 65226, gso_size 1448 x 45, checksum offload, vlan 7" */
const char *tx_describe(const struct trace *trace, const struct tx_packet *packet);
