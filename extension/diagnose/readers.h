// SPDX-License-Identifier: GPL-2.0-or-later
/* The tasks that should read a socket or a queue, and how long they have not. */
#pragma once

#include "diagnose/check.h"

/* The threads that have something open. Any of them may be the one that should read it. */
struct readers {
	/* The one that ran last, the one that has slept longest, and one in state D; or NULL. */
	const struct task *latest, *longest, *blocked;
	const struct process *blocked_process;
	bool any_not_stopped;
	/* By the trace. */
	uint64_t last_read, longest_pause;
	struct finding *finding;
};

/* `process` may be NULL. */
void readers_add(const struct context *context, struct readers *readers,
		 const struct process *process, const struct task *task);
/* `by_process` remembers the readers of a sole holder, and may be NULL. */
struct readers *readers_of(struct context *context, struct map *by_process,
			   const struct holders *holders);
struct age asleep_for(const struct context *context, const struct task *task);
bool are_stopped(const struct context *context, const struct readers *readers);
/* A finding that blames them for not reading `what`. */
struct finding *report_reader(struct context *context, const struct readers *readers,
			      const char *what, struct age age);
