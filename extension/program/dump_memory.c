// SPDX-License-Identifier: GPL-2.0-or-later
#include <fcntl.h>
#include <libkdumpfile/kdumpfile.h>

#include "program/memory.h"
#include "program/process.h"

/* libkdumpfile searches its cache entry by entry, so it gets only enough for the page tables. */
#define LIBRARY_CACHE_PAGES 32

struct dump_file {
	kdump_ctx_t *library;
	bool is_cut_short;
	struct block_cache cache;
};

static bool read_space(struct dump_file *dump, kdump_addrspace_t space, uint64_t address,
		       void *bytes, size_t size)
{
	/* Past the end of a file libkdumpfile reads zeros, which must not pass for values. */
	for (uint64_t at = address - address % BLOCK_BYTES;
	     dump->is_cut_short && at < address + size; at += BLOCK_BYTES) {
		char block[BLOCK_BYTES];
		size_t length = sizeof(block);

		if (kdump_read(dump->library, space, at, block, &length) != KDUMP_OK ||
		    (!*block && !memcmp(block, block + 1, sizeof(block) - 1)) ||
		    at + BLOCK_BYTES < at)
			return false;
	}
	return kdump_read(dump->library, space, address, bytes, &size) == KDUMP_OK;
}

static bool read_uncached(void *context, uint64_t address, void *bytes, size_t size)
{
	return read_space(context, KDUMP_KVADDR, address, bytes, size);
}

static bool read_virtual(void *context, uint64_t address, void *bytes, size_t size)
{
	struct dump_file *dump = context;

	return block_cache_read(&dump->cache, read_uncached, dump, address, bytes, size);
}

static bool read_physical(void *context, uint64_t address, void *bytes, size_t size)
{
	return read_space(context, KDUMP_KPHYSADDR, address, bytes, size);
}

const char *dump_memory_open(const struct inputs *inputs, struct memory *memory)
{
	struct dump_file *dump = scope_new(&program_scope, struct dump_file);
	int *fds = scope_array(&program_scope, inputs->evidence.count, int);
	kdump_ctx_t *library = kdump_new();
	kdump_num_t word_size, page_size, byte_order;
	char *vmcoreinfo = NULL;

	for (size_t i = 0; i < inputs->evidence.count; i++)
		fds[i] = open(inputs->evidence.items[i].path, O_RDONLY | O_CLOEXEC);
	/* A mapping would count as this process's memory, and kill it past the end of the file. */
	if (!library ||
	    kdump_set_number_attr(library, KDUMP_ATTR_FILE_MMAP_POLICY, KDUMP_MMAP_NEVER) ||
	    kdump_set_number_attr(library, "cache.size", LIBRARY_CACHE_PAGES) ||
	    kdump_open_fdset(library, (unsigned)inputs->evidence.count, fds))
		return text_of("libkdumpfile cannot open it (%s)",
			       shown(library ? kdump_get_err(library) : "out of memory"));
	if (kdump_set_string_attr(library, KDUMP_ATTR_OSTYPE, "linux") ||
	    kdump_vmcoreinfo_raw(library, &vmcoreinfo) ||
	    kdump_get_number_attr(library, KDUMP_ATTR_PTR_SIZE, &word_size) ||
	    kdump_get_number_attr(library, KDUMP_ATTR_PAGE_SIZE, &page_size) ||
	    kdump_get_number_attr(library, KDUMP_ATTR_BYTE_ORDER, &byte_order))
		return "it has no vmcoreinfo that can be used";
	if ((word_size != 4 && word_size != 8) || page_size < BLOCK_BYTES ||
	    (page_size & (page_size - 1)))
		return "its header is damaged";
	dump->library = library;
	dump->is_cut_short = inputs->lack;
	*memory = (struct memory){ read_virtual,
				   read_physical,
				   dump,
				   word_size,
				   page_size,
				   byte_order == KDUMP_BIG_ENDIAN,
				   .vmcoreinfo = vmcoreinfo };
	return NULL;
}
