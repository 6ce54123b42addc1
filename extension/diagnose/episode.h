// SPDX-License-Identifier: GPL-2.0-or-later
/* A span of the log's clock in which some layer had work and made no progress. */
#pragma once

#include "analysis/activity.h"

enum source {
	FROM_TRACE,
	FROM_STATE,
	FROM_RING,
	FROM_LOG,
	FROM_RECORDER,
	SOURCE_COUNT
};

#define SOURCE(source) (1U << (source))

struct fact {
	enum source source;
	const char *text;
};

struct facts {
	struct fact *items;
	size_t count, capacity;
};

#define facts_add(scope, facts, from, ...)                                                         \
	(*vec_push(scope, facts) = (struct fact){ from, scope_printf(scope, __VA_ARGS__) })

enum ending {
	ONGOING,
	END_UNKNOWN,
	OVER
};

struct episode {
	/* Its start, its last sign and its end. Each may be NO_TIME. */
	uint64_t began, last, until;
	uint64_t clock_error;
	bool maybe_earlier;
	enum ending ending;
	/* The sources that show it, each on its own. */
	unsigned sources;
};

#define UNDATED ((struct episode){ .began = NO_TIME, .last = NO_TIME, .until = NO_TIME })

/* The least that it lasted; NO_TIME if one moment of it at most is known. */
static inline uint64_t episode_duration(const struct episode *episode)
{
	return episode->began < episode->last ? elapsed(episode->began, episode->last) : NO_TIME;
}

/* Something that goes on at the dump, and has for at least that long. */
struct episode episode_of_age(const struct host *host, struct age age);
/* One that only the trace shows. It goes on if the trace does, and it lasted to the end. */
struct episode episode_of_trace(const struct host *host, struct streak streak);
/* One that is known by repeated events, such as lines of the log. */
struct episode episode_of_events(const struct host *host, struct streak events, enum source source,
				 enum ending ending);

/* Whether the first ended more than `margin` before the second began. */
bool episode_ended_before(const struct episode *first, const struct episode *second,
			  uint64_t margin);
