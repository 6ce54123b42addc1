// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/histogram.h"

void histogram_widen(struct scope *scope, struct histogram *histogram, uint32_t bucket)
{
	uint32_t first = bucket - bucket % HISTOGRAM_STEPS;
	uint32_t end = first + HISTOGRAM_STEPS;

	if (histogram->buckets) {
		first = (uint32_t)min_u64(first, histogram->first_bucket);
		end = (uint32_t)max_u64(end, histogram->first_bucket + histogram->bucket_count);
	}

	uint32_t *buckets = scope_array(scope, end - first, uint32_t);

	if (histogram->buckets)
		memcpy(buckets + (histogram->first_bucket - first), histogram->buckets,
		       histogram->bucket_count * sizeof(*buckets));
	scope_free(scope, histogram->buckets);
	histogram->buckets = buckets;
	histogram->first_bucket = first;
	histogram->bucket_count = end - first;
}

static uint64_t middle_of(uint32_t bucket)
{
	uint32_t shift = bucket < HISTOGRAM_STEPS ? 0 : bucket / HISTOGRAM_STEPS - 1;
	uint64_t start = (uint64_t)(bucket - shift * HISTOGRAM_STEPS) << shift;

	return start + (UINT64_C(1) << shift) / 2;
}

uint64_t histogram_percentile(const struct histogram *histogram, unsigned per_mille)
{
	uint64_t rank = (histogram->count * per_mille + 999) / 1000;
	uint64_t seen = 0;

	if (!histogram->count)
		return NO_TIME;
	if (rank <= 1)
		return histogram->min;
	for (uint32_t i = 0; i < histogram->bucket_count && rank < histogram->count; i++) {
		seen += histogram->buckets[i];
		if (seen >= rank)
			return min_u64(
				max_u64(middle_of(histogram->first_bucket + i), histogram->min),
				histogram->max);
	}
	return histogram->max;
}

static size_t bit_length(uint64_t value)
{
	return value ? 64 - (size_t)__builtin_clzll(value) : 0;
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
	return count;
}
