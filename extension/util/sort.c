// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/sort.h"

#include "util/vec.h"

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

static int break_tie(const void *a, const void *b)
{
	const void *first = ((const struct keyed *)a)->value;
	const void *second = ((const struct keyed *)b)->value;
	int order = compare_u64(load_uint(first, 8, false), load_uint(second, 8, false));

	return order ? order : compare_u64((uintptr_t)first, (uintptr_t)second);
}

void sort_keyed(struct scope *scope, struct keyed *items, size_t count)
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

		if ((differing >> shift) % DIGITS == 0)
			continue;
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

struct keyed *sort_out_of_map(struct scope *scope, struct map *map,
			      uint64_t (*key_of)(const void *value))
{
	/* One more, so that an empty slot can be copied too, with no branch to mispredict. */
	struct keyed *items = scope_resize(scope, NULL, map->count + 1, sizeof(*items));
	size_t count = 0;

	for (size_t i = 0; i < map->capacity; i++) {
		items[count].value = map->slots[i].value;
		count += map->slots[i].value != NULL;
		map->slots[i].value = NULL;
	}
	map->count = 0;
	for (size_t i = 0; i < count; i++)
		items[i].key = key_of(items[i].value);
	sort_keyed(scope, items, count);
	return items;
}
