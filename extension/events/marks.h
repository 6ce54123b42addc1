// SPDX-License-Identifier: GPL-2.0-or-later
/* The lines that netdev-times-record writes into its buffer through trace_marker. */
#pragma once

#include "events/trace.h"

#define RECORDER_INSTANCE "netdev_times"

enum mark_kind {
	MARK_NONE,
	MARK_STARTED,
	MARK_COUNTERS, /* those of one device that changed in the last second */
	MARK_STALL,    /* the watcher's finding, just before its freeze */
	MARK_FROZEN,
};

struct mark_counter {
	const char *name;
	uint64_t value, delta;
};

struct mark {
	enum mark_kind kind;
	const char *text; /* what follows the kind */
	const char *dev;  /* NULL if the mark names none */
	/* `netns` is an inode number. A stall of a whole device has no queue. */
	struct maybe netns, ifindex, queue, for_ms;
	VEC(struct mark_counter) counters;
};

/* False for any other record. The mark's strings last as long as the trace. */
bool mark_read(struct trace *trace, const struct record *record, struct mark *mark);

/* In order of time. Only the recorder's instance is read, since this takes a pass of its own. */
void marks_each(struct trace *trace,
		void (*sink)(void *context, uint64_t time, const struct mark *), void *context);
