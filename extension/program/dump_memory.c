// SPDX-License-Identifier: GPL-2.0-or-later
#include <fcntl.h>
#include <libkdumpfile/kdumpfile.h>

#include "program/memory.h"
#include "program/process.h"

#define NO_VMCOREINFO "it has no vmcoreinfo that can be used"
/* libkdumpfile searches its cache entry by entry, so it gets only enough for the page tables. */
#define LIBRARY_CACHE_PAGES 32
/*
 * Its second cache, of the file's blocks, cannot be sized. That grows to 64 MB and gets slower with
 * each block, so the dump is opened afresh after this many reads.
 */
#define READS_BEFORE_REOPENING 2048
/* More whole pages than this are a trace's. A mapping is then faster, though it takes more memory.
 */
#define PAGES_BEFORE_MAPPING 2048

struct dump_file {
	kdump_ctx_t *library;
	int *fds;
	unsigned fd_count;
	/* A mapping would kill the process past the end of such a file. */
	bool is_cut_short;
	bool is_mapped;
	size_t reads, whole_pages;
	struct block_cache cache;
};

/* Returns why it cannot be opened, or NULL. A failure leaves the dump as it was. */
static const char *open_library(struct dump_file *dump)
{
	kdump_ctx_t *library = kdump_new();
	const char *why = NULL;

	if (!library)
		return "memory ran out";
	if (kdump_set_number_attr(library, KDUMP_ATTR_FILE_MMAP_POLICY,
				  dump->is_mapped ? KDUMP_MMAP_TRY : KDUMP_MMAP_NEVER) ||
	    kdump_set_number_attr(library, "cache.size", LIBRARY_CACHE_PAGES) ||
	    kdump_open_fdset(library, dump->fd_count, dump->fds))
		why = text_of("libkdumpfile cannot open it (%s)", shown(kdump_get_err(library)));
	else if (kdump_set_string_attr(library, KDUMP_ATTR_OSTYPE, "linux"))
		why = NO_VMCOREINFO;
	if (why || dump->library)
		kdump_free(why ? library : dump->library);
	dump->library = why ? dump->library : library;
	return why;
}

static bool read_space(struct dump_file *dump, kdump_addrspace_t space, uint64_t address,
		       void *bytes, size_t size)
{
	if (!dump->is_mapped && ++dump->reads % READS_BEFORE_REOPENING == 0)
		open_library(dump);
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

	if (size == BLOCK_BYTES && ++dump->whole_pages == PAGES_BEFORE_MAPPING &&
	    !dump->is_cut_short) {
		dump->is_mapped = true;
		open_library(dump);
	}
	return block_cache_read(&dump->cache, read_uncached, dump, address, bytes, size);
}

static bool read_physical(void *context, uint64_t address, void *bytes, size_t size)
{
	return read_space(context, KDUMP_KPHYSADDR, address, bytes, size);
}

const char *dump_memory_open(const struct inputs *inputs, struct memory *memory)
{
	struct dump_file *dump = scope_new(&program_scope, struct dump_file);
	kdump_num_t word_size, page_size, byte_order;
	char *vmcoreinfo = NULL;

	/* Unlike the extension, the program also has the symbols and the libraries to hold. */
	dump->cache.spared = CACHED_BLOCKS / 2;
	dump->is_cut_short = inputs->lack;
	dump->fds = scope_array(&program_scope, inputs->evidence.count, int);
	vec_each(file, &inputs->evidence)
		dump->fds[dump->fd_count++] = open(file->path, O_RDONLY | O_CLOEXEC);

	const char *why = open_library(dump);
	kdump_ctx_t *library = dump->library;

	if (why)
		return why;
	if (kdump_vmcoreinfo_raw(library, &vmcoreinfo) ||
	    kdump_get_number_attr(library, KDUMP_ATTR_PTR_SIZE, &word_size) ||
	    kdump_get_number_attr(library, KDUMP_ATTR_PAGE_SIZE, &page_size) ||
	    kdump_get_number_attr(library, KDUMP_ATTR_BYTE_ORDER, &byte_order))
		return NO_VMCOREINFO;
	if ((word_size != 4 && word_size != 8) || page_size < BLOCK_BYTES ||
	    (page_size & (page_size - 1)))
		return "its header is damaged";
	*memory = (struct memory){ read_virtual,
				   read_physical,
				   dump,
				   word_size,
				   page_size,
				   byte_order == KDUMP_BIG_ENDIAN,
				   .vmcoreinfo = vmcoreinfo };
	return NULL;
}
