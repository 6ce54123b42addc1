// SPDX-License-Identifier: GPL-2.0-or-later
#include "target/list.h"

#define NODES_BETWEEN_CANCEL_CHECKS 1024
#define LIVE_RETRIES 4

struct list_walk {
	struct target *target;
	uint64_t head;
	size_t offset, bound;
	struct map seen;
};

/* `onward` is 0 to follow next and 1 to follow prev. */
static bool follow(struct list_walk *walk, size_t onward, struct addresses *entries)
{
	struct target *target = walk->target;
	size_t word = target->word_size;
	uint64_t node = target_word(target, walk->head + onward * word).value;
	uint64_t from = walk->head;

	while (node != walk->head) {
		unsigned char links[16];

		if (walk->seen.count >= walk->bound || !target_read(target, node, links, 2 * word))
			return false;

		uint64_t next = load_uint(links + onward * word, word, target->swap);

		/*
		 * A node that does not link back may belong to another list. If it is ours, the
		 * walk from the other end reaches it.
		 */
		if (load_uint(links + !onward * word, word, target->swap) != from)
			return false;
		if (!map_mark(target->scope, &walk->seen, node))
			return false;
		if (walk->seen.count % NODES_BETWEEN_CANCEL_CHECKS == 0 && target_cancelled(target))
			return false;
		*vec_push(target->scope, entries) = node - walk->offset;
		from = node;
		node = next;
	}
	return target_word(target, walk->head + !onward * word).value == from;
}

bool list_collect_at(struct target *target, uint64_t head, size_t offset, size_t bound,
		     struct addresses *entries)
{
	struct list_walk walk = {
		.target = target, .head = head, .offset = offset, .bound = bound
	};

	if (!head)
		return false;

	size_t before = entries->count;
	bool whole = follow(&walk, 0, entries);

	/* A running kernel may have been relinking it. */
	for (unsigned retry = 0; !whole && target->live && retry < LIVE_RETRIES; retry++) {
		entries->count = before;
		map_clear(target->scope, &walk.seen);
		whole = follow(&walk, 0, entries);
	}
	if (!whole) {
		struct addresses behind = { 0 };

		follow(&walk, 1, &behind);
		while (behind.count)
			*vec_push(target->scope, entries) = behind.items[--behind.count];
		scope_free(target->scope, behind.items);
	}
	map_clear(target->scope, &walk.seen);
	return whole;
}

struct maybe list_is_linked(struct target *target, uint64_t head)
{
	struct maybe next = target_word(target, head);

	return next.value ? known(next.value != head) : UNKNOWN;
}
