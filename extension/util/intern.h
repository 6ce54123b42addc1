// SPDX-License-Identifier: GPL-2.0-or-later
/* Gives each distinct run of bytes a small number, counting from 1. A zeroed table is empty. */
#pragma once

#include "util/map.h"
#include "util/vec.h"

struct interned {
	struct interned *same_hash;
	uint32_t id, size;
	/* Followed by a NUL, and aligned so that a struct can be stored. */
	_Alignas(uint64_t) char bytes[];
};

struct intern_table {
	struct map by_hash;
	VEC(struct interned *) by_id;
};

uint32_t intern(struct scope *scope, struct intern_table *table, const void *bytes, size_t size);

/* 0 if those bytes were never interned. */
uint32_t intern_find(const struct intern_table *table, const void *bytes, size_t size);

static inline const void *intern_bytes(const struct intern_table *table, uint32_t id)
{
	return table->by_id.items[id - 1]->bytes;
}
