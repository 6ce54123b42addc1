// SPDX-License-Identifier: GPL-2.0-or-later
/* What lies under a device's lanes: marks for single events, and the times. */
#pragma once

#include "analysis/drops.h"
#include "analysis/timeline.h"
#include "export/html_table.h"

struct axis {
	const struct page *page;
	struct trace *trace;
	const struct timeline *timeline;
	/* Collected over that timeline. */
	const struct drops *drops;
	/* What stopped the recording, or NULL. */
	const char *frozen_by;
};

/* `dev` is a name id of the trace. */
void html_axis(const struct axis *axis, uint32_t dev);
