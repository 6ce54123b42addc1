// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/parts.h"

static void walk_kernels_list(struct target *target, struct task_list *tasks)
{
	struct task_list walked = { .read = true };

	walked.whole = tasks_walk(target, &walked.all);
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
