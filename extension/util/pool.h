// SPDX-License-Identifier: GPL-2.0-or-later
/* Recycles objects of one size, for the records that come and go with every packet. */
#pragma once

#include "util/scope.h"

struct pool {
	void *spare;
};

/* The object's contents are undefined. */
static inline void *pool_take(struct scope *scope, struct pool *pool, size_t size)
{
	void *object = pool->spare;

	if (!object)
		return scope_keep(scope, size);
	memcpy(&pool->spare, object, sizeof(pool->spare));
	return object;
}

static inline void pool_give(struct pool *pool, void *object)
{
	memcpy(object, &pool->spare, sizeof(pool->spare));
	pool->spare = object;
}
