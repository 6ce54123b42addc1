// SPDX-License-Identifier: GPL-2.0-or-later
/* A min-heap that merges per-CPU sequences by time. Equal times go by CPU number. */
#pragma once

#include "util/base.h"

struct heap_entry {
	uint64_t time;
	uint32_t cpu;
};

/* The owner provides room for one entry per CPU. */
struct heap {
	struct heap_entry *entries;
	size_t count;
};

static inline bool heap_before(struct heap_entry a, struct heap_entry b)
{
	return a.time < b.time || (a.time == b.time && a.cpu < b.cpu);
}

static inline void heap_push(struct heap *heap, struct heap_entry entry)
{
	size_t at = heap->count++;

	for (; at && heap_before(entry, heap->entries[(at - 1) / 2]); at = (at - 1) / 2)
		heap->entries[at] = heap->entries[(at - 1) / 2];
	heap->entries[at] = entry;
}

static inline void heap_replace_first(struct heap *heap, struct heap_entry entry)
{
	size_t at = 0;

	for (size_t child = 1; child < heap->count; at = child, child = 2 * at + 1) {
		if (child + 1 < heap->count)
			child += heap_before(heap->entries[child + 1], heap->entries[child]);
		if (!heap_before(heap->entries[child], entry))
			break;
		heap->entries[at] = heap->entries[child];
	}
	heap->entries[at] = entry;
}

static inline void heap_remove_first(struct heap *heap)
{
	heap->count--;
	heap_replace_first(heap, heap->entries[heap->count]);
}
