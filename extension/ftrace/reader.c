// SPDX-License-Identifier: GPL-2.0-or-later
#include "ftrace/reader.h"

#include "util/text.h"

/* A page or record this far from the one before is checked against the next page. */
#define SUSPECT_LEAP NS_PER_SEC

struct reader {
	struct formats *formats;
	struct target *target;
	struct cpu_ring *ring;
	/* `page` is one that the ring keeps, or else `own_page`. */
	unsigned char *page, *own_page;
	size_t first_page, next_page;
	struct page_verdict verdict;
	uint64_t page_start;

	/* Its `data` is NULL between pages. */
	struct page_walk walk;
	uint64_t time;
	bool lost, in_gap;
	uint64_t events;
	uint32_t bad_pages;
	size_t last_bad_page;
};

static struct reader *open_at(struct formats *formats, struct cpu_ring *ring, size_t first_page)
{
	struct target *target = formats->target;
	struct reader *reader = scope_new(target->scope, struct reader);

	reader->formats = formats;
	reader->target = target;
	reader->ring = ring;
	reader->first_page = reader->next_page = first_page;
	reader->lost = ring->starts_late && !first_page;
	reader->own_page = scope_alloc(target->scope, ring->shape.size + RECORD_TAILROOM, 1);
	return reader;
}

struct reader *reader_open(struct formats *formats, struct cpu_ring *ring)
{
	return open_at(formats, ring, 0);
}

void reader_close(struct reader *reader)
{
	scope_free(reader->target->scope, reader->own_page);
	scope_free(reader->target->scope, reader);
}

static void warn_of_damage(struct reader *reader, const char *what, const char *cost)
{
	struct cpu_ring *ring = reader->ring;
	const struct ring_page *page = &ring->pages.items[reader->next_page - 1];

	reader->bad_pages += reader->last_bad_page != reader->next_page;
	reader->last_bad_page = reader->next_page;
	ring->damaged = true;
	warn(reader->target->warnings, "CPU %u page %zu (0x%" PRIx64 ", %u events): %s; %s",
	     ring->cpu, reader->next_page - 1, page->data, page->claim.events, what, cost);
}

static bool lose_page(struct reader *reader, const char *what)
{
	warn_of_damage(reader, what, "its events are lost");
	reader->lost = true;
	return false;
}

/* One wild time would otherwise hold back, or mistime, everything that follows on this CPU. */
static bool time_is_in_order(const struct reader *reader, uint64_t start)
{
	const struct cpu_ring *ring = reader->ring;

	if (start < reader->page_start || start > INT64_MAX)
		return false;
	if (elapsed(reader->time, start) < SUSPECT_LEAP || reader->next_page == ring->pages.count)
		return true;

	const struct ring_page *next = &ring->pages.items[reader->next_page];
	uint64_t next_start = target_uint(reader->target, next->data, 8).value;

	return !next->claim.events || next_start <= reader->page_start || next_start >= start;
}

/* Reads what there is of a sub-buffer that spans several pages of the dump. */
static bool read_page(struct reader *reader, uint64_t address)
{
	size_t size = reader->ring->shape.size;
	size_t step = reader->target->page_size;
	size_t done = 0;

	while (done < size &&
	       target_read(reader->target, address + done, reader->page + done, step))
		done += step;
	memset(reader->page + done, 0, size - done);
	return done > 0;
}

/* Sets `page` and `verdict`. */
static bool fetch_page(struct reader *reader, const struct ring_page *page)
{
	const struct cpu_ring *ring = reader->ring;
	const size_t index = (size_t)(page - ring->pages.items);
	struct page_verdict *kept = index < ring->kept.count ? &ring->kept.verdicts[index] : NULL;

	reader->page = kept ? ring->kept.bytes + index * ring->shape.size : reader->own_page;
	if (kept && kept->events) {
		reader->verdict = *kept;
		return true;
	}
	if (page->data % reader->target->page_size || !read_page(reader, page->data))
		return false;
	reader->verdict = page_validate(reader->page, &ring->shape, page->claim);
	if (kept)
		*kept = reader->verdict;
	return true;
}

