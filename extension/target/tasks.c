// SPDX-License-Identifier: GPL-2.0-or-later
#include "target/tasks.h"

#include "target/list.h"

/* PID_MAX_LIMIT */
#define MAX_TASKS ((size_t)4 << 20)

static bool add_threads(struct target *target, uint64_t leader, struct task_entries *tasks)
{
	struct addresses threads = { 0 };
	uint64_t signal = field_pointer(target, leader, TASK_SIGNAL);
	bool whole = list_collect(target, field_address(target, signal, SIGNAL_THREADS),
				  TASK_THREAD_LINK, MAX_TASKS - tasks->count, &threads);

	vec_each(thread, &threads) {
		struct task_entry *entry = vec_push(target->scope, tasks);

		*entry = (struct task_entry){
			.address = *thread,
			.pid = (int32_t)field_read(target, *thread, TASK_PID).value
		};
		target_read(target, field_address(target, *thread, TASK_COMM), entry->comm,
			    sizeof(entry->comm) - 1);
	}
	return whole;
}

static int by_pid(const void *a, const void *b)
{
	return compare_u64((uint32_t)((const struct task_entry *)a)->pid,
			   (uint32_t)((const struct task_entry *)b)->pid);
}

bool tasks_walk(struct target *target, struct task_entries *tasks)
{
	struct addresses leaders = { 0 };
	uint64_t idle = target_symbol(target, "init_task").value;
	bool whole = list_collect(target, field_address(target, idle, TASK_LINK), TASK_LINK,
				  MAX_TASKS, &leaders);

	vec_each(leader, &leaders)
		whole &= !target_cancelled(target) && add_threads(target, *leader, tasks);
	vec_sort(tasks, by_pid);
	return whole;
}
