// SPDX-License-Identifier: GPL-2.0-or-later
/* Time cut into a fixed number of slices, so that a picture costs the same for any trace. */
#pragma once

#include "util/scope.h"

struct timeline {
	uint64_t from, until;
	size_t slices;
	double slices_per_unit;
};

static inline struct timeline timeline_of(uint64_t from, uint64_t until, size_t slices)
{
	until = max_u64(until, from + 1);
	return (struct timeline){ from, until, slices, (double)slices / (double)(until - from) };
}

/* In slices from the start. Times outside the timeline lie on its edges. */
static inline double timeline_position(const struct timeline *timeline, uint64_t time)
{
	return (double)(int64_t)elapsed(timeline->from, min_u64(time, timeline->until)) *
	       timeline->slices_per_unit;
}

static inline size_t timeline_slice(const struct timeline *timeline, uint64_t time)
{
	return min_u64((uint64_t)(int64_t)timeline_position(timeline, time), timeline->slices - 1);
}

/*
 * How many packets were in one place, as the mean over each slice. Stays may come in any order.
 * Until level_finish(), `means` holds the change from each slice to the next.
 */
struct level {
	double *means; /* NULL if no packet was ever there */
};

void level_add(struct scope *scope, struct level *level, const struct timeline *timeline,
	       uint64_t from, uint64_t until);

void level_finish(struct level *level, const struct timeline *timeline);

/* The index of the first of the largest values. */
size_t highest_of(const double *values, size_t count);