static bool load_page(struct reader *reader)
{
	const struct cpu_ring *ring = reader->ring;
	const struct ring_page *page = &ring->pages.items[reader->next_page++];

	reader->target->pages_done++;
	reader->lost |= page->after_hole;
	if (!page->claim.events && !page->claim.bytes)
		return false;
	if (!fetch_page(reader, page))
		return lose_page(reader, "unreadable: not in the dump, or a wild page pointer");
	if (reader->verdict.state == PAGE_ZEROED)
		return lose_page(reader, "reads as zeros: excluded from the dump, or cut off");
	if (reader->verdict.events) {
		uint64_t start = page_time(reader->page, &ring->shape);

		if (!time_is_in_order(reader, start))
			return lose_page(reader, "its time is out of order");
		reader->page_start = start;
	}
	if (reader->verdict.state == PAGE_BAD_COMMIT)
		warn_of_damage(reader, "bad commit word", "all its events were recovered");
	page_walk_begin(&reader->walk, reader->page, &ring->shape, reader->verdict);
	return true;
}

static bool page_is_torn(const struct reader *reader)
{
	return reader->verdict.state >= PAGE_BAD_LENGTH;
}

static void leave_page(struct reader *reader)
{
	if (page_is_torn(reader)) {
		warn_of_damage(reader,
			       reader->verdict.state == PAGE_BAD_LENGTH
				       ? "bad record length"
				       : "its records do not add up to the kernel's count",
			       "the rest of the page is lost");
		reader->lost = true;
	}
	reader->walk.data = NULL;
}

static inline void advance(struct reader *reader)
{
	page_walk_next(&reader->walk);
	if (!reader->walk.data)
		leave_page(reader);
}

/* Events that a reader such as trace_pipe has taken are intact, but no longer in the trace. */
static void skip_consumed(struct reader *reader, struct record *record)
{
	const unsigned char *records = reader->page + page_header_size(&reader->ring->shape);

	while (reader->walk.data && reader->walk.header - records < reader->ring->consumed_bytes) {
		record->time = reader->walk.time;
		advance(reader);
	}
}

static enum read_step finish(struct reader *reader)
{
	struct cpu_ring *ring = reader->ring;
	struct maybe unread = ring_unread(ring);

	if (reader->first_page || reader->target->cancelled)
		return READ_END;
	ring->events_found = reader->events;
	ring->bad_pages = reader->bad_pages;
	if (!unread.known || unread.value == reader->events || reader->target->live)
		return READ_END;
	/* The writer that was cut short may have counted what it had not yet committed. */
	if (ring->being_written && !ring->damaged)
		return READ_END;
	ring->damaged = true;
	warn(reader->target->warnings,
	     "CPU %u: found %" PRIu64 " events on %zu pages, but the kernel counted %" PRIu64,
	     ring->cpu, reader->events, ring->pages.count, unread.value);
	return READ_END;
}

/* Everything but an ordinary record. Returns READ_RECORD when the walk stands on one. */
static enum read_step change_course(struct reader *reader, struct record *record)
{
	const struct cpu_ring *ring = reader->ring;

	for (;;) {
		if (reader->lost && !reader->in_gap) {
			reader->in_gap = true;
			record->time = reader->time;
			return READ_GAP_BEGIN;
		}
		reader->lost = false;
		if (reader->walk.data && !reader->in_gap)
			return READ_RECORD;
		if (reader->walk.data) {
			record->time = reader->walk.time;
			break;
		}
		if (reader->next_page == ring->pages.count || target_cancelled(reader->target)) {
			reader->lost = ring->ends_early && !reader->in_gap;
			if (reader->lost)
				continue;
			return finish(reader);
		}
		if (!load_page(reader))
			continue;
		if (!reader->walk.data)
			leave_page(reader);
		if (reader->next_page == 1 && ring->consumed_bytes && reader->walk.data) {
			skip_consumed(reader, record);
			if (reader->in_gap)
				break;
		}
	}
	reader->in_gap = false;
	reader->time = record->time = max_u64(record->time, reader->time);
	return READ_GAP_END;
}

