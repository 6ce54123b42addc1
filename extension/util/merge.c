// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/merge.h"

void merge_open(struct scope *scope, struct merge *merge, size_t count)
{
	*merge = (struct merge){ .leaves = 1 };
	for (; merge->leaves < count; merge->leaves *= 2)
		merge->index_bits++;
	merge->times = scope_array(scope, merge->leaves, uint64_t);
	merge->losers = scope_array(scope, merge->leaves, uint64_t);
	merge->winners = scope_array(scope, 2 * merge->leaves, uint64_t);
	for (size_t i = 0; i < merge->leaves; i++)
		merge->times[i] = NO_TIME;
}

void merge_start(struct merge *merge)
{
	uint64_t *winners = merge->winners;

	merge->base = NO_TIME;
	for (size_t i = 0; i < merge->leaves; i++)
		merge->base = min_u64(merge->base, merge->times[i]);
	merge->done = merge->base == NO_TIME;
	merge->farthest = min_u64(UINT64_MAX >> merge->index_bits, NO_TIME - merge->base);
	for (size_t i = 0; i < merge->leaves; i++)
		winners[merge->leaves + i] = merge_key(merge, i, merge->times[i]);
	for (size_t node = merge->leaves - 1; node; node--) {
		winners[node] = min_u64(winners[2 * node], winners[2 * node + 1]);
		merge->losers[node] = max_u64(winners[2 * node], winners[2 * node + 1]);
	}
	merge->first = winners[1] & (merge->leaves - 1);
}
