// SPDX-License-Identifier: GPL-2.0-or-later
/* Packs checked records into new ring buffer pages, so that no damage is passed on. */
#pragma once

#include "ftrace/reader.h"

struct dat_pages {
	struct out *out;
	struct page_shape shape;
	unsigned char *page;
	uint32_t used;
	uint64_t time;
	bool after_gap;
};

/* Stores an integer of up to 8 bytes in the traced kernel's byte order. */
void dat_store(unsigned char *bytes, size_t size, uint64_t value, bool big_endian);

/* The texts of tracefs's header_page and header_event, which describe these pages. */
const char *dat_page_header_text(struct scope *scope, const struct page_shape *shape);
extern const char dat_record_header_text[];

void dat_pages_add(struct dat_pages *pages, const struct record *record);
/* The next page will say that events are missing before it. */
void dat_pages_gap(struct dat_pages *pages);
void dat_pages_flush(struct dat_pages *pages);
