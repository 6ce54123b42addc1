// SPDX-License-Identifier: GPL-2.0-or-later
/* Recycles objects of one size, for the records that come and go with every packet. */
#pragma once

#include "util/scope.h"

#define POOL_SLAB_OBJECTS 64

struct pool {
	void *spare;
	/* The part of the latest slab that was never given out. */
	char *fresh, *fresh_end;
};

/* The object's contents are undefined. */
static inline void *pool_take(struct scope *scope, struct pool *pool, size_t size)
{
	void *object = pool->spare;

	if (object) {
		memcpy(&pool->spare, object, sizeof(pool->spare));
		return object;
	}
	if (pool->fresh == pool->fresh_end) {
		pool->fresh = scope_keep(scope, POOL_SLAB_OBJECTS * size);
		pool->fresh_end = pool->fresh + POOL_SLAB_OBJECTS * size;
	}
	pool->fresh += size;
	return pool->fresh - size;
}

static inline void pool_give(struct pool *pool, void *object)
{
	memcpy(object, &pool->spare, sizeof(pool->spare));
	pool->spare = object;
}
