// SPDX-License-Identifier: GPL-2.0-or-later
/* Times on the log's clock, each with how far off it may be, and the episodes that they bound. */
#pragma once

#include "util/vec.h"

struct when {
	uint64_t time; /* NO_TIME if it is not known */
	uint64_t slack;
};

static inline struct when exactly(uint64_t time)
{
	return (struct when){ time, 0 };
}

static inline bool surely_longer(struct when from, struct when until, uint64_t limit)
{
	return at_least(elapsed(from.slack + until.slack, elapsed(from.time, until.time)), limit);
}

static inline bool surely_before(struct when first, struct when second)
{
	return surely_longer(first, second, 1);
}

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

/* A span in which some stage had work and made no progress. */
struct episode {
	struct when began;
	bool maybe_earlier;
	/* Its last sign, its end, and the least that it lasted. Each may be NO_TIME. */
	uint64_t last, until, duration;
	enum ending ending;
	/* The sources that show it, each on its own. */
	unsigned sources;
	struct facts facts;
};

#define UNDATED                                                                                    \
	((struct episode){                                                                         \
		.began.time = NO_TIME, .last = NO_TIME, .until = NO_TIME, .duration = NO_TIME })
