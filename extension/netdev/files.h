// SPDX-License-Identifier: GPL-2.0-or-later
/* Who has what open. */
#pragma once

#include "netdev/table.h"
#include "util/map.h"
#include "util/vec.h"

struct snapshot;

/* The threads that share one table of open files. */
struct process {
	int32_t pid;
	const char *comm;
	VEC(struct task) threads;
	/* If it has a full socket: its first thread in state D, and the functions on that one's
	 * stack. */
	const struct task *blocked;
	struct lines blocked_in;
};

struct holder {
	const struct process *process;
	uint32_t fd;
};

struct holders {
	struct holder *items;
	size_t count, capacity;
};

struct open_files {
	struct table table;
	/* From a file's private_data, such as a struct socket, to its struct holders. */
	struct map holders;
	/* Every struct socket that is open, of any family. */
	VEC(uint64_t) sockets;
};

/* Goes through every open file, the first time. */
struct holders files_holders(struct snapshot *snapshot, uint64_t private_data);
void files_read(struct snapshot *snapshot);
