// SPDX-License-Identifier: GPL-2.0-or-later
/* Small objects are read next to each other, and each read of a dump is costly. */
#pragma once

#include "util/base.h"

#define BLOCK_BYTES 4096
/* Enough for the devices and sockets of a large host. Only what is used takes memory. */
#define CACHED_BLOCKS 8192

struct block_cache {
	/* How many of the blocks are left unused, to save memory. */
	size_t spared;
	uint64_t starts[CACHED_BLOCKS]; /* 0 for none */
	unsigned char blocks[CACHED_BLOCKS][BLOCK_BYTES];
};

typedef bool memory_reader(void *context, uint64_t address, void *bytes, size_t size);

bool block_cache_read(struct block_cache *cache, memory_reader *read, void *context,
		      uint64_t address, void *bytes, size_t size);
