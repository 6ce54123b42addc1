// SPDX-License-Identifier: GPL-2.0-or-later
/* One trace buffer: its settings, its events' switches and each CPU's ring. */
#pragma once

#include "ftrace/format.h"
#include "ftrace/ring.h"

#define TOP_INSTANCE "global"

/* An event that is, or has been, enabled in an instance. */
struct event_switch {
	const struct format *format;
	uint64_t file;
	/* `on` includes an event that was on until a timeout froze the buffer. */
	bool on, soft_disabled;
	bool filtered;
	const char *filter; /* NULL if there is none, or it is unreadable */
	struct lines triggers;
};

enum boot_origin {
	THIS_BOOT,
	PERSISTENT, /* survives reboots, and this kernel does not say whose events it holds */
	EARLIER_BOOT,
};

struct buffer {
	const char *name;
	uint64_t instance, ring;
	bool is_snapshot;
	enum boot_origin origin;

	const char *clock;
	bool clock_in_ns;
	struct maybe recording, overwrite;
	/* Stopped by somebody reading its `trace` file, and not by tracing_on. */
	bool paused;
	/*
	 * Where traceoff acts on the top buffer alone, the recorder has a timeout disable each
	 * event instead. Timeouts and marks may still follow. `time` is NO_TIME until a record
	 * tells it.
	 */
	struct {
		bool happened;
		const char *condition;
		uint64_t time;
	} disabling;
	bool pid_filtered;
	VEC(struct event_switch) switches;
	bool switches_known;

	VEC(struct cpu_ring) cpus;
	size_t subbuffer_size;
	uint64_t unread, consumed;
	bool indexed;
};

/* "global", "instance x", "snapshot of instance x". */
const char *buffer_title(struct scope *scope, const struct buffer *buffer);

bool buffer_is_damaged(const struct buffer *buffer);
