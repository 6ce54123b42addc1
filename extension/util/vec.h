// SPDX-License-Identifier: GPL-2.0-or-later
/* Growable arrays. A zeroed one is empty; pushing may move the items. */
#pragma once

#include <stdlib.h>

#include "util/scope.h"

#define VEC(type)                                                                                  \
	struct {                                                                                   \
		type *items;                                                                       \
		size_t count, capacity;                                                            \
	}

static inline void *vec_make_room(struct scope *scope, void *items, size_t count, size_t *capacity,
				  size_t size)
{
	if (count == *capacity) {
		*capacity = count ? count * 2 : 2;
		items = scope_resize(scope, items, *capacity, size);
	}
	memset((char *)items + count * size, 0, size);
	return items;
}

/* Of the type, because clang-tidy takes the size of a pointer to a struct for a slip. */
#define vec_item_size(vec) sizeof(__typeof__(*(vec)->items))

/* Appends a zeroed item and returns its address. */
#define vec_push(scope, vec)                                                                       \
	((vec)->items = vec_make_room(scope, (vec)->items, (vec)->count, &(vec)->capacity,         \
				      vec_item_size(vec)),                                         \
	 &(vec)->items[(vec)->count++])

// NOLINTBEGIN(bugprone-macro-parentheses): `item` is being declared
#define vec_each(item, vec)                                                                        \
	for (__typeof__(*(vec)->items) *item = (vec)->items;                                       \
	     (item) && (item) < (vec)->items + (vec)->count; (item)++)
// NOLINTEND(bugprone-macro-parentheses)

/* For arrays that an id indexes: the address of an item, adding zeroed ones up to it. */
#define vec_reach(scope, vec, index)                                                               \
	__extension__({                                                                            \
		while ((vec)->count <= (index))                                                    \
			(void)vec_push(scope, vec);                                                \
		&(vec)->items[index];                                                              \
	})

/* The item, or 0 past the end. */
#define vec_get(vec, index) ((index) < (vec)->count ? (vec)->items[index] : 0)

#define vec_last(vec) (&(vec)->items[(vec)->count - 1])

#define vec_sort(vec, compare)                                                                     \
	((vec)->count ? qsort((vec)->items, (vec)->count, vec_item_size(vec), compare) : (void)0)

static inline int compare_u64(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

struct lines {
	const char **items;
	size_t count, capacity;
};

void lines_add(struct scope *scope, struct lines *lines, const char *format, ...) PRINTF_LIKE(3);
bool lines_contain(const struct lines *lines, const char *text);

/* The first `most` lines with ", " between them, then how many more there are. */
const char *lines_join(struct scope *scope, const struct lines *lines, size_t most);
