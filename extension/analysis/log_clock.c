// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/log_clock.h"

#include <time.h>

const struct clock_offset *clock_of_trace(const struct snapshot *snapshot,
					  const struct trace *trace)
{
	vec_each(clock, &snapshot->clocks) {
		uint64_t past_dump = elapsed(snapshot->now, to_log_clock(clock, trace->last_time));

		/* Other CPUs trace on for a moment after the panic, and no longer. */
		if (same_text(clock->name, trace->buffer->clock) &&
		    !at_least(past_dump, NS_PER_SEC + clock->clock_error))
			return clock;
	}
	return NULL;
}

const char *format_utc(struct scope *scope, const struct snapshot *snapshot, uint64_t time)
{
	time_t seconds = (time_t)((time + snapshot->wall_offset.value) / NS_PER_SEC);
	char text[64];
	struct tm parts;

	if (time == NO_TIME || !snapshot->wall_offset.known || !gmtime_r(&seconds, &parts))
		return NULL;
	strftime(text, sizeof(text), "%Y-%m-%dT%H:%M:%SZ", &parts);
	return scope_printf(scope, "%s", text);
}
