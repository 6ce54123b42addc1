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

/* The keys of one page have their homes within this many slots. */
#define SLOTS_FOR_A_PAGE 512

struct shelf {
	struct packed_rows rows;
	size_t count;	     /* of the rows that were not taken */
	VEC(uint64_t) taken; /* a bit for each row */
	/* A hash table of the first `indexed` rows. A slot has a row and part of its hash. */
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

/*
 * The `count` rows that were not taken, earliest first. `time_of` gets a record's first `size`
 * bytes. The index is freed to make room, so nothing can be taken afterwards.
 */
uint32_t *shelf_sort(struct shelf *shelf, uint64_t (*time_of)(const void *record), size_t size);

static inline bool shelf_holds_row(const struct shelf *shelf, size_t row)
{
	return !(vec_get(&shelf->taken, row / 64) >> row % 64 & 1);
}

/* Where a key's search begins, and the bits that its slots have above the row. */
struct shelf_place {
	size_t home;
	uint32_t tag;
};

/*
 * The skbs of one page come at about the same time. Their homes are within a page too, because in
 * a large table a miss in the TLB costs more than all the rest.
 */
static inline struct shelf_place shelf_place_of(const struct shelf *shelf, uint64_t key)
{
	const uint64_t place_in_page = key & 0xf00;
	uint64_t hash = (key - place_in_page) * UINT64_C(0x9e3779b97f4a7c15);

	/* Both halves are used, so both must depend on all of the key. */
	hash = (hash ^ hash >> 32) * UINT64_C(0x9e3779b97f4a7c15);

	size_t home = (size_t)((hash >> 32) * (shelf->capacity - SLOTS_FOR_A_PAGE) >> 32);

	return (struct shelf_place){ home + place_in_page * SLOTS_FOR_A_PAGE / 4096,
				     (uint32_t)hash & ~shelf->row_mask };
}

/* Says that the key will soon be asked for. */
static inline void shelf_expect(const struct shelf *shelf, uint64_t key)
{
	if (shelf->count)
		prefetch(&shelf->slots[shelf_place_of(shelf, key).home], 2 * CACHE_LINE);
}
