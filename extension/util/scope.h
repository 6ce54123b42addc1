// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The owner of all memory and handles of one command. crash may longjmp out of any call into it,
 * so nothing may belong to a stack frame.
 */
#pragma once

#include <setjmp.h>
#include <stdarg.h>

#include "util/base.h"

struct scope {
	struct scope_block *blocks;
	struct scope_deferred *deferred;
	/* Where to jump when memory runs out. Allocations therefore never return NULL. */
	jmp_buf *out_of_memory;
};

/* Zeroed memory for `count` items. */
void *scope_alloc(struct scope *scope, size_t count, size_t size);
#define scope_new(scope, type) ((type *)scope_alloc(scope, 1, sizeof(type)))
#define scope_array(scope, count, type) ((type *)scope_alloc(scope, count, sizeof(type)))

/* As realloc: the added part is not zeroed. */
void *scope_resize(struct scope *scope, void *memory, size_t count, size_t size);
void scope_free(struct scope *scope, void *memory);
char *scope_printf(struct scope *scope, const char *format, ...) PRINTF_LIKE(2);
char *scope_vprintf(struct scope *scope, const char *format, va_list args);

/* Has `release(handle)` called when the scope ends. A NULL handle counts as out of memory. */
void scope_defer(struct scope *scope, void (*release)(void *), void *handle);

/* Frees everything. Safe to repeat. */
void scope_release(struct scope *scope);
