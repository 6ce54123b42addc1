// SPDX-License-Identifier: GPL-2.0-or-later
/* What the files that build a host share. */
#pragma once

#include "rules/host.h"

#define SCOPE (&kernel->scope)
#define SIBLING_CPU 2
#define SKEW (5 * SECOND)
#define TRACE_START AGO(60)

extern struct built {
	unsigned variations;
	uint32_t own_queues;
	uint64_t next_address;
	bool traced, finished;
} built;

static inline uint64_t new_address(void)
{
	return built.next_address += 0x1000;
}

static inline uint64_t skew(void)
{
	return built.variations & WITH_SKEW ? SKEW : 0;
}
