// SPDX-License-Identifier: GPL-2.0-or-later
/* Sorting in linear time, for lists that may hold millions of packets. */
#pragma once

#include "util/scope.h"

struct keyed {
	uint64_t key;
	void *value;
};

/* Items with equal keys go by `break_tie`, which gets two of them as from qsort(). */
void sort_keyed(struct scope *scope, struct keyed *items, size_t count,
		int (*break_tie)(const void *, const void *));
