// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Each source's own word that a queue was stalled for some span. Any one source can be missing or
 * misled, so each is asked apart, and stalls.c joins what they say.
 */
#pragma once

#include "evidence/activity.h"

struct sighting {
	enum source source;
	int32_t queue; /* NO_INDEX if only the device is known */
	struct when from;
	uint64_t last;
	/* When the driver freed the packets, by finishing them or in a reset; else NO_TIME. */
	uint64_t until;
	/* The queue is known to have been moving until `from`, and to be stalled at the dump. */
	bool exact_start, reaches_dump;
	/* It counts only if another source agrees. */
	bool tentative;
	bool is_timeout;
	const struct outstanding *packets;
	const char *fact;
};

struct sightings {
	struct sighting *items;
	size_t count, capacity;
};

/* Adds those of the state, the rings, the log and the trace. */
void sightings_collect(struct evidence *evidence, struct device_evidence *device,
		       struct sightings *sightings);

/* Lines after which a queue starts afresh. */
#define RESTART_LINES (RESET_LINES | LINK_LINES)

/* The longest pause between two reports of one stall. */
static inline uint64_t longest_report_pause(const struct evidence *evidence,
					    const struct net_device *device)
{
	return known_max(device->watchdog_period, 2 * evidence->thresholds.stall) +
	       evidence->thresholds.stall;
}
