// SPDX-License-Identifier: GPL-2.0-or-later
#include "program/saved.h"

#include <stdio.h>
#include <unistd.h>

#include "program/kernel.h"
#include "program/process.h"
#include "program/saved_log.h"
#include "program/trace_files.h"
#include "util/text.h"

static bool read_pages(void *context, uint64_t address, void *bytes, size_t size)
{
	const struct saved_trace *saved = context;

	return address >= SAVED_PAGES_START && saved->pages_file &&
	       pread(fileno(saved->pages_file), bytes, size,
		     (off_t)(address - SAVED_PAGES_START)) == (ssize_t)size;
}

static bool no_page(void *context, uint64_t page, uint64_t *physical)
{
	(void)context, (void)page;
	*physical = 0;
	return false;
}

static bool no_symbol(void *context, const char *name, uint64_t *address)
{
	(void)context, (void)name;
	*address = 0;
	return false;
}

static bool symbolize(void *context, uint64_t address, char *name, uint64_t *offset)
{
	const struct saved_trace *saved = context;
	const char *found = saved->names ? tep_find_function(saved->names, address) : NULL;

	if (found) {
		snprintf(name, SYMBOL_NAME_SIZE, "%s", found);
		*offset = address - tep_find_function_address(saved->names, address);
	}
	return found;
}

static bool get_task(void *context, size_t index, struct task_entry *task)
{
	const struct saved_trace *saved = context;

	if (index < saved->tasks.count)
		*task = saved->tasks.items[index];
	return index < saved->tasks.count;
}

static void prepare(struct request *request)
{
	struct saved_trace *saved = request->target->context;
	struct snapshot *snapshot = scope_new(request->scope, struct snapshot);
	struct devices *devices = scope_new(request->scope, struct devices);

	snapshot->target = request->target;
	snapshot->devices = request->devices = devices;
	snapshot->now = snapshot->last_tick = snapshot->panic_began = NO_TIME;
	request->snapshot = snapshot;
	if (saved->file.kind == FILE_LOG) {
		saved_log_read(saved->file.path, snapshot);
		request->tracing = scope_new(request->scope, struct tracing);
		request->tracing->target = request->target;
		request->tracing->absence = "a log holds no trace";
	} else {
		saved->snapshot = snapshot;
		(saved->file.kind == FILE_TRACE_DAT ? trace_dat_read : trace_text_read)(saved);
		request->tracing = saved->tracing;
	}
	vec_each(device, &devices->all) {
		device->address = (uint64_t)(device - devices->all.items) + 1;
		for (uint64_t i = 0; i < max_u64(device->queue_count.value, 1); i++)
			*vec_push(request->scope, &device->queues) = (struct tx_queue){
				.index = (int32_t)i, .lock_owner = -1, .trans_start_age = NO_TIME
			};
		device->queue_count = UNKNOWN;
	}
	devices_index(request->scope, devices);
	snapshot->dump = (struct dump){
		.stopped_at = min_u64(snapshot->panic_began, snapshot->now),
		.was_paused = no("nothing shows a pause"),
		.shutting_down = no("nothing shows a shutdown"),
	};
}

struct invocation saved_open(struct file file, const char *name, const char *lack)
{
	struct saved_trace *saved = scope_new(&program_scope, struct saved_trace);
	struct target_ops *ops = scope_new(&program_scope, struct target_ops);
	struct target *target = scope_new(&program_scope, struct target);
	const char *only =
		text_of("only a %s was read, so the state of the devices and sockets is not known",
			file.kind == FILE_LOG ? "log" : "trace");

	*ops = ops_without_debug_info;
	ops->read = ops->read_physical = read_pages;
	ops->page_start = no_page;
	ops->symbol = no_symbol;
	ops->symbolize = symbolize;
	ops->task = get_task;
	*saved = (struct saved_trace){ .file = file, .name = name, .target = target };
	*target = (struct target){ .ops = ops,
				   .context = saved,
				   .word_size = sizeof(long),
				   .page_size = 4096,
				   .cpu_count = 1,
				   .release = "unknown",
				   .machine = "unknown",
				   .has_few_types = true,
				   .has_no_state = true,
				   .lack = lack ? text_of("%s; %s", lack, only) : only };
	return (struct invocation){ .target = target, .prepare = prepare };
}
