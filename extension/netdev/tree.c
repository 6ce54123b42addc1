// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/tree.h"

/* A balanced tree that is deeper has more nodes than memory can hold. */
#define MAX_DEPTH 128

/* An rb_node begins with its parent's address, whose low bits hold the colour. */
static bool is_child_of(struct target *target, uint64_t node, uint64_t parent)
{
	return (target_word(target, node).value & ~UINT64_C(3)) == parent;
}

bool tree_collect(struct target *target, uint64_t root, size_t bound, struct addresses *nodes)
{
	uint64_t above[MAX_DEPTH];
	struct map seen = { 0 };
	size_t depth = 0;
	bool whole = true;

	for (uint64_t node = root, parent = 0; node || depth;) {
		if (!node) {
			parent = *vec_push(target->scope, nodes) = above[--depth];
			node = field_pointer(target, parent, RB_RIGHT);
			continue;
		}

		struct maybe left = field_read(target, node, RB_LEFT);
		bool is_node = left.known && is_child_of(target, node, parent) &&
			       depth < MAX_DEPTH && seen.count < bound &&
			       map_mark(target->scope, &seen, node) &&
			       (seen.count % 1024 || !target_cancelled(target));

		if (is_node)
			parent = above[depth++] = node;
		whole &= is_node;
		node = is_node ? left.value : 0;
	}
	map_clear(target->scope, &seen);
	return whole;
}
