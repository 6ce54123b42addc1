// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A log-linear histogram: each doubling is cut into 32 equal buckets, so the middle of a bucket is
 * within 1.6% of every value in it. Only the doublings in use take memory. A zeroed one is empty.
 */
#pragma once

#include "util/scope.h"

#define HISTOGRAM_STEP_BITS 5
#define HISTOGRAM_STEPS (1U << HISTOGRAM_STEP_BITS)

#define HISTOGRAM_BATCH 64

struct histogram {
	/* These three are exact. */
	uint64_t count, min, max;
	/*
	 * The buckets of the last `count % HISTOGRAM_BATCH` values, which are not counted in yet.
	 * Thousands of histograms' buckets fit no cache, and one with few values never needs any.
	 */
	uint16_t batch[HISTOGRAM_BATCH];
	uint32_t *buckets;
	uint32_t first_bucket, bucket_count;
};

static inline uint32_t histogram_bucket_of(uint64_t value)
{
	uint32_t shift =
		63 - HISTOGRAM_STEP_BITS - (uint32_t)__builtin_clzll(value | HISTOGRAM_STEPS);

	return shift * HISTOGRAM_STEPS + (uint32_t)(value >> shift);
}

void histogram_count_batch(struct scope *scope, struct histogram *histogram);

static inline void histogram_add(struct scope *scope, struct histogram *histogram, uint64_t value)
{
	histogram->batch[histogram->count % HISTOGRAM_BATCH] = (uint16_t)histogram_bucket_of(value);
	histogram->min = histogram->count++ ? min_u64(histogram->min, value) : value;
	histogram->max = max_u64(histogram->max, value);
	if (histogram->count % HISTOGRAM_BATCH == 0)
		histogram_count_batch(scope, histogram);
}

/* The least value that `per_mille` thousandths of all do not exceed; NO_TIME if there are none. */
uint64_t histogram_percentile(const struct histogram *histogram, unsigned per_mille);

/* One doubling: the values from `from` up to, but without, `below`. */
struct histogram_row {
	uint64_t from, below, count;
};

#define HISTOGRAM_MAX_ROWS 65

/* Fills in the doublings from that of the minimum to that of the maximum; returns how many. */
size_t histogram_rows(const struct histogram *histogram, struct histogram_row *rows);
