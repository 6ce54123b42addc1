// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/readers.h"

#include "analysis/activity.h"

#define MAX_FUNCTIONS 12

void readers_add(const struct context *context, struct readers *readers,
		 const struct process *process, const struct task *task)
{
	const struct activity *activity = context->host->activity;
	const struct reader_activity *traced =
		activity ? map_get(&activity->readers, (uint32_t)task->pid) : NULL;

	readers->any_not_stopped |= task->state != 'T';
	if (!readers->latest || task->idle_for < readers->latest->idle_for)
		readers->latest = task;
	if (task->idle_for != NO_TIME &&
	    (!readers->longest || task->idle_for > readers->longest->idle_for))
		readers->longest = task;
	if (process && task == process->blocked) {
		readers->blocked = task;
		readers->blocked_process = process;
	}
	if (traced) {
		readers->last_read = known_max(readers->last_read, traced->last_read);
		readers->longest_pause = max_u64(readers->longest_pause, traced->longest_pause);
	}
}

/* A process may have thousands of threads and of full sockets, so a sole holder is summed once. */
struct readers *readers_of(struct context *context, struct map *by_process,
			   const struct holders *holders)
{
	bool is_remembered = by_process && holders->count == 1;
	uint64_t key = is_remembered ? (uintptr_t)holders->items->process : 0;
	struct readers *readers = is_remembered ? map_get(by_process, key) : NULL;

	if (readers)
		return readers;
	readers = scope_new(context->scope, struct readers);
	readers->last_read = NO_TIME;
	vec_each(holder, holders)
		vec_each(thread, &holder->process->threads)
			readers_add(context, readers, holder->process, thread);
	if (is_remembered)
		map_put(context->scope, by_process, key, readers);
	return readers;
}

struct age asleep_for(const struct context *context, const struct task *task)
{
	return sched_age(&context->state->dump, task ? task->idle_for : NO_TIME,
			 "nothing dates the sleep of its reader");
}

bool are_stopped(const struct context *context, const struct readers *readers)
{
	return !readers->any_not_stopped &&
	       possibly(is_stall(context->host, asleep_for(context, readers->latest)));
}

static bool waits_for_file_system(const struct process *process)
{
	vec_each(function, &process->blocked_in)
		if (text_in_list(
			    *function,
			    "vfs_write vfs_read vfs_fsync_range do_fsync __sb_start_write "
			    "do_iter_write "
			    "do_filp_open path_openat io_schedule balance_dirty_pages do_splice"))
			return true;
	return false;
}

struct finding *report_reader(struct context *context, const struct readers *readers,
			      const char *what, struct age age)
{
	const struct task *reader = readers->blocked ? readers->blocked : readers->latest;
	const char *task = format_task(context->scope, reader);
	bool on_disk = readers->blocked && waits_for_file_system(readers->blocked_process);
	struct finding *finding = report(context, "%s%s not reading %s", task,
					 on_disk ? ", blocked on its file system," : "", what);

	finding->task = reader;
	finding->key = task;
	finding->episode = episode_of_age(context->host, age);
	cite(context, finding, FROM_STATE, "%s is in state %c%s, and last ran %s ago", task,
	     reader->state, reader->state == 'T' ? " (stopped)" : "",
	     format_duration(reader->idle_for).text);
	if (readers->blocked && readers->blocked_process->blocked_in.count)
		cite(context, finding, FROM_STATE, "on its stack, where some may be left-overs: %s",
		     lines_join(context->scope, &readers->blocked_process->blocked_in,
				MAX_FUNCTIONS));
	suggest(context, finding, "bt %d", reader->pid);
	finding->next_step =
		on_disk ? "find out why that file system does not answer; the network is not at "
			  "fault"
		: readers->blocked
			? "find what it waits for in the kernel; the network is not at fault"
			: "take this to the application's owner";
	return finding;
}
