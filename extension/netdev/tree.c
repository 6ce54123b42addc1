// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/tree.h"

/* A balanced tree that is deeper has more nodes than memory can hold. */
#define MAX_DEPTH 128

bool tree_collect(struct target *target, uint64_t root, size_t bound, struct addresses *nodes)
{
	uint64_t above[MAX_DEPTH];
	struct map seen = { 0 };
	size_t depth = 0;
	bool whole = true;

	for (uint64_t node = root; node || depth;) {
		if (!node) {
			*vec_push(target->scope, nodes) = above[--depth];
			node = field_pointer(target, above[depth], RB_RIGHT);
			continue;
		}

		struct maybe left = field_read(target, node, RB_LEFT);
		bool is_node = left.known && depth < MAX_DEPTH && seen.count < bound &&
			       map_mark(target->scope, &seen, node) &&
			       (seen.count % 1024 || !target_cancelled(target));

		if (is_node)
			above[depth++] = node;
		whole &= is_node;
		node = is_node ? left.value : 0;
	}
	map_clear(target->scope, &seen);
	return whole;
}
