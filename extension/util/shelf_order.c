// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/shelf_order.h"

#include "util/merge.h"
#include "util/sort.h"

#define ROWS_PER_RUN ((size_t)1 << 15)
/* To the merge, NO_TIME is the end of a run. */
#define LATEST (NO_TIME - 1)

struct run {
	uint16_t *places; /* its rows by time, counted from `first_row` */
	size_t first_row, count, walked;
};

struct shelf_order {
	const struct shelf *shelf;
	uint64_t (*time_of)(const void *record);
	size_t size;
	struct run *runs;
	size_t run_count;
	uint16_t *places;
	struct merge merge;
	bool latest_first;
};

static uint64_t time_of_row(const struct shelf_order *order, size_t row, uint64_t *key)
{
	struct any_record record;

	rows_read(&order->shelf->rows, row, &record, order->size);
	*key = record.words[0];
	return min_u64(order->time_of(&record), LATEST);
}

/* `items` and `keys` are room to sort in. */
static void sort_run(const struct shelf_order *order, struct run *run, struct keyed *items,
		     uint64_t *keys)
{
	const struct shelf *shelf = order->shelf;

	for (size_t i = 0; i < min_u64(ROWS_PER_RUN, shelf->rows.count - run->first_row); i++)
		if (shelf_holds_row(shelf, run->first_row + i))
			items[run->count++] =
				(struct keyed){ time_of_row(order, run->first_row + i, &keys[i]),
						&keys[i] };
	sort_keyed(shelf->rows.scope, items, run->count);
	for (size_t i = 0; i < run->count; i++)
		run->places[i] = (uint16_t)((uint64_t *)items[i].value - keys);
}

struct shelf_order *order_open(struct shelf *shelf, uint64_t (*time_of)(const void *record),
			       size_t size)
{
	shelf_drop_index(shelf);

	struct scope *scope = shelf->rows.scope;
	const size_t longest = min_u64(shelf->rows.count, ROWS_PER_RUN);
	struct keyed *items = scope_array(scope, longest, struct keyed);
	uint64_t *keys = scope_array(scope, longest, uint64_t);
	struct shelf_order *order = scope_array(scope, 1, struct shelf_order);

	*order = (struct shelf_order){ .shelf = shelf, .time_of = time_of, .size = size };
	order->run_count = (shelf->rows.count + ROWS_PER_RUN - 1) / ROWS_PER_RUN;
	order->runs = scope_array(scope, order->run_count, struct run);
	order->places = scope_array(scope, shelf->count, uint16_t);
	for (size_t i = 0, sorted = 0; i < order->run_count; sorted += order->runs[i++].count) {
		order->runs[i] = (struct run){ .places = order->places + sorted,
					       .first_row = i * ROWS_PER_RUN };
		sort_run(order, &order->runs[i], items, keys);
	}
	scope_free(scope, keys);
	scope_free(scope, items);
	merge_open(scope, &order->merge, order->run_count);
	return order;
}

void order_close(struct shelf_order *order)
{
	struct scope *scope = order->shelf->rows.scope;

	merge_close(scope, &order->merge);
	scope_free(scope, order->places);
	scope_free(scope, order->runs);
	scope_free(scope, order);
}

static uint64_t nth_of(const struct shelf_order *order, uint64_t nth, uint64_t count)
{
	return order->latest_first ? count - 1 - nth : nth;
}

static size_t next_row(const struct shelf_order *order, const struct run *run)
{
	return run->first_row + run->places[nth_of(order, run->walked, run->count)];
}

static uint64_t next_rank(const struct shelf_order *order, const struct run *run)
{
	uint64_t key;

	if (run->walked == run->count)
		return NO_TIME;
	return nth_of(order, time_of_row(order, next_row(order, run), &key), NO_TIME);
}

void order_start(struct shelf_order *order, bool latest_first)
{
	order->latest_first = latest_first;
	for (size_t i = 0; i < order->run_count; i++) {
		struct run *run = &order->runs[nth_of(order, i, order->run_count)];

		run->walked = 0;
		order->merge.times[i] = next_rank(order, run);
	}
	merge_start(&order->merge);
}

bool order_next(struct shelf_order *order, size_t *row)
{
	if (order->merge.done)
		return false;

	struct run *run = &order->runs[nth_of(order, order->merge.first, order->run_count)];

	*row = next_row(order, run);
	run->walked++;
	merge_advance(&order->merge, next_rank(order, run));
	return true;
}
