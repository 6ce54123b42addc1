// SPDX-License-Identifier: GPL-2.0-or-later
#include "crash/backend.h"

#include <defs.h>

#include "crash/debug_info.h"
#include "crash/guard.h"
#include "crash/survive.h"
#include "target/block_cache.h"
#include "util/text.h"

#define UTS_NAME_SIZE 65

struct read_call {
	uint64_t address;
	void *bytes;
	size_t size;
	int space;
};

static bool call_readmem(void *arguments)
{
	const struct read_call *call = arguments;

	return readmem(call->address, call->space, call->bytes, (long)call->size, "netdev_times",
		       RETURN_ON_ERROR | QUIET);
}

static bool read_uncached(void *context, uint64_t address, void *bytes, size_t size)
{
	(void)context;
	return address <= ULONG_MAX &&
	       survive(call_readmem, &(struct read_call){ address, bytes, size, KVADDR });
}

static bool read_memory(void *context, uint64_t address, void *bytes, size_t size)
{
	return block_cache_read(context, read_uncached, NULL, address, bytes, size);
}

static bool read_physical(void *context, uint64_t physical, void *bytes, size_t size)
{
	(void)context;
	return survive(call_readmem, &(struct read_call){ physical, bytes, size, PHYSADDR });
}

struct page_call {
	ulong page;
	physaddr_t physical;
};

static bool call_is_page_ptr(void *arguments)
{
	struct page_call *call = arguments;

	return is_page_ptr(call->page, &call->physical);
}

static bool page_start(void *context, uint64_t page, uint64_t *physical)
{
	struct page_call call = { (ulong)page, 0 };
	bool found = page <= ULONG_MAX && survive(call_is_page_ptr, &call);

	(void)context;
	*physical = call.physical;
	return found;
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

static void pause_for(void *context, unsigned milliseconds)
{
	(void)context;
	usleep(1000 * milliseconds);
}

static bool is_cancelled(void *context, uint64_t done, uint64_t total)
{
	(void)context;
	return guard_poll(done, total);
}

static const struct target_ops crash_ops = {
	.read = read_memory,
	.page_start = page_start,
	.read_physical = read_physical,
	.symbol = find_symbol,
	.symbolize = symbolize,
	.member = debug_member,
	.type_size = debug_type_size,
	.enumerator = debug_enumerator,
	.describe = debug_describe,
	.prototype = debug_prototype,
	.task = get_task,
	.pause = pause_for,
	.cancelled = is_cancelled,
};

/* What earlier commands learned, and the files of debug info that gdb had then. */
static struct {
	struct scope scope;
	struct learned *learned;
	const char *files;
} kept;

void backend_forget(void)
{
	scope_release(&kept.scope);
	kept.learned = NULL;
	kept.files = NULL;
}

static struct learned *recall(struct scope *scope)
{
	/* A running kernel loads and unloads modules. */
	const char *files = ACTIVE() ? NULL : debug_files(scope);

	if (!same_text(files, kept.files))
		backend_forget();
	kept.scope.out_of_memory = scope->out_of_memory;
	if (files && !kept.learned) {
		kept.learned = scope_new(&kept.scope, struct learned);
		kept.learned->scope = &kept.scope;
		kept.files = scope_printf(&kept.scope, "%s", files);
	}
	return kept.learned;
}

const char *backend_open(struct target *target, struct scope *scope)
{
	size_t page_size = PAGESIZE();

	if (!machine_type(MACHINE_TYPE))
		return scope_printf(scope,
				    "built for " MACHINE_TYPE " dumps, and this crash reads %s; "
				    "rebuild it with `make TARGET=%s`",
				    pc->machine_type, pc->machine_type);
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
		.has_module_debug_info = (st->flags & LOAD_MODULE_SYMS) != 0,
		.learned = recall(scope),
	};
	return NULL;
}

void backend_load_modules(struct target *target, struct scope *scope)
{
	struct target_ops *ops = scope_new(scope, struct target_ops);

	*ops = crash_ops;
	ops->load_module = debug_load_module;
	target->ops = ops;
}
