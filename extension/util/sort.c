// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/sort.h"

#include <stdlib.h>

#define DIGIT_BITS 8
#define DIGITS (1U << DIGIT_BITS)

static void sort_by_digit(const struct keyed *from, struct keyed *to, size_t count, unsigned shift)
{
	size_t starts[DIGITS + 1] = { 0 };

	for (size_t i = 0; i < count; i++)
		starts[(from[i].key >> shift) % DIGITS + 1]++;
	for (size_t digit = 1; digit < DIGITS; digit++)
		starts[digit] += starts[digit - 1];
	for (size_t i = 0; i < count; i++)
		to[starts[(from[i].key >> shift) % DIGITS]++] = from[i];
}

void sort_keyed(struct scope *scope, struct keyed *items, size_t count,
		int (*break_tie)(const void *, const void *))
{
	if (count < 2)
		return;

	struct keyed *room = scope_resize(scope, NULL, count, sizeof(*room));
	struct keyed *from = items, *to = room;
	uint64_t differing = 0;

	for (size_t i = 1; i < count; i++)
		differing |= items[i].key ^ items[0].key;
	for (unsigned shift = 0; shift < bit_length(differing); shift += DIGIT_BITS) {
		struct keyed *sorted = to;

		sort_by_digit(from, to, count, shift);
		to = from;
		from = sorted;
	}
	if (from != items)
		memcpy(items, from, count * sizeof(*items));
	scope_free(scope, room);
	for (size_t first = 0, end; first < count; first = end) {
		for (end = first + 1; end < count && items[end].key == items[first].key;)
			end++;
		if (end - first > 1)
			qsort(items + first, end - first, sizeof(*items), break_tie);
	}
}
