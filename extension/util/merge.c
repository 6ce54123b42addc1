// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/merge.h"

void merge_begin(struct scope *scope, struct merge *merge, const uint64_t *times, size_t count)
{
	size_t leaves = 1;

	while (leaves < count)
		leaves *= 2;

	struct merge_entry *winners = scope_array(scope, 2 * leaves, struct merge_entry);

	merge->leaves = leaves;
	merge->losers = scope_array(scope, leaves, struct merge_entry);
	for (size_t i = 0; i < leaves; i++)
		winners[leaves + i] = (struct merge_entry){ i < count ? times[i] : NO_TIME, i };
	for (size_t node = leaves - 1; node; node--) {
		bool second_wins = merge_before(winners[2 * node + 1], winners[2 * node]);

		winners[node] = winners[2 * node + second_wins];
		merge->losers[node] = winners[2 * node + !second_wins];
	}
	merge->first = winners[1];
	scope_free(scope, winners);
}
