// SPDX-License-Identifier: GPL-2.0-or-later
#include "crash/backend.h"

#include <defs.h>

#include "crash/guard.h"
#include "util/text.h"

#define UTS_NAME_SIZE 65
#define BLOCK_BYTES 4096
#define CACHED_BLOCKS 128
#define MAX_GDB_TEXT 4096

/*
 * Even when asked to return on errors, crash gives up the whole command if, say, a page table is
 * missing from the dump. It jumps to the foreach point instead when told that one is set.
 */
static bool survive(bool (*call)(void *), void *arguments)
{
	const unsigned long long was_in_foreach = pc->flags & IN_FOREACH;
	FILE *const output = fp;
	volatile bool result = false;
	jmp_buf outer;

	if (was_in_foreach)
		memcpy(outer, pc->foreach_loop_env, sizeof(outer));
	pc->flags |= IN_FOREACH;
	fp = pc->nullfp;
	if (!setjmp(pc->foreach_loop_env))
		result = call(arguments);
	fp = output;
	pc->flags = (pc->flags & ~IN_FOREACH) | was_in_foreach;
	if (was_in_foreach)
		memcpy(pc->foreach_loop_env, outer, sizeof(outer));
	return result;
}

struct read_call {
	uint64_t address;
	void *bytes;
	size_t size;
};

static bool call_readmem(void *arguments)
{
	const struct read_call *call = arguments;

	return readmem(call->address, KVADDR, call->bytes, (long)call->size, "netdev_times",
		       RETURN_ON_ERROR | QUIET);
}

static bool read_uncached(uint64_t address, void *bytes, size_t size)
{
	return address <= ULONG_MAX &&
	       survive(call_readmem, &(struct read_call){ address, bytes, size });
}

/* Each readmem() costs system calls, and small objects are read next to each other. */
struct block_cache {
	uint64_t starts[CACHED_BLOCKS]; /* 0 for none */
	unsigned char blocks[CACHED_BLOCKS][BLOCK_BYTES];
};

static bool read_memory(void *context, uint64_t address, void *bytes, size_t size)
{
	struct block_cache *cache = context;
	size_t offset = address % BLOCK_BYTES, slot = address / BLOCK_BYTES % CACHED_BLOCKS;
	uint64_t start = address - offset;

	if (!cache || !start || size == BLOCK_BYTES || size > BLOCK_BYTES - offset)
		return read_uncached(address, bytes, size);
	if (cache->starts[slot] != start) {
		cache->starts[slot] = 0;
		/* A dump that was cut short may end within the block. */
		if (!read_uncached(start, cache->blocks[slot], BLOCK_BYTES))
			return read_uncached(address, bytes, size);
		cache->starts[slot] = start;
	}
	memcpy(bytes, cache->blocks[slot] + offset, size);
	return true;
}

static bool find_symbol(void *context, const char *name, uint64_t *address)
{
	const struct syment *symbol = symbol_search((char *)name);

	(void)context;
	if (symbol)
		*address = symbol->value;
	return symbol != NULL;
}

static bool symbolize(void *context, uint64_t address, char *name, uint64_t *offset)
{
	ulong distance = 0;
	const struct syment *symbol =
		address <= ULONG_MAX ? value_search(address, &distance) : NULL;

	(void)context;
	if (!symbol)
		return false;
	snprintf(name, SYMBOL_NAME_SIZE, "%s", symbol->name);
	*offset = distance;
	return true;
}

/* Until 5.5 perf had a struct ring_buffer too, and gdb picks one unless given a place to stand. */
static bool stand_in_ftrace(const char *type)
{
	const struct syment *function = symbol_search("ring_buffer_consume");

	return same_text(type, "ring_buffer") && function && STRUCT_EXISTS("ring_buffer") &&
	       !MEMBER_EXISTS("ring_buffer", "buffers") &&
	       gdb_set_crash_scope(function->value, function->name);
}

