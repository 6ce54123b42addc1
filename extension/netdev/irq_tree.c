// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/irq_tree.h"

#include "netdev/snapshot.h"

/* Far more than irq numbers need in any of these trees. */
#define MAX_DEPTH 16
#define MAX_SLOTS 64
#define POINTER_TAGS UINT64_C(3)
#define SMALLEST_POINTER 4096

#define MAPLE_NODE_BITS UINT64_C(255)
#define MAPLE_TYPE(entry) ((entry) >> 3 & 15)
enum {
	MAPLE_LEAF = 1,
	MAPLE_RANGE = 2,
	MAPLE_ARANGE = 3
};

struct tree_walk {
	struct target *target;
	struct addresses *found;
	struct map nodes;
	bool whole;
};

static bool enter_node(struct tree_walk *walk, uint64_t node, unsigned depth)
{
	bool sane = depth < MAX_DEPTH && walk->nodes.count < MAX_IRQS &&
		    walk->found->count < MAX_IRQS && !target_cancelled(walk->target) &&
		    map_mark(walk->target->scope, &walk->nodes, node);

	walk->whole &= sane;
	return sane;
}

static uint64_t read_slot(struct tree_walk *walk, uint64_t array, size_t index)
{
	struct maybe slot = target_word(walk->target, array + index * walk->target->word_size);

	walk->whole &= slot.known;
	return slot.value < SMALLEST_POINTER ? 0 : slot.value;
}

static size_t slot_count(struct tree_walk *walk, enum field slots)
{
	const struct member *member = field_member(walk->target, slots);

	walk->whole &= member != NULL;
	return member ? min_u64(member->size / walk->target->word_size, MAX_SLOTS) : 0;
}

/* Nodes are tagged in their low bits; the oldest trees tag only the root and keep a height. */
// NOLINTNEXTLINE(misc-no-recursion): MAX_DEPTH bounds it
static void walk_radix(struct tree_walk *walk, uint64_t entry, uint64_t height, unsigned depth)
{
	uint64_t node = entry & ~POINTER_TAGS;

	if (node == entry && depth >= height) {
		*vec_push(walk->target->scope, walk->found) = entry;
		return;
	}
	if (!enter_node(walk, node, depth))
		return;
	for (size_t i = 0; i < slot_count(walk, RADIX_SLOTS); i++) {
		uint64_t child = read_slot(walk, field_address(walk->target, node, RADIX_SLOTS), i);

		if (child)
			walk_radix(walk, child, height, depth + 1);
	}
}

/* Slots past the one whose pivot reaches `last` hold stale pointers and metadata. */
// NOLINTNEXTLINE(misc-no-recursion): MAX_DEPTH bounds it
static void walk_maple(struct tree_walk *walk, uint64_t entry, uint64_t last, unsigned depth)
{
	struct target *target = walk->target;
	uint64_t node = entry & ~MAPLE_NODE_BITS;
	bool has_gaps = MAPLE_TYPE(entry) == MAPLE_ARANGE;
	enum field slots = has_gaps ? MAPLE_ARANGE_SLOTS : MAPLE_RANGE_SLOTS;
	uint64_t pivots =
		field_address(target, node, has_gaps ? MAPLE_ARANGE_PIVOTS : MAPLE_RANGE_PIVOTS);
	size_t count = enter_node(walk, node, depth) ? slot_count(walk, slots) : 0;

	for (size_t i = 0; i < count; i++) {
		uint64_t child = read_slot(walk, field_address(target, node, slots), i);
		uint64_t pivot = target_word(target, pivots + i * target->word_size).value;

		if (i + 1 == count || (i && !pivot))
			pivot = last;
		if (child && MAPLE_TYPE(entry) != MAPLE_LEAF)
			walk_maple(walk, child, pivot, depth + 1);
		else if (child && !(child & POINTER_TAGS))
			*vec_push(target->scope, walk->found) = child;
		if (pivot >= last)
			break;
	}
}

static void walk_array(struct tree_walk *walk, uint64_t array)
{
	size_t stride = target_type_size(walk->target, "irq_desc");
	struct maybe count = target_variable(walk->target, "nr_irqs", 4);

	if (!count.known)
		count = target_variable(walk->target, "total_nr_irqs", 4);
	walk->whole = array && stride && count.known;
	for (uint64_t i = 0; walk->whole && i < min_u64(count.value, MAX_IRQS); i++)
		*vec_push(walk->target->scope, walk->found) = array + i * stride;
}

/* An xarray has none, and gdb takes long to find that the older type is gone. */
static uint64_t radix_height(struct target *target, uint64_t radix)
{
	return target_type_size(target, "xarray") ? 0
						  : field_read(target, radix, RADIX_HEIGHT).value;
}

bool irq_tree_collect(struct target *target, struct addresses *descriptors)
{
	struct tree_walk walk = { .target = target, .found = descriptors, .whole = true };
	uint64_t maple = target_symbol(target, "sparse_irqs").value;
	uint64_t radix = target_symbol(target, "irq_desc_tree").value;
	uint64_t root = maple ? field_pointer(target, maple, MAPLE_ROOT)
			      : field_pointer(target, radix, RADIX_ROOT);

	if (maple && (root & POINTER_TAGS))
		walk_maple(&walk, root, target->word_size == 8 ? UINT64_MAX : UINT32_MAX, 0);
	else if (root)
		walk_radix(&walk, root, radix_height(target, radix), 0);
	else
		walk_array(&walk, target_symbol(target, "irq_desc").value);
	return walk.whole;
}

bool radix_tree_collect(struct target *target, uint64_t tree, struct addresses *entries)
{
	struct maybe root = field_read(target, tree, RADIX_ROOT);
	struct tree_walk walk = { .target = target, .found = entries, .whole = root.known };

	if (root.value)
		walk_radix(&walk, root.value, radix_height(target, tree), 0);
	return walk.whole;
}
