// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/episode.h"

struct episode episode_of_age(const struct host *host, struct age age)
{
	uint64_t hz = host->state->hz.value;

	return (struct episode){ .began = is_dated(age) ? elapsed(age.min, host->end) : NO_TIME,
				 .last = host->end,
				 .until = NO_TIME,
				 .clock_error = hz ? NS_PER_SEC / hz : 0,
				 .maybe_earlier = is_dated(age) };
}

struct episode episode_of_trace(const struct host *host, struct streak streak)
{
	const struct coverage *coverage = &host->coverage;
	bool over = spans_stall(host, streak.until, coverage->until);
	/* What starts with the trace may have begun before it. */
	bool start_is_seen = coverage->from != NO_TIME &&
			     streak.from >= coverage->from + host->thresholds.stall / 10;

	return (struct episode){ .began = streak.from,
				 .last = streak.until,
				 .until = over ? streak.until : NO_TIME,
				 .clock_error = coverage->clock_error,
				 .maybe_earlier = !coverage->offset_known || !start_is_seen,
				 .ending = over		       ? OVER
					   : coverage->current ? ONGOING
							       : END_UNKNOWN,
				 .sources = SOURCE(FROM_TRACE) };
}

struct episode episode_of_events(const struct host *host, struct streak events, enum source source,
				 enum ending ending)
{
	return (struct episode){ .began = events.from,
				 .last = ending == ONGOING ? host->end : events.until,
				 .until = NO_TIME,
				 .maybe_earlier = true,
				 .ending = ending,
				 .sources = SOURCE(source) };
}

bool episode_ended_before(const struct episode *first, const struct episode *second,
			  uint64_t margin)
{
	if (first->ending == ONGOING)
		return false;
	if (first->last == NO_TIME || second->began == NO_TIME)
		return first->ending == OVER && second->ending != OVER;
	return elapsed(first->last, second->began) >
	       margin + first->clock_error + second->clock_error;
}
