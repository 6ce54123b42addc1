// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/histogram.h"

#define MAX_BUCKETS ((64 - HISTOGRAM_STEP_BITS + 1) * HISTOGRAM_STEPS)

/* The buckets of the doublings from the minimum's to the maximum's. */
static uint32_t first_in_use(const struct histogram *histogram)
{
	return histogram_bucket_of(histogram->min) & ~(HISTOGRAM_STEPS - 1);
}

static uint32_t end_in_use(const struct histogram *histogram)
{
	return (histogram_bucket_of(histogram->max) | (HISTOGRAM_STEPS - 1)) + 1;
}

static void copy_buckets(const struct histogram *histogram, uint32_t *copy, uint32_t first)
{
	if (histogram->buckets)
		memcpy(copy + (histogram->first_bucket - first), histogram->buckets,
		       histogram->bucket_count * sizeof(*copy));
}

static void widen(struct scope *scope, struct histogram *histogram, uint32_t first, uint32_t end)
{
	uint32_t *buckets = scope_array(scope, end - first, uint32_t);

	copy_buckets(histogram, buckets, first);
	scope_free(scope, histogram->buckets);
	histogram->buckets = buckets;
	histogram->first_bucket = first;
	histogram->bucket_count = end - first;
}

void histogram_count_batch(struct scope *scope, struct histogram *histogram)
{
	const uint32_t first = first_in_use(histogram), end = end_in_use(histogram);

	if (end - first > histogram->bucket_count)
		widen(scope, histogram, first, end);
	for (size_t i = 0; i < HISTOGRAM_BATCH; i++)
		histogram->buckets[histogram->batch[i] - first]++;
}

static uint64_t middle_of(uint32_t bucket)
{
	uint32_t shift = bucket < HISTOGRAM_STEPS ? 0 : bucket / HISTOGRAM_STEPS - 1;
	uint64_t start = (uint64_t)(bucket - shift * HISTOGRAM_STEPS) << shift;

	return start + (UINT64_C(1) << shift) / 2;
}

static uint32_t bucket_of_rank(const struct histogram *histogram, uint64_t rank)
{
	const uint32_t first = first_in_use(histogram), count = end_in_use(histogram) - first;
	uint32_t buckets[MAX_BUCKETS];
	uint32_t at = 0;

	memset(buckets, 0, count * sizeof(*buckets));
	copy_buckets(histogram, buckets, first);
	for (size_t i = 0; i < histogram->count % HISTOGRAM_BATCH; i++)
		buckets[histogram->batch[i] - first]++;
	for (uint64_t seen = 0; at + 1 < count && (seen += buckets[at]) < rank;)
		at++;
	return first + at;
}

uint64_t histogram_percentile(const struct histogram *histogram, unsigned per_mille)
{
	uint64_t rank = (histogram->count * per_mille + 999) / 1000;

	if (!histogram->count)
		return NO_TIME;
	if (rank <= 1)
		return histogram->min;
	if (rank >= histogram->count)
		return histogram->max;
	return min_u64(max_u64(middle_of(bucket_of_rank(histogram, rank)), histogram->min),
		       histogram->max);
}

size_t histogram_rows(const struct histogram *histogram, struct histogram_row *rows)
{
	size_t first = bit_length(histogram->min);
	size_t count = histogram->count ? bit_length(histogram->max) - first + 1 : 0;
	uint64_t from = histogram->min ? (UINT64_C(1) << 63) >> __builtin_clzll(histogram->min) : 0;

	for (size_t i = 0; i < count; i++) {
		uint64_t below = from > UINT64_MAX / 2 ? UINT64_MAX : max_u64(2 * from, 1);

		rows[i] = (struct histogram_row){ from, below, 0 };
		from = below;
	}
	for (uint32_t i = 0; i < histogram->bucket_count; i++)
		if (histogram->buckets[i])
			rows[bit_length(middle_of(histogram->first_bucket + i)) - first].count +=
				histogram->buckets[i];
	for (size_t i = 0; i < histogram->count % HISTOGRAM_BATCH; i++)
		rows[bit_length(middle_of(histogram->batch[i])) - first].count++;
	return count;
}
