// SPDX-License-Identifier: GPL-2.0-or-later
/* One CPU's part of a ring buffer: the kernel's counters, and its pages in the order written. */
#pragma once

#include "ftrace/page.h"
#include "target/target.h"

/* 1 TB of 4 KiB pages on one CPU. */
#define MAX_RING_PAGES ((size_t)1 << 28)

struct ring_page {
	uint64_t data;
	struct page_claim claim;
	bool after_hole;
};

/* The first `count` of a ring's pages. One whose verdict has events has been read already. */
struct kept_pages {
	unsigned char *bytes;
	struct page_verdict *verdicts;
	size_t count;
};

struct cpu_ring {
	uint32_t cpu;
	uint64_t address;
	struct page_shape shape;

	struct maybe written, overrun, consumed, refused, lost_nested, pages_touched;
	bool being_written;
	/* How many reasons there are not to record on this CPU. */
	uint64_t disabled;

	VEC(struct ring_page) pages;
	struct kept_pages kept;
	size_t allocated_pages;
	/* Bytes at the start of the first page that a consuming reader has taken. */
	uint32_t consumed_bytes;
	/* Events are missing from before the first page, or from after the last. */
	bool starts_late, ends_early;
	bool damaged;

	/* Set once a reader has been through all pages. */
	uint64_t events_found;
	uint32_t bad_pages;
	/* Set by ring_find_times(); NO_TIME with no events. */
	uint64_t first_time, last_time, complete_from;
};

void ring_read_counters(struct target *target, struct cpu_ring *ring);
void ring_index_pages(struct target *target, struct cpu_ring *ring);

/* The number of events that the kernel believes are there. */
struct maybe ring_unread(const struct cpu_ring *ring);
