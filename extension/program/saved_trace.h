// SPDX-License-Identifier: GPL-2.0-or-later
/* Puts the records of a saved trace into ring buffer pages, which are then read as a dump's are. */
#pragma once

#include <stdio.h>

#include "export/dat_pages.h"
#include "ftrace/tracing.h"
#include "netdev/snapshot.h"
#include "program/file_kind.h"

/* The address of the first byte of `pages_file`. */
#define SAVED_PAGES_START (UINT64_C(1) << 32)

struct saved_trace {
	struct file file;
	const char *name;
	struct target *target;
	/* What its reader parsed. It knows the symbols. */
	struct tep_handle *names;

	struct snapshot *snapshot;
	struct tracing *tracing;
	FILE *pages_file;
	uint64_t pages_size;
	/* Of the buffer that is being filled. */
	struct saved_cpu *cpus;
	struct task_entries tasks;
	struct map pids_seen;
	struct intern_table device_names;
};

/* `names` gives the word size, the byte order and the page size. */
void saved_trace_begin(struct saved_trace *saved, struct tep_handle *names, uint32_t cpu_count);
/* Records are added to the buffer that was begun last. */
struct buffer *saved_buffer_begin(struct saved_trace *saved, const char *name, const char *clock);
void saved_buffer_add(struct saved_trace *saved, uint32_t cpu, struct record record,
		      bool after_gap);
void saved_buffer_end(struct saved_trace *saved);
/* Whether the pid is new. Its name is then to be given to saved_name_task(). */
bool saved_is_new_pid(struct saved_trace *saved, int32_t pid);
void saved_name_task(struct saved_trace *saved, int32_t pid, const char *comm);
