// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/shelf.h"

#include "util/merge.h"
#include "util/sort.h"

/* Slots below FIRST_ROW hold no row. A search goes on past a vacated one. */
#define UNUSED 0
#define VACATED 1
#define FIRST_ROW 2

#define INDEX_BATCH 32
#define ROWS_PER_RUN ((size_t)1 << 15)

struct any_record {
	uint64_t words[LARGEST_ROW / 8];
};

void shelf_put(struct shelf *shelf, const void *record)
{
	rows_add(&shelf->rows, record);
	shelf->count++;
}

static uint64_t key_of_row(const struct shelf *shelf, size_t row)
{
	uint64_t key;

	rows_read(&shelf->rows, row, &key, sizeof(key));
	return key;
}

static void drop_index(struct shelf *shelf)
{
	scope_free(shelf->rows.scope, shelf->slots);
	shelf->slots = NULL;
	shelf->capacity = shelf->indexed = 0;
}

void shelf_clear(struct shelf *shelf)
{
	drop_index(shelf);
	rows_clear(&shelf->rows);
	scope_free(shelf->rows.scope, shelf->taken.items);
	*shelf = shelf_of(shelf->rows.scope, shelf->rows.row_size);
}

static void drop_taken_rows(struct shelf *shelf)
{
	struct shelf kept = shelf_of(shelf->rows.scope, shelf->rows.row_size);
	struct any_record record;

	for (size_t row = 0; row < shelf->rows.count; row++) {
		if (shelf_holds_row(shelf, row)) {
			rows_read(&shelf->rows, row, &record, shelf->rows.row_size);
			shelf_put(&kept, &record);
		}
		rows_free_through(&shelf->rows, row);
	}
	shelf_clear(shelf);
	*shelf = kept;
}

static void start_new_index(struct shelf *shelf)
{
	drop_index(shelf);
	if (shelf->count < shelf->rows.count / 2)
		drop_taken_rows(shelf);

	size_t capacity = 2 * (shelf->rows.count + SLOTS_FOR_A_PAGE);

	/* More rows than a slot can number count as running out of memory. */
	shelf->slots = scope_resize(shelf->rows.scope, NULL,
				    capacity > UINT32_MAX ? SIZE_MAX : capacity, sizeof(uint32_t));
	/* A fresh page that is read before it is written would fault twice. */
	memset(shelf->slots, 0, capacity * sizeof(uint32_t));
	shelf->capacity = capacity;
	shelf->row_mask = (uint32_t) ~(UINT64_MAX << bit_length(capacity));
}

static size_t slot_after(const struct shelf *shelf, size_t at)
{
	return at + 1 < shelf->capacity ? at + 1 : 0;
}

/* All the slots are fetched before the first is used. */
static void index_batch(struct shelf *shelf, size_t first, size_t count)
{
	struct shelf_place places[INDEX_BATCH];

	for (size_t i = 0; i < count; i++) {
		places[i] = shelf_place_of(shelf, key_of_row(shelf, first + i));
		prefetch(&shelf->slots[places[i].home], CACHE_LINE);
	}
	for (size_t i = 0; i < count; i++) {
		size_t at = places[i].home;

		if (!shelf_holds_row(shelf, first + i))
			continue;
		while (shelf->slots[at] >= FIRST_ROW)
			at = slot_after(shelf, at);
		shelf->slots[at] = places[i].tag | (uint32_t)(FIRST_ROW + first + i);
	}
}

void shelf_index(struct shelf *shelf)
{
	if (shelf->rows.count >= shelf->capacity / 4 * 3)
		start_new_index(shelf);
	while (shelf->indexed < shelf->rows.count) {
		size_t count = min_u64(INDEX_BATCH, shelf->rows.count - shelf->indexed);

		index_batch(shelf, shelf->indexed, count);
		shelf->indexed += count;
	}
}

