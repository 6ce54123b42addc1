// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/timeline.h"

/* What rounding leaves of a stay that is over. */
#define NOISE 1e-9

/* A step part of the way through a slice counts for the rest of it, and in full from the next. */
static inline void add_step(double *changes, double position, double step)
{
	int64_t slice = (int64_t)position;
	double before = step * (position - (double)slice);

	changes[slice] += step - before;
	changes[slice + 1] += before;
}

void level_add(struct scope *scope, struct level *level, const struct timeline *timeline,
	       uint64_t from, uint64_t until)
{
	if (from == NO_TIME || until == NO_TIME || !timeline->slices)
		return;
	if (!level->means)
		level->means = scope_array(scope, timeline->slices + 2, double);
	add_step(level->means, timeline_position(timeline, from), 1);
	add_step(level->means, timeline_position(timeline, max_u64(from, until)), -1);
}

void level_finish(struct level *level, const struct timeline *timeline)
{
	double sum = 0;

	for (size_t i = 0; level->means && i < timeline->slices; i++) {
		sum += level->means[i];
		level->means[i] = sum > NOISE ? sum : 0;
	}
}

size_t highest_of(const double *values, size_t count)
{
	size_t highest = 0;

	for (size_t i = 1; i < count; i++)
		if (values[i] > values[highest] + NOISE)
			highest = i;
	return highest;
}
