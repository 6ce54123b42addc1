// SPDX-License-Identifier: GPL-2.0-or-later
#include "ftrace/keep.h"

#include <sys/mman.h>

#include "ftrace/reader.h"

#define MAX_BYTES_KEPT ((size_t)1 << 30)

struct mapping {
	unsigned char *start;
	size_t size;
};

static void unmap(void *handle)
{
	struct mapping *mapping = handle;

	if (mapping->start != MAP_FAILED)
		munmap(mapping->start, mapping->size);
}

void keep_pages(struct scope *scope, struct buffer *buffer)
{
	struct mapping *mapping = scope_new(scope, struct mapping);
	uint64_t wanted = 0;

	vec_each(ring, &buffer->cpus)
		wanted += (uint64_t)ring->pages.count * ring->shape.size;

	size_t room = min_u64(wanted, MAX_BYTES_KEPT);

	*mapping = (struct mapping){ MAP_FAILED, room + RECORD_TAILROOM };
	scope_defer(scope, unmap, mapping);
	mapping->start = mmap(NULL, mapping->size, PROT_READ | PROT_WRITE,
			      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (mapping->start == MAP_FAILED)
		return;
	/* A fault for each small page would cost as much as reading it again. */
	(void)madvise(mapping->start, mapping->size, MADV_HUGEPAGE);

	unsigned char *next = mapping->start;

	vec_each(ring, &buffer->cpus) {
		size_t count =
			ring->pages.count ? min_u64(ring->pages.count, room / ring->shape.size) : 0;

		ring->kept =
			(struct kept_pages){ next, scope_array(scope, count, struct page_verdict),
					     count };
		next += count * ring->shape.size;
		room -= count * ring->shape.size;
	}
}
