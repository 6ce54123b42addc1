// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The guard in front of libtraceevent's kbuffer, which trusts every length in a page: a bad one
 * makes it loop forever or read past the page.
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
	uint32_t events, bytes; /* that kbuffer will now find */
};

/* Walks every record header, and rewrites the commit word to end before the first bad one. */
struct page_verdict page_validate(unsigned char *page, const struct page_shape *shape,
				  struct page_claim claim);

uint64_t page_time(const unsigned char *page, const struct page_shape *shape);
void page_set_commit(unsigned char *page, const struct page_shape *shape, uint32_t commit);
