// SPDX-License-Identifier: GPL-2.0-or-later
#include "target/block_cache.h"

bool block_cache_read(struct block_cache *cache, memory_reader *read, void *context,
		      uint64_t address, void *bytes, size_t size)
{
	size_t offset = address % BLOCK_BYTES,
	       slot = address / BLOCK_BYTES % (CACHED_BLOCKS - (cache ? cache->spared : 0));
	uint64_t start = address - offset;

	if (!cache || !start || size == BLOCK_BYTES || size > BLOCK_BYTES - offset)
		return read(context, address, bytes, size);
	if (cache->starts[slot] != start) {
		cache->starts[slot] = 0;
		/* A dump that was cut short may end within the block. */
		if (!read(context, start, cache->blocks[slot], BLOCK_BYTES))
			return read(context, address, bytes, size);
		cache->starts[slot] = start;
	}
	memcpy(bytes, cache->blocks[slot] + offset, size);
	return true;
}
