// SPDX-License-Identifier: GPL-2.0-or-later
/* Bounded walks of the kernel's linked lists. */
#pragma once

#include "target/target.h"

struct addresses {
	uint64_t *items;
	size_t count, capacity;
};

/*
 * Appends the structures that hang on the list_head at `head` through their member at `offset`,
 * in list order. If the list is broken, the part behind the break is fetched backwards from the
 * head. Returns false if the list is broken or longer than `bound`.
 */
bool list_collect_at(struct target *target, uint64_t head, size_t offset, size_t bound,
		     struct addresses *entries);

static inline bool list_collect(struct target *target, uint64_t head, enum field link, size_t bound,
				struct addresses *entries)
{
	const struct member *member = head ? field_member(target, link) : NULL;

	return member && list_collect_at(target, head, member->offset, bound, entries);
}

/* Whether the list_head at `head` links to anything but itself. */
struct maybe list_is_linked(struct target *target, uint64_t head);
