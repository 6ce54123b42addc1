// SPDX-License-Identifier: GPL-2.0-or-later
/* Recycles objects of one size, for the records that come and go with every packet. */
#pragma once

#include "util/vec.h"

#define POOL_SLAB_OBJECTS 64

struct pool {
	void *spare;
	VEC(void *) slabs;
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
		pool->fresh = scope_alloc(scope, POOL_SLAB_OBJECTS, size);
		*vec_push(scope, &pool->slabs) = pool->fresh;
		pool->fresh_end = pool->fresh + POOL_SLAB_OBJECTS * size;
	}
	pool->fresh += size;
	return pool->fresh - size;
}

/* Frees every object, given back or not. */
static inline void pool_clear(struct scope *scope, struct pool *pool)
{
	vec_each(slab, &pool->slabs)
		scope_free(scope, *slab);
	scope_free(scope, pool->slabs.items);
	*pool = (struct pool){ 0 };
}

static inline void pool_give(struct pool *pool, void *object)
{
	memcpy(object, &pool->spare, sizeof(pool->spare));
	pool->spare = object;
}
