// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Merges per-CPU sequences by time; equal times go by index. It is a tournament, not a heap:
 * which CPU comes next cannot be predicted, and a replay takes the same steps whoever wins.
 */
#pragma once

#include "util/scope.h"

struct merge_entry {
	uint64_t time; /* NO_TIME when the sequence has ended */
	uint64_t index;
};

struct merge {
	struct merge_entry first;
	/* The loser of each match. Those of node N's two matches are at 2N and 2N + 1. */
	struct merge_entry *losers;
	size_t leaves;
};

/* `times` holds the first time of each sequence. */
void merge_begin(struct scope *scope, struct merge *merge, const uint64_t *times, size_t count);

static inline bool merge_is_done(const struct merge *merge)
{
	return merge->first.time == NO_TIME;
}

static inline bool merge_before(struct merge_entry a, struct merge_entry b)
{
	return (a.time < b.time) | ((a.time == b.time) & (a.index < b.index));
}

/* Gives the sequence that came first its next time. */
static inline void merge_advance(struct merge *merge, uint64_t time)
{
	struct merge_entry winner = { time, merge->first.index };

	for (size_t node = (merge->leaves + winner.index) / 2; node; node /= 2) {
		struct merge_entry other = merge->losers[node];
		uint64_t swap = -(uint64_t)merge_before(other, winner);
		uint64_t times = (winner.time ^ other.time) & swap;
		uint64_t indexes = (winner.index ^ other.index) & swap;

		merge->losers[node] =
			(struct merge_entry){ other.time ^ times, other.index ^ indexes };
		winner = (struct merge_entry){ winner.time ^ times, winner.index ^ indexes };
	}
	merge->first = winner;
}
