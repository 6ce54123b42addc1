// SPDX-License-Identifier: GPL-2.0-or-later
/* The program that has the flow's socket, and what it sleeps in. */
#include "path/walk.h"

#define MAX_THREADS_LOOKED_AT 16

static const char *format_sleep(struct walk *walk, const struct process *process)
{
	const struct task *shown = process->threads.items;
	const char *call = NULL;

	/* Of several threads, the one in a call on a socket is the likeliest to use this one. */
	for (size_t i = 0; i < process->threads.count && i < MAX_THREADS_LOOKED_AT; i++) {
		const struct task *thread = &process->threads.items[i];
		const char *its =
			thread->state == 'R' ? NULL : task_system_call(walk->snapshot, thread);

		if (!i || text_in_list(its, "write writev sendto sendmsg sendfile64 connect")) {
			shown = thread;
			call = its;
		}
	}
	if (shown->state == 'R')
		return "running";
	return words(walk, "%s%s%s%s for %s", shown->state == 'D' ? "blocked (D)" : "asleep",
		     call ? " in " : "", call ? call : "", call ? "()" : "",
		     format_duration(shown->idle_for).text);
}

static void show_task(struct walk *walk)
{
	const struct inet_socket *socket = walk->query->socket;
	bool all_stopped = true;

	if (!walk->paths->shows_tasks || !socket || !socket->holders.count ||
	    !socket->holders.items->process->threads.count)
		return;

	const struct process *process = socket->holders.items->process;

	vec_each(holder, &socket->holders)
		vec_each(thread, &holder->process->threads)
			all_stopped &= thread->state == 'T';
	if (all_stopped)
		hop_stops(walk, "task", NULL, "%d:%s is stopped (T), and last ran %s ago",
			  process->pid, process->comm,
			  format_duration(process->threads.items->idle_for).text);
	else
		hop_passes(walk, "task", NULL, "%d:%s, %s", process->pid, process->comm,
			   format_sleep(walk, process));
}

STEP(AT_TASK, show_task, FILTERS);
