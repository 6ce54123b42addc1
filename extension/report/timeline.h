// SPDX-License-Identifier: GPL-2.0-or-later
/* The diagnosis's episodes and the network's log lines, in one order. */
#pragma once

#include "report/request.h"

struct timeline_row {
	uint64_t time, last, count;
	size_t serial;
	const char *kind, *text;
	const struct net_device *device;
	const struct finding *finding;
};

struct timeline_rows {
	struct timeline_row *items;
	size_t count, capacity;
};

/* If `folded`, a line stands for its repeats, and what drivers said at boot is left out. */
struct timeline_rows timeline_rows(struct request *request, bool folded);
const char *timeline_row_text(struct scope *scope, const struct timeline_row *row);
