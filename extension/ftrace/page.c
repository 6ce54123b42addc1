// SPDX-License-Identifier: GPL-2.0-or-later
#include "ftrace/page.h"

/* The two bits above these tell a reader about missed events. */
#define COMMIT_MASK ((UINT32_C(1) << 30) - 1)

struct walk {
	uint32_t events, bytes;
	bool reached_end;
};

static bool needs_swap(const struct page_shape *shape)
{
	return shape->big_endian != HOST_IS_BIG_ENDIAN;
}

uint64_t page_time(const unsigned char *page, const struct page_shape *shape)
{
	return load_uint(page, 8, needs_swap(shape));
}

void page_set_commit(unsigned char *page, const struct page_shape *shape, uint32_t commit)
{
	for (size_t i = 0; i < shape->word_size; i++) {
		size_t at = shape->big_endian ? shape->word_size - 1 - i : i;

		page[8 + at] = (unsigned char)((uint64_t)commit >> (8 * i));
	}
}

static struct walk walk_records(const unsigned char *page, const struct page_shape *shape,
				uint32_t limit)
{
	const unsigned char *records = page + page_header_size(shape);
	const bool swap = needs_swap(shape);
	const unsigned type_shift = shape->big_endian ? RECORD_DELTA_BITS : 0;
	const uint32_t type_mask = (1U << RECORD_TYPE_BITS) - 1;
	struct walk walk = { 0 };

	while (limit - walk.bytes >= 4) {
		uint32_t header = (uint32_t)load_uint(records + walk.bytes, 4, swap);
		uint32_t type = header >> type_shift & type_mask;
		uint32_t room = limit - walk.bytes;
		uint64_t size = 4 + 4 * (uint64_t)type;

		if (type == RECORD_LONG || type > RECORD_LARGEST_SHORT) {
			/* Padding with no delta voids the rest of the page. */
			if (header == (uint32_t)RECORD_PADDING << type_shift) {
				walk.reached_end = true;
				return walk;
			}
			if (room < 8)
				return walk;
			size = 8;
			if (type < RECORD_TIME_EXTEND)
				size = 4 + load_uint(records + walk.bytes + 4, 4, swap);
			if (size % 4 || size < (type == RECORD_LONG ? 12 : 8))
				return walk;
		}
		if (size > room)
			return walk;
		walk.bytes += (uint32_t)size;
		walk.events += type <= RECORD_LARGEST_SHORT;
	}
	walk.reached_end = walk.bytes == limit;
	return walk;
}

static bool matches(struct walk walk, struct page_claim claim)
{
	return walk.reached_end &&
	       (walk.events == claim.events || (claim.being_written && walk.events < claim.events));
}

static struct page_verdict judge(const unsigned char *page, const struct page_shape *shape,
				 struct page_claim claim)
{
	uint32_t capacity = (uint32_t)(shape->size - page_header_size(shape));
	uint32_t commit =
		(uint32_t)load_uint(page + 8, shape->word_size, needs_swap(shape)) & COMMIT_MASK;
	struct walk walk = { 0 };

	if (!commit && !page_time(page, shape) && claim.events > claim.being_written)
		return (struct page_verdict){ .state = PAGE_ZEROED };
	if (commit <= capacity) {
		walk = walk_records(page, shape, commit);
		if (matches(walk, claim))
			return (struct page_verdict){ PAGE_SOUND, walk.events, walk.bytes };
	}

	/* Bytes past the written ones are stale events, so the claim bounds any second try. */
	struct walk written = walk_records(page, shape, (uint32_t)min_u64(claim.bytes, capacity));

	if (!claim.being_written && matches(written, claim))
		return (struct page_verdict){ PAGE_BAD_COMMIT, written.events, written.bytes };
	if (commit > capacity && claim.being_written)
		return (struct page_verdict){ .state = PAGE_MISCOUNTED };
	if (commit > capacity || (claim.bytes && written.bytes < walk.bytes))
		walk = written;
	return (struct page_verdict){ walk.reached_end ? PAGE_MISCOUNTED : PAGE_BAD_LENGTH,
				      walk.events, walk.bytes };
}

struct page_verdict page_validate(unsigned char *page, const struct page_shape *shape,
				  struct page_claim claim)
{
	struct page_verdict verdict = judge(page, shape, claim);

	page_set_commit(page, shape, verdict.bytes);
	return verdict;
}

void page_walk_begin(struct page_walk *walk, const unsigned char *page,
		     const struct page_shape *shape, struct page_verdict verdict)
{
	*walk = (struct page_walk){ .time = page_time(page, shape),
				    .next = page + page_header_size(shape),
				    .end = page + page_header_size(shape) + verdict.bytes,
				    .type_shift = shape->big_endian ? RECORD_DELTA_BITS : 0,
				    .delta_shift = shape->big_endian ? 0 : RECORD_TYPE_BITS,
				    .swap = needs_swap(shape) };
	page_walk_next(walk);
}

bool page_walk_long_record(struct page_walk *walk, uint32_t type, uint32_t delta)
{
	/* An absolute stamp has no room for the top bits of the time. */
	const uint64_t top_bits = ~UINT64_C(0) << (32 + RECORD_DELTA_BITS);
	uint64_t word = load_uint(walk->header + 4, 4, walk->swap);

	if (type >= RECORD_TIME_EXTEND) {
		if (type == RECORD_TIME_STAMP)
			walk->time &= top_bits;
		walk->time += (word << RECORD_DELTA_BITS) + delta;
		walk->next += 8;
		return false;
	}
	walk->time += delta;
	walk->size = (uint32_t)word - 4;
	walk->data = walk->header + 8;
	walk->next += 4 + word;
	return type == RECORD_LONG;
}