static bool find_member(void *context, const char *type, const char *name, struct member *member)
{
	bool moved = stand_in_ftrace(type);
	long offset = MEMBER_OFFSET((char *)type, (char *)name);
	long size = offset < 0 ? -1 : MEMBER_SIZE((char *)type, (char *)name);

	(void)context;
	if (moved)
		gdb_set_crash_scope(0, NULL);
	*member = (struct member){ (size_t)offset, size < 0 ? 0 : (size_t)size };
	return offset >= 0;
}

static bool find_type_size(void *context, const char *type, size_t *size)
{
	long found = STRUCT_SIZE((char *)type);

	(void)context;
	*size = (size_t)found;
	return found > 0;
}

static bool find_enumerator(void *context, const char *name, int64_t *value)
{
	long found = 0;
	bool exists = enumerator_value((char *)name, &found);

	(void)context;
	*value = found;
	return exists;
}

struct gdb_call {
	char *command;
	FILE *output;
};

static bool call_gdb(void *arguments)
{
	const struct gdb_call *call = arguments;

	return gdb_pass_through(call->command, call->output, GNU_RETURN_ON_ERROR);
}

/* What gdb prints for a command, or NULL if it fails. */
static char *gdb_text(struct scope *scope, char *command)
{
	char *text = scope_alloc(scope, MAX_GDB_TEXT + 1, 1);
	FILE *output = fmemopen(text, MAX_GDB_TEXT, "w");
	bool answered = output && survive(call_gdb, &(struct gdb_call){ command, output });

	/* gdb holds on to the stream until its next command. */
	survive(call_gdb, &(struct gdb_call){ "echo", pc->nullfp });
	if (output)
		fclose(output);
	return answered ? text : NULL;
}

static const char *find_prototype(void *context, struct scope *scope, const char *function)
{
	const char *text = gdb_text(scope, scope_printf(scope, "whatis %s", function));

	(void)context;
	if (!text || !starts_with(text, "type = ") || strstr(text, "no debug info"))
		return NULL;
	text += strlen("type = ");
	return text_escape(scope, text, strcspn(text, "\n"));
}

static bool get_task(void *context, size_t index, struct task_entry *task)
{
	(void)context;
	if (index >= RUNNING_TASKS())
		return false;

	const struct task_context *entry = FIRST_CONTEXT() + index;

	*task = (struct task_entry){ .address = entry->task, .pid = (int32_t)entry->pid };
	memcpy(task->comm, entry->comm, TASK_COMM_LEN);
	return true;
}

static bool is_cancelled(void *context, uint64_t done, uint64_t total)
{
	(void)context;
	return guard_poll(done, total);
}

static const struct target_ops crash_ops = {
	read_memory,	 find_symbol,	 symbolize, find_member,  find_type_size,
	find_enumerator, find_prototype, get_task,  is_cancelled,
};

const char *backend_open(struct target *target, struct scope *scope)
{
	size_t page_size = PAGESIZE();

	/* Only those parts of crash's tables are used that have not moved from 7.2 to 9.0. */
	if ((BITS() != 32 && BITS() != 64) || page_size < 4096 || (page_size & (page_size - 1)) ||
	    !same_text(kt->utsname.sysname, "Linux"))
		return "this crash's tables are not laid out like those of crash " BUILT_FOR_CRASH
		       ", which this extension was built for; rebuild it against this crash's "
		       "defs.h";
	*target = (struct target){
		.ops = &crash_ops,
		.context = ACTIVE() ? NULL : scope_new(scope, struct block_cache),
		.word_size = (size_t)BITS() / 8,
		.page_size = page_size,
		.stack_size = STACKSIZE(),
		.release = text_escape(scope, kt->utsname.release, UTS_NAME_SIZE),
		.machine = text_escape(scope, kt->utsname.machine, UTS_NAME_SIZE),
		.live = ACTIVE() != 0,
	};
	return NULL;
}
