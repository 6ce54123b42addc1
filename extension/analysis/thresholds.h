// SPDX-License-Identifier: GPL-2.0-or-later
/* The thresholds that the user may set. Each check has its own beside them. */
#pragma once

#include "util/base.h"

struct thresholds {
	uint64_t stall;	 /* ns without progress */
	uint64_t storm;	 /* interrupts a second that bring no work */
	uint64_t loss;	 /* percent of a device's packets */
	uint64_t recent; /* ns before the dump in which a stall that is over still counts */
};

#define DEFAULT_THRESHOLDS                                                                         \
	((struct thresholds){                                                                      \
		.stall = NS_PER_SEC, .storm = 1000, .loss = 5, .recent = 3600 * NS_PER_SEC })

/* Not yet a stall, but longer than a healthy queue holds a packet. */
static inline uint64_t long_wait(const struct thresholds *thresholds)
{
	return thresholds->stall / 4;
}
