// SPDX-License-Identifier: GPL-2.0-or-later
/* Counts kfree_skb by reason, place and device, leaving out good transmits. */
#pragma once

#include "analysis/rx_ends.h"
#include "analysis/timeline.h"
#include "analysis/tx.h"

enum direction {
	DIRECTION_UNKNOWN,
	DIRECTION_RX,
	DIRECTION_TX
};

struct drop_group {
	/* Interned by its bytes, so it has no padding. */
	struct drop_key {
		uint64_t location;
		int32_t reason;
		uint32_t dev; /* 0 if the packet was not seen on any */
		uint32_t direction;
		/* `unmatched` if the trace does not tell whether the filter wants it. */
		uint16_t reached_driver, unmatched;
	} key;
	uint64_t count, first, last;
	/* Only with a timeline: whether each of its slices has one. */
	bool *in_slice;
};

struct drops {
	struct trace *trace;
	struct filter *filter;
	const struct timeline *timeline; /* may be NULL */
	/* Fed by drops_feed(), which needs to see them before each event. */
	struct tx_tracker *tx;
	struct rx_ends *rx;

	struct intern_table keys;
	VEC(struct drop_group) groups, unmatched_groups;
	struct map completion_places;
	/* Set by drops_finish(), which also sorts the groups, largest first. */
	uint64_t total, unmatched, completions, likely_completions, parts;
};

struct drops *drops_open(struct trace *trace, struct filter *filter, struct tx_tracker *tx);
/* Returns what kind of drop the event is, if it is one that the filter wants. */
const struct drop_key *drops_feed(struct drops *drops, const struct event *event);
void drops_finish(struct drops *drops);

/* After drops_finish(). A firewall drops a packet before any probe or device has seen it. */
void drops_warn_of_unmatched(const struct drops *drops);

/* One whole pass over the trace. `timeline` may be NULL. */
struct drops *drops_collect(struct trace *trace, const struct devices *devices,
			    struct filter *filter, const struct timeline *timeline);

/* After drops_finish(): false for what looked like a drop until the whole trace was seen. */
bool drops_is_real(const struct drops *drops, const struct drop_key *key);
