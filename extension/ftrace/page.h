// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The records of one ring buffer page. libtraceevent's kbuffer trusts every length in a page, so a
 * bad one makes it loop forever or read past the end, and calling it for each record would take a
 * quarter of a command's time. It serves the tests as the reference.
 */
#pragma once

#include "util/base.h"

enum record_type {
	RECORD_LONG = 0,
	RECORD_LARGEST_SHORT = 28,
	RECORD_PADDING = 29,
	RECORD_TIME_EXTEND = 30,
	RECORD_TIME_STAMP = 31,
};

#define RECORD_TYPE_BITS 5
#define RECORD_DELTA_BITS 27

struct page_shape {
	size_t size; /* of the whole sub-buffer */
	size_t word_size;
	bool big_endian;
};

/* A 64-bit time and the commit word come before the records. */
static inline size_t page_header_size(const struct page_shape *shape)
{
	return 8 + shape->word_size;
}

/* What the kernel noted beside the page, in its struct buffer_page. */
struct page_claim {
	uint32_t events, bytes;
	/* A writer was at work, so events may be counted that are not committed yet. */
	bool being_written;
};

enum page_state {
	PAGE_SOUND,
	PAGE_BAD_COMMIT, /* the claim made up for it, and no event is lost */
	PAGE_ZEROED,
	PAGE_BAD_LENGTH,
	PAGE_MISCOUNTED,
};

struct page_verdict {
	enum page_state state;
	uint32_t events, bytes; /* that a walk will now find */
};

/* Walks every record header, and rewrites the commit word to end before the first bad one. */
struct page_verdict page_validate(unsigned char *page, const struct page_shape *shape,
				  struct page_claim claim);

uint64_t page_time(const unsigned char *page, const struct page_shape *shape);
void page_set_commit(unsigned char *page, const struct page_shape *shape, uint32_t commit);

/* Steps through a page that page_validate() has passed, and so checks nothing itself. */
struct page_walk {
	/* The event that it stands on. `data` is NULL past the last one. */
	const unsigned char *header, *data;
	uint64_t time;
	uint32_t size;

	const unsigned char *next, *end;
	uint8_t type_shift, delta_shift;
	bool swap;
};

void page_walk_begin(struct page_walk *walk, const unsigned char *page,
		     const struct page_shape *shape, struct page_verdict verdict);

/* Takes in a record that has a second word, and returns whether it is an event. */
bool page_walk_long_record(struct page_walk *walk, uint32_t type, uint32_t delta);

static inline void page_walk_next(struct page_walk *walk)
{
	while (walk->next < walk->end) {
		uint32_t word = (uint32_t)load_uint(walk->next, 4, walk->swap);
		uint32_t type = word >> walk->type_shift & ((1U << RECORD_TYPE_BITS) - 1);
		uint32_t delta = word >> walk->delta_shift & ((1U << RECORD_DELTA_BITS) - 1);

		walk->header = walk->next;
		if (type != RECORD_LONG && type <= RECORD_LARGEST_SHORT) {
			walk->time += delta;
			walk->size = 4 * type;
			walk->data = walk->header + 4;
			walk->next = walk->data + walk->size;
			return;
		}
		if (page_walk_long_record(walk, type, delta))
			return;
	}
	walk->data = NULL;
}
