// SPDX-License-Identifier: GPL-2.0-or-later
/* Wall-clock times for since= and until=. */
#pragma once

#include "util/base.h"

struct wall_time {
	/* Since 1970; or with no date, since some midnight of UTC. */
	uint64_t ns;
	/* What its last digit counts. */
	uint64_t precision;
	bool has_date;
};

/* 04:50, 04:50:50.25 or 2026-03-01T04:50:50Z. It is in UTC unless it ends in an offset. */
bool parse_wall_time(const char *text, struct wall_time *time);

/* Nanoseconds since 1970. A time with no date is on the day that puts it nearest to `near`. */
uint64_t wall_time_near(struct wall_time time, uint64_t near);
