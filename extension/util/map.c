// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/map.h"

#define MAP_LARGE ((size_t)1 << 15)

static void grow(struct scope *scope, struct map *map)
{
	struct map old = *map;

	map->capacity = old.capacity ? old.capacity * 2 : 16;
	map->slots = scope_array(scope, map->capacity, struct map_slot);
	for (size_t i = 0; i < old.capacity; i++)
		if (old.slots[i].value)
			*map_probe(map, old.slots[i].key) = old.slots[i];
	scope_free(scope, old.slots);
}

void map_put(struct scope *scope, struct map *map, uint64_t key, void *value)
{
	/* Short searches matter most in a small map, and memory in a large one. */
	if (map->count >= map->capacity / 4 * (map->capacity < MAP_LARGE ? 2 : 3))
		grow(scope, map);

	struct map_slot *slot = map_probe(map, key);

	map->count += !slot->value;
	*slot = (struct map_slot){ key, value };
}

void map_remove(struct map *map, uint64_t key)
{
	if (!map->count)
		return;

	size_t mask = map->capacity - 1;
	size_t hole = (size_t)(map_probe(map, key) - map->slots);

	if (!map->slots[hole].value)
		return;
	/* Pull later entries back over the hole, so that no search stops short of them. */
	for (size_t at = (hole + 1) & mask; map->slots[at].value; at = (at + 1) & mask) {
		if (((at - map_home(map, map->slots[at].key)) & mask) >= ((at - hole) & mask)) {
			map->slots[hole] = map->slots[at];
			hole = at;
		}
	}
	map->slots[hole].value = NULL;
	map->count--;
}

void map_clear(struct scope *scope, struct map *map)
{
	scope_free(scope, map->slots);
	*map = (struct map){ 0 };
}

bool map_mark(struct scope *scope, struct map *map, uint64_t key)
{
	if (map_get(map, key))
		return false;
	map_put(scope, map, key, map);
	return true;
}
