// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Keeps records that may never be needed again in little memory, and finds them by key. A record
 * starts with its 64-bit key, which others may share. Rows stay in the order they were put.
 */
#pragma once

#include "util/packed_rows.h"

/* How many packets in flight a tracker keeps unpacked. Tests and fuzzers build with fewer. */
#ifndef MOST_UNSHELVED
#define MOST_UNSHELVED 32768
#endif

struct any_record {
	uint64_t words[LARGEST_ROW / 8];
};

/* Of 64 rows, a bit for each. */
struct row_marks {
	uint64_t taken, starts_cluster;
};

/*
 * The skbs of one page are mostly put one after another. Such a cluster of rows takes one slot of
 * the index, which so stays small enough for the processor's cache.
 */
struct shelf {
	struct packed_rows rows;
	size_t count; /* of the rows that were not taken */
	VEC(struct row_marks) marks;
	size_t clusters;
	uint64_t last_page;
	/* A hash table for the first `indexed` rows. A slot has a row and part of its page's hash.
	 */
	uint32_t *slots;
	size_t capacity, indexed;
	uint32_t row_mask;
};

static inline struct shelf shelf_of(struct scope *scope, size_t record_size)
{
	return (struct shelf){ .rows = { .scope = scope, .row_size = record_size } };
}

/* Similar records pack best when put one after another. */
void shelf_put(struct shelf *shelf, const void *record);
/* Makes what was put findable. It may renumber the rows. */
void shelf_index(struct shelf *shelf);
/* Removes one record that has the key; false if there is none. */
bool shelf_take(struct shelf *shelf, uint64_t key, void *record);
void shelf_clear(struct shelf *shelf);
/* Makes room. Nothing can be taken until it is indexed again. */
void shelf_drop_index(struct shelf *shelf);

static inline bool shelf_holds_row(const struct shelf *shelf, size_t row)
{
	return !(shelf->marks.items[row / 64].taken >> row % 64 & 1);
}

/* The lowest bits stay, so that no more than 16 keys share a page, whatever the dump holds. */
static inline uint64_t shelf_page(uint64_t key)
{
	return key & ~UINT64_C(0xf00);
}

/* Both halves are used, so both must depend on all of the page. */
static inline uint64_t shelf_hash(uint64_t key)
{
	uint64_t hash = shelf_page(key) * UINT64_C(0x9e3779b97f4a7c15);

	return (hash ^ hash >> 32) * UINT64_C(0x9e3779b97f4a7c15);
}

static inline size_t shelf_home(const struct shelf *shelf, uint64_t hash)
{
	return (size_t)((hash >> 32) * shelf->capacity >> 32);
}

/* Says that the key will soon be asked for. */
static inline void shelf_expect(const struct shelf *shelf, uint64_t key)
{
	if (shelf->count)
		prefetch(&shelf->slots[shelf_home(shelf, shelf_hash(key))], CACHE_LINE);
}
