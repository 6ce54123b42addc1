// SPDX-License-Identifier: GPL-2.0-or-later
/* The kernel's own list of tasks. */
#pragma once

#include "target/target.h"

struct task_entries {
	struct task_entry *items;
	size_t count, capacity;
};

/* Appends every thread but the idle ones, by pid. Returns false if the lists are broken. */
bool tasks_walk(struct target *target, struct task_entries *tasks);