static inline bool record_time_is_wild(const struct reader *reader)
{
	uint64_t time = reader->walk.time;

	return (time > reader->time ? time - reader->time : reader->time - time) >= SUSPECT_LEAP &&
	       !time_is_in_order(reader, time);
}

static __attribute__((noinline)) enum read_step next_with_care(struct reader *reader,
							       struct record *record)
{
	for (;;) {
		if (!reader->walk.data || reader->lost || reader->in_gap) {
			enum read_step step = change_course(reader, record);

			if (step != READ_RECORD)
				return step;
		}
		if (record_time_is_wild(reader)) {
			warn_of_damage(reader, "a record's time is out of order",
				       "the rest of the page is lost");
			reader->lost = true;
			reader->walk.data = NULL;
			continue;
		}
		record->data = reader->walk.data;
		record->size = reader->walk.size;
		record->format = format_of_record(reader->formats, record->data, record->size);

		const char *flaw = format_check(record->format, record->data, record->size);

		if (!flaw) {
			reader->time = record->time = reader->walk.time;
			reader->events++;
			advance(reader);
			return READ_RECORD;
		}
		/* On a page that does not add up, what follows a bad record is out of step. */
		if (page_is_torn(reader)) {
			leave_page(reader);
		} else {
			warn_of_damage(reader, flaw, "that record is lost");
			reader->lost = true;
			advance(reader);
		}
	}
}

/* Only the case of a sound record on the page at hand, small enough to be inlined. */
ALWAYS_INLINE enum read_step reader_next(struct reader *reader, struct record *record)
{
	const struct page_walk *walk = &reader->walk;

	if (!walk->data || (reader->lost | reader->in_gap) ||
	    walk->time - reader->time >= SUSPECT_LEAP)
		return next_with_care(reader, record);

	const struct format *format = format_of_record(reader->formats, walk->data, walk->size);

	if (format_check(format, walk->data, walk->size))
		return next_with_care(reader, record);
	*record = (struct record){ walk->data, format, walk->time, walk->size };
	reader->time = walk->time;
	reader->events++;
	advance(reader);
	return READ_RECORD;
}

static uint64_t last_time_from(struct formats *formats, struct cpu_ring *ring, size_t first_page)
{
	struct reader *reader = open_at(formats, ring, first_page);
	uint64_t last = NO_TIME;
	struct record record;

	for (enum read_step step; (step = reader_next(reader, &record)) != READ_END;)
		if (step == READ_RECORD)
			last = record.time;
	reader_close(reader);
	return last;
}

static uint64_t first_time_from(struct formats *formats, struct cpu_ring *ring, size_t first_page,
				enum read_step wanted)
{
	struct reader *reader = open_at(formats, ring, first_page);
	struct record record;
	enum read_step step;

	do
		step = reader_next(reader, &record);
	while (step != wanted && step != READ_END);
	reader_close(reader);
	return step == wanted ? record.time : NO_TIME;
}

void ring_find_times(struct formats *formats, struct cpu_ring *ring)
{
	size_t count = ring->pages.count;

	ring->first_time = first_time_from(formats, ring, 0, READ_RECORD);
	ring->last_time = NO_TIME;
	for (size_t back = 2; ring->first_time != NO_TIME && ring->last_time == NO_TIME;
	     back *= 4) {
		ring->last_time = last_time_from(formats, ring, count - min_u64(back, count));
		if (back >= count)
			break;
	}

	ring->complete_from = 0;
	if (count > 1 && ring->pages.items[1].after_hole)
		ring->complete_from = first_time_from(formats, ring, 1, READ_GAP_END);
	else if (ring->starts_late)
		ring->complete_from = first_time_from(formats, ring, 0, READ_GAP_END);
}
