// SPDX-License-Identifier: GPL-2.0-or-later
/* The trace buffers of a kernel: the top one, each instance's, and their snapshots. */
#pragma once

#include "ftrace/buffer.h"

#define MAX_INSTANCES 4096

struct tracing {
	struct target *target;
	struct formats *formats;
	VEC(struct buffer) buffers;
	/* Why there are no buffers, when there are none. */
	const char *absence;
	/* A buffer that could have held events is missing from them. */
	bool damaged;
};

struct tracing *tracing_open(struct target *target);

/* Finds the pages and the time span of each CPU. Does nothing the second time. */
void buffer_index(struct tracing *tracing, struct buffer *buffer);
