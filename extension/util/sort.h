// SPDX-License-Identifier: GPL-2.0-or-later
/* Sorting packets in linear time. */
#pragma once

#include "util/map.h"

struct keyed {
	uint64_t key;
	void *value;
};

/* Each value starts with a uint64_t, which orders equal keys. Last comes where the value lies. */
void sort_keyed(struct scope *scope, struct keyed *items, size_t count);

/* Empties the map, which keeps its room, and returns its values in order. */
struct keyed *sort_out_of_map(struct scope *scope, struct map *map,
			      uint64_t (*key_of)(const void *value));
