// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/shelf.h"

/* Slots below FIRST_ROW hold no row. A search goes on past a vacated one. */
#define UNUSED 0
#define VACATED 1
#define FIRST_ROW 2

#define INDEX_BATCH 32

void shelf_put(struct shelf *shelf, const void *record)
{
	const size_t row = shelf->rows.count;
	struct row_marks *marks = vec_reach(shelf->rows.scope, &shelf->marks, row / 64);
	uint64_t key;

	memcpy(&key, record, sizeof(key));
	/* A cluster lies within one word of marks, and does not grow once it is in the index. */
	if (shelf_page(key) != shelf->last_page || row % 64 == 0 || row == shelf->indexed) {
		marks->starts_cluster |= UINT64_C(1) << row % 64;
		shelf->clusters++;
		shelf->last_page = shelf_page(key);
	}
	rows_add(&shelf->rows, record);
	shelf->count++;
}

/* A bit for each row still held in the cluster that starts at `first`, counted from there. */
static uint64_t held_in_cluster(const struct shelf *shelf, size_t first)
{
	const struct row_marks *marks = &shelf->marks.items[first / 64];
	const size_t most = min_u64(64 - first % 64, shelf->rows.count - first);
	const uint64_t later_starts = marks->starts_cluster >> first % 64 & ~UINT64_C(1);

	return ~marks->taken >> first % 64 & (later_starts - 1) & ~later_starts &
	       UINT64_MAX >> (64 - most);
}

static uint64_t key_of_row(const struct shelf *shelf, size_t row)
{
	uint64_t key;

	rows_read(&shelf->rows, row, &key, sizeof(key));
	return key;
}

void shelf_drop_index(struct shelf *shelf)
{
	scope_free(shelf->rows.scope, shelf->slots);
	shelf->slots = NULL;
	shelf->capacity = shelf->indexed = 0;
}

void shelf_clear(struct shelf *shelf)
{
	shelf_drop_index(shelf);
	rows_clear(&shelf->rows);
	scope_free(shelf->rows.scope, shelf->marks.items);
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

static bool is_mostly_taken(const struct shelf *shelf)
{
	return shelf->count < shelf->rows.count / 2;
}

static void start_new_index(struct shelf *shelf)
{
	shelf_drop_index(shelf);
	if (is_mostly_taken(shelf))
		drop_taken_rows(shelf);

	const size_t capacity = 2 * shelf->clusters + INDEX_BATCH;
	const size_t most_rows = 2 * shelf->rows.count + INDEX_BATCH;

	/* More rows than a slot can number count as running out of memory. */
	shelf->slots = scope_resize(shelf->rows.scope, NULL,
				    most_rows > UINT32_MAX ? SIZE_MAX : capacity, sizeof(uint32_t));
	/* A fresh page that is read before it is written would fault twice. */
	memset(shelf->slots, 0, capacity * sizeof(uint32_t));
	shelf->capacity = capacity;
	shelf->row_mask = (uint32_t) ~(UINT64_MAX << bit_length(most_rows));
}

static size_t slot_after(const struct shelf *shelf, size_t at)
{
	return at + 1 < shelf->capacity ? at + 1 : 0;
}

/* Moves on to the next row that starts a cluster, or to the end. */
static void pass_cluster(struct shelf *shelf)
{
	const size_t row = shelf->indexed;
	const uint64_t later_starts = shelf->marks.items[row / 64].starts_cluster >> row % 64 >> 1;

	shelf->indexed = later_starts ? row + 1 + (size_t)__builtin_ctzll(later_starts)
				      : min_u64(row - row % 64 + 64, shelf->rows.count);
}

/* All the slots are fetched before the first is used. */
static void index_batch(struct shelf *shelf)
{
	uint64_t hashes[INDEX_BATCH];
	size_t rows[INDEX_BATCH], count = 0;

	for (; count < INDEX_BATCH && shelf->indexed < shelf->rows.count; pass_cluster(shelf)) {
		if (!held_in_cluster(shelf, shelf->indexed))
			continue;
		rows[count] = shelf->indexed;
		hashes[count] = shelf_hash(key_of_row(shelf, shelf->indexed));
		prefetch(&shelf->slots[shelf_home(shelf, hashes[count++])], CACHE_LINE);
	}
	for (size_t i = 0; i < count; i++) {
		size_t at = shelf_home(shelf, hashes[i]);

		while (shelf->slots[at] >= FIRST_ROW)
			at = slot_after(shelf, at);
		shelf->slots[at] =
			((uint32_t)hashes[i] & ~shelf->row_mask) | (uint32_t)(FIRST_ROW + rows[i]);
	}
}

void shelf_index(struct shelf *shelf)
{
	if (shelf->clusters >= shelf->capacity / 4 * 3 ||
	    FIRST_ROW + shelf->rows.count > shelf->row_mask || is_mostly_taken(shelf))
		start_new_index(shelf);
	while (shelf->indexed < shelf->rows.count)
		index_batch(shelf);
}

static bool take_from_cluster(struct shelf *shelf, uint32_t *slot, uint64_t key, void *record)
{
	const size_t first = (*slot & shelf->row_mask) - FIRST_ROW;

	for (uint64_t held = held_in_cluster(shelf, first); held; held &= held - 1) {
		const size_t row = first + (size_t)__builtin_ctzll(held);
		const uint64_t found = key_of_row(shelf, row);

		if (shelf_page(found) != shelf_page(key))
			return false;
		if (found != key)
			continue;
		rows_read(&shelf->rows, row, record, shelf->rows.row_size);
		shelf->marks.items[row / 64].taken |= UINT64_C(1) << row % 64;
		shelf->count--;
		if (!held_in_cluster(shelf, first))
			*slot = VACATED;
		return true;
	}
	return false;
}

bool shelf_take(struct shelf *shelf, uint64_t key, void *record)
{
	const uint64_t hash = shelf_hash(key);

	if (!shelf->count)
		return false;
	for (size_t at = shelf_home(shelf, hash); shelf->slots[at] != UNUSED;
	     at = slot_after(shelf, at))
		if ((shelf->slots[at] ^ (uint32_t)hash) <= shelf->row_mask &&
		    shelf->slots[at] != VACATED &&
		    take_from_cluster(shelf, &shelf->slots[at], key, record))
			return true;
	return false;
}
