// SPDX-License-Identifier: GPL-2.0-or-later
/* The devices in a few lines: ports under their bond or bridge, VLANs under their device. */
#pragma once

#include "diagnose/finding.h"
#include "report/request.h"

struct device_row {
	const struct net_device *device, *parent;
	int depth;
	/* "e1000, up, 192.0.2.1/24" */
	const char *details;
};

struct device_rows {
	struct device_row *items;
	size_t count, capacity;
	/* "and 12 more: ...", for those that have no row. */
	struct lines folds;
};

struct device_rows device_rows(struct request *request, const struct diagnosis *diagnosis,
			       size_t most);
/* At most `most` lines, of which the last two count what was left out. Needs links_read(). */
struct lines device_tree(struct request *request, const struct diagnosis *diagnosis, size_t most);