bool shelf_take(struct shelf *shelf, uint64_t key, void *record)
{
	if (!shelf->count)
		return false;

	const struct shelf_place place = shelf_place_of(shelf, key);

	for (size_t at = place.home; shelf->slots[at] != UNUSED; at = slot_after(shelf, at)) {
		const uint32_t slot = shelf->slots[at];
		const size_t row = (slot & shelf->row_mask) - FIRST_ROW;

		if ((slot & ~shelf->row_mask) != place.tag || slot == VACATED ||
		    key_of_row(shelf, row) != key)
			continue;
		rows_read(&shelf->rows, row, record, shelf->rows.row_size);
		*vec_reach(shelf->rows.scope, &shelf->taken, row / 64) |= UINT64_C(1) << row % 64;
		shelf->slots[at] = VACATED;
		shelf->count--;
		return true;
	}
	return false;
}

/* Sorting all rows at once would take more memory than they do, so it goes by runs. */
struct sorting {
	const struct shelf *shelf;
	uint64_t (*time_of)(const void *record);
	size_t size;
	/* Room to sort one run in. */
	struct keyed *items;
	uint64_t *keys;
};

struct run {
	uint16_t *next, *end; /* rows, counted from `first_row` */
	size_t first_row;
};

static uint64_t time_of_row(const struct sorting *sorting, size_t row, uint64_t *key)
{
	struct any_record record;

	rows_read(&sorting->shelf->rows, row, &record, sorting->size);
	*key = record.words[0];
	/* To the merge, NO_TIME is the end of a run. */
	return min_u64(sorting->time_of(&record), NO_TIME - 1);
}

static struct run sort_run(const struct sorting *sorting, size_t first_row, uint16_t *places)
{
	const struct shelf *shelf = sorting->shelf;
	size_t count = 0;

	for (size_t i = 0; i < min_u64(ROWS_PER_RUN, shelf->rows.count - first_row); i++)
		if (shelf_holds_row(shelf, first_row + i))
			sorting->items[count++] =
				(struct keyed){ time_of_row(sorting, first_row + i,
							    &sorting->keys[i]),
						&sorting->keys[i] };
	sort_keyed(shelf->rows.scope, sorting->items, count);
	for (size_t i = 0; i < count; i++)
		places[i] = (uint16_t)((uint64_t *)sorting->items[i].value - sorting->keys);
	return (struct run){ places, places + count, first_row };
}

static uint64_t next_time(const struct sorting *sorting, const struct run *run)
{
	uint64_t key;

	return run->next < run->end ? time_of_row(sorting, run->first_row + *run->next, &key)
				    : NO_TIME;
}

uint32_t *shelf_sort(struct shelf *shelf, uint64_t (*time_of)(const void *record), size_t size)
{
	drop_index(shelf);

	struct scope *scope = shelf->rows.scope;
	const size_t run_count = (shelf->rows.count + ROWS_PER_RUN - 1) / ROWS_PER_RUN;
	const size_t longest = min_u64(shelf->rows.count, ROWS_PER_RUN);
	struct sorting sorting = { shelf, time_of, size, scope_array(scope, longest, struct keyed),
				   scope_array(scope, longest, uint64_t) };
	struct run *runs = scope_array(scope, run_count, struct run);
	uint16_t *places = scope_array(scope, shelf->count, uint16_t);
	uint32_t *order = scope_array(scope, shelf->count, uint32_t), *next = order;
	struct merge merge;

	merge_open(scope, &merge, run_count);
	for (size_t i = 0; i < run_count; i++) {
		runs[i] = sort_run(&sorting, i * ROWS_PER_RUN, i ? runs[i - 1].end : places);
		merge.times[i] = next_time(&sorting, &runs[i]);
	}
	for (merge_start(&merge); !merge.done;) {
		struct run *run = &runs[merge.first];

		*next++ = (uint32_t)(run->first_row + *run->next++);
		merge_advance(&merge, next_time(&sorting, run));
	}
	merge_close(scope, &merge);
	scope_free(scope, places);
	scope_free(scope, runs);
	scope_free(scope, sorting.keys);
	scope_free(scope, sorting.items);
	return order;
}
