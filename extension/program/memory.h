// SPDX-License-Identifier: GPL-2.0-or-later
/* A kernel's memory, in a dump or in /proc/kcore. */
#pragma once

#include "program/inputs.h"
#include "target/block_cache.h"

struct memory {
	memory_reader *read, *read_physical;
	void *context;
	size_t word_size, page_size;
	bool big_endian, live;
	/* NULL on a live system. */
	const char *vmcoreinfo;
};

/* Returns why it cannot be read without crash, or NULL. */
const char *dump_memory_open(const struct inputs *inputs, struct memory *memory);
/* Ends the process if the kernel does not allow it. */
void live_memory_open(struct memory *memory);
