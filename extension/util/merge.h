// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Merges per-CPU sequences by time; equal times go by index. It is a tournament, not a heap:
 * which CPU comes next cannot be predicted, and a replay takes the same steps whoever wins.
 */
#pragma once

#include "util/scope.h"

/*
 * A key holds a time, counted from `base`, above an index, so that a match is one comparison.
 * Times that do not fit count as `farthest` until all others are past.
 */
struct merge {
	size_t first; /* the sequence that comes next */
	bool done;

	uint64_t *times; /* of each sequence's next item; NO_TIME when it has ended */
	/* The loser of each match. Those of node N's two matches are at 2N and 2N + 1. */
	uint64_t *losers, *winners;
	uint64_t base, farthest;
	size_t leaves;
	unsigned index_bits;
};

/* The caller then fills in the first of `times`, and calls merge_start(). */
void merge_open(struct scope *scope, struct merge *merge, size_t count);
void merge_start(struct merge *merge);

static inline uint64_t merge_key(const struct merge *merge, size_t index, uint64_t time)
{
	return min_u64(max_u64(time, merge->base) - merge->base, merge->farthest)
		       << merge->index_bits |
	       index;
}

/* Gives the sequence that came first its next time. */
static inline void merge_advance(struct merge *merge, uint64_t time)
{
	uint64_t *losers = merge->losers;
	uint64_t winner = merge_key(merge, merge->first, time);

	merge->times[merge->first] = time;
	for (size_t node = (merge->leaves + merge->first) / 2; node; node /= 2) {
		uint64_t other = losers[node];

		losers[node] = max_u64(other, winner);
		winner = min_u64(other, winner);
	}
	merge->first = winner & (merge->leaves - 1);
	if (winner >> merge->index_bits == merge->farthest)
		merge_start(merge);
}
