// SPDX-License-Identifier: GPL-2.0-or-later
/* The sent packets that are in flight, by address, and what becomes of those that never end. */
#pragma once

#include "analysis/pairing.h"
#include "analysis/tx_progress.h"
#include "util/pool.h"

/* The kernel itself stops nesting devices at 8. */
#define MAX_STACKED 32

struct tracked_skb {
	struct tx_packet packet;
	/* The same skb on the device above. */
	struct tracked_skb *upper;
	struct tracked_skb *next_ended, *next_early;
	struct arrival arrival;
	uint32_t xmit_cpu;
	uint8_t depth; /* how many are above it */
	bool has_arrived, was_read, refused_by_rc, awaits_xmit;
};

struct tx_backlog {
	struct scope *scope;
	struct pool pool;
	/* Each skb's record on its lowest device. */
	struct map by_address;
};

static inline struct tracked_skb *backlog_find(const struct tx_backlog *backlog, uint64_t address)
{
	return map_get(&backlog->by_address, address);
}

/* Passes on every packet, oldest first, and forgets them. At a hole, no end is known. */
void backlog_end(struct tx_backlog *backlog, struct tx_progress *progress, bool at_hole,
		 tx_sink *sink, void *context);

/* Frees every tracked skb, also those that have ended. */
void backlog_clear(struct tx_backlog *backlog);

/* A packet that its driver refused is dropped, whatever follows. */
static inline void tracked_set_outcome(struct tracked_skb *tracked, enum tx_outcome outcome)
{
	tracked->packet.outcome = tracked->refused_by_rc ? TX_DROPPED : outcome;
}
