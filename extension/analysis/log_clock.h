// SPDX-License-Identifier: GPL-2.0-or-later
/* Times of the trace on the log's clock, where the dump's other times are. */
#pragma once

#include "events/trace.h"

/* NULL if the trace's clock counts ticks, or is not tied to the log's. */
const struct clock_offset *clock_of_trace(const struct snapshot *snapshot,
					  const struct trace *trace);

/* NO_TIME if `time` is, or `clock` is NULL. */
static inline uint64_t to_log_clock(const struct clock_offset *clock, uint64_t time)
{
	return clock && time != NO_TIME ? time + (uint64_t)clock->to_log : NO_TIME;
}

/* The moment on the log's clock from which the ages of packets count; NO_TIME if unknown. */
static inline uint64_t dump_moment(const struct snapshot *snapshot)
{
	return min_u64(snapshot->now, snapshot->panic_began);
}

/* "2026-03-01T12:00:00Z" for a time of the log; NULL if either clock is unknown. */
const char *format_utc(struct scope *scope, const struct snapshot *snapshot, uint64_t time);
