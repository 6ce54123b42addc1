// SPDX-License-Identifier: GPL-2.0-or-later
#include "export/dat_pages.h"

#define MISSED_EVENTS (UINT32_C(1) << 31)
#define DELTA_MASK ((UINT32_C(1) << RECORD_DELTA_BITS) - 1)
#define LONGEST_EXTEND ((UINT64_C(1) << (32 + RECORD_DELTA_BITS)) - 1)

const char dat_record_header_text[] = "# compressed entry header\n"
				      "\ttype_len    :    5 bits\n"
				      "\ttime_delta  :   27 bits\n"
				      "\tarray       :   32 bits\n"
				      "\n"
				      "\tpadding     : type == 29\n"
				      "\ttime_extend : type == 30\n"
				      "\ttime_stamp : type == 31\n"
				      "\tdata max type_len  == 28\n";

const char *dat_page_header_text(struct scope *scope, const struct page_shape *shape)
{
	return scope_printf(scope,
			    "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
			    "\tfield: local_t commit;\toffset:8;\tsize:%zu;\tsigned:1;\n"
			    "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
			    "\tfield: char data;\toffset:%zu;\tsize:%zu;\tsigned:1;\n",
			    shape->word_size, page_header_size(shape),
			    shape->size - page_header_size(shape));
}

void dat_store(unsigned char *bytes, size_t size, uint64_t value, bool big_endian)
{
	for (size_t i = 0; i < size; i++)
		bytes[big_endian ? size - 1 - i : i] = (unsigned char)(value >> (8 * i));
}

static unsigned char *take_room(struct dat_pages *pages, uint32_t size)
{
	pages->used += size;
	return pages->page + page_header_size(&pages->shape) + pages->used - size;
}

static void put_word(struct dat_pages *pages, uint32_t word)
{
	dat_store(take_room(pages, 4), 4, word, pages->shape.big_endian);
}

static void put_header(struct dat_pages *pages, uint32_t type, uint32_t delta)
{
	put_word(pages, pages->shape.big_endian ? type << RECORD_DELTA_BITS | delta
						: delta << RECORD_TYPE_BITS | type);
}

void dat_pages_flush(struct dat_pages *pages)
{
	if (!pages->used)
		return;
	page_set_commit(pages->page, &pages->shape,
			pages->used | (pages->after_gap ? MISSED_EVENTS : 0));
	out_bytes(pages->out, pages->page, pages->shape.size);
	memset(pages->page, 0, pages->shape.size);
	pages->used = 0;
	pages->after_gap = false;
}

void dat_pages_gap(struct dat_pages *pages)
{
	dat_pages_flush(pages);
	pages->after_gap = true;
}

void dat_pages_add(struct dat_pages *pages, const struct record *record)
{
	const size_t capacity = pages->shape.size - page_header_size(&pages->shape);
	const bool is_long = record->size > 4 * RECORD_LARGEST_SHORT;
	/* A step back in time wraps around, and so starts a page too. */
	uint64_t delta = record->time - pages->time;
	size_t size = (delta > DELTA_MASK ? 8 : 0) + (is_long ? 8 : 4) + record->size;

	if (delta > LONGEST_EXTEND || pages->used + size > capacity)
		dat_pages_flush(pages);
	if (!pages->used) {
		dat_store(pages->page, 8, record->time, pages->shape.big_endian);
		delta = 0;
	}
	if (delta > DELTA_MASK) {
		put_header(pages, RECORD_TIME_EXTEND, delta & DELTA_MASK);
		put_word(pages, (uint32_t)(delta >> RECORD_DELTA_BITS));
		delta = 0;
	}
	put_header(pages, is_long ? RECORD_LONG : record->size / 4, (uint32_t)delta);
	if (is_long)
		put_word(pages, record->size + 4);
	memcpy(take_room(pages, record->size), record->data, record->size);
	pages->time = record->time;
}
