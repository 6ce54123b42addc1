// SPDX-License-Identifier: GPL-2.0-or-later
/* The numbers that turn an observation into a finding. Each lives in the file that uses it. */
#pragma once

#include "analysis/host.h"

struct threshold {
	const char *file, *name;
	uint64_t value;
	enum threshold_unit {
		COUNT,
		PERCENT,
		SECONDS,
		STALLS /* times stall= */
	} unit;
	const char *reason;
};

/* A test demands a case on each side of it, and its row in the manual. */
#define THRESHOLD(name, value, unit, reason)                                                       \
	static const struct threshold name = { __FILE__, #name, value, unit, reason };             \
	static const struct threshold *const listed_##name                                         \
		__attribute__((used, section("threshold_table"))) = &(name)

/* The linker gathers what THRESHOLD() lists. */
extern const struct threshold *const __start_threshold_table[]
	__attribute__((visibility("hidden")));
extern const struct threshold *const __stop_threshold_table[] __attribute__((visibility("hidden")));

/* A time comes in nanoseconds. */
static inline uint64_t threshold(const struct host *host, struct threshold of)
{
	return of.value * (of.unit == STALLS	? host->thresholds.stall
			   : of.unit == SECONDS ? NS_PER_SEC
						: 1);
}

static inline struct truth exceeds(const struct host *host, struct age age, struct threshold of)
{
	return older_than(age, threshold(host, of));
}
