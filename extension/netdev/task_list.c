// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/parts.h"
#include "target/list.h"

/* PID_MAX_LIMIT */
#define MAX_TASKS ((size_t)4 << 20)

static bool add_threads(struct target *target, uint64_t leader, struct task_list *tasks)
{
	struct addresses threads = { 0 };
	uint64_t signal = field_pointer(target, leader, TASK_SIGNAL);
	bool whole = list_collect(target, field_address(target, signal, SIGNAL_THREADS),
				  TASK_THREAD_LINK, MAX_TASKS - tasks->all.count, &threads);

	vec_each(thread, &threads) {
		struct task_entry *entry = vec_push(target->scope, &tasks->all);

		*entry = (struct task_entry){
			.address = *thread,
			.pid = (int32_t)field_read(target, *thread, TASK_PID).value
		};
		target_read(target, field_address(target, *thread, TASK_COMM), entry->comm,
			    sizeof(entry->comm) - 1);
	}
	return whole;
}

static void walk_kernels_list(struct target *target, struct task_list *tasks)
{
	struct addresses leaders = { 0 };
	struct task_list walked = { .read = true };
	uint64_t idle = target_symbol(target, "init_task").value;

	walked.whole = list_collect(target, field_address(target, idle, TASK_LINK), TASK_LINK,
				    MAX_TASKS, &leaders);
	vec_each(leader, &leaders)
		walked.whole &= !target_cancelled(target) && add_threads(target, *leader, &walked);
	if (walked.all.count > tasks->all.count)
		*tasks = walked;
}

const struct task_list *tasks_list(struct snapshot *snapshot)
{
	struct target *target = snapshot->target;
	struct task_list *tasks = &snapshot->tasks;
	struct task_entry entry;

	if (tasks->read)
		return tasks;
	tasks->read = true;
	for (size_t i = 0; target->ops->task(target->context, i, &entry); i++) {
		*vec_push(target->scope, &tasks->all) = entry;
		tasks->whole |= entry.pid == 1;
	}
	/* A crash that is older than the kernel may start with only the running tasks. */
	if (!tasks->whole)
		walk_kernels_list(target, tasks);
	return tasks;
}
