// SPDX-License-Identifier: GPL-2.0-or-later
/* A hash map from 64-bit keys to non-NULL pointers. A zeroed one is empty. */
#pragma once

#include "util/scope.h"

struct map_slot {
	uint64_t key;
	void *value;
};

struct map {
	struct map_slot *slots;
	size_t count, capacity;
};

static inline size_t map_home(const struct map *map, uint64_t key)
{
	return (size_t)((key * UINT64_C(0x9e3779b97f4a7c15)) >> 32) & (map->capacity - 1);
}

/* The slot that holds the key, or the empty one where it would go. */
static inline struct map_slot *map_probe(const struct map *map, uint64_t key)
{
	size_t at = map_home(map, key);

	while (map->slots[at].value && map->slots[at].key != key)
		at = (at + 1) & (map->capacity - 1);
	return &map->slots[at];
}

static inline void *map_get(const struct map *map, uint64_t key)
{
	return map->count ? map_probe(map, key)->value : NULL;
}

void map_put(struct scope *scope, struct map *map, uint64_t key, void *value);
void map_remove(struct map *map, uint64_t key);
void map_clear(struct scope *scope, struct map *map);

/* Uses the map as a set. Returns false if the key was there already. */
bool map_mark(struct scope *scope, struct map *map, uint64_t key);
