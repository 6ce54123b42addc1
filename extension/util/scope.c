// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/scope.h"

#include <stdio.h>
#include <stdlib.h>

struct scope_block {
	_Alignas(max_align_t) struct scope_block *next;
	struct scope_block **link_to_this;
};

struct scope_deferred {
	struct scope_deferred *next;
	void (*release)(void *);
	void *handle;
};

static _Noreturn void out_of_memory(struct scope *scope)
{
	if (!scope->out_of_memory)
		abort();
	longjmp(*scope->out_of_memory, 1);
}

static size_t block_size(struct scope *scope, size_t count, size_t size)
{
	size_t bytes;

	if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
		out_of_memory(scope);
	return sizeof(struct scope_block) + bytes;
}

static void *link_block(struct scope *scope, struct scope_block *block)
{
	block->next = scope->blocks;
	block->link_to_this = &scope->blocks;
	if (block->next)
		block->next->link_to_this = &block->next;
	scope->blocks = block;
	return block + 1;
}

static struct scope_block *unlink_block(void *memory)
{
	struct scope_block *block = (struct scope_block *)memory - 1;

	*block->link_to_this = block->next;
	if (block->next)
		block->next->link_to_this = block->link_to_this;
	return block;
}

void *scope_alloc(struct scope *scope, size_t count, size_t size)
{
	struct scope_block *block = calloc(1, block_size(scope, count, size));

	if (!block)
		out_of_memory(scope);
	return link_block(scope, block);
}

void *scope_resize(struct scope *scope, void *memory, size_t count, size_t size)
{
	size_t bytes = block_size(scope, count, size);
	struct scope_block *old = memory ? unlink_block(memory) : NULL;
	struct scope_block *block = realloc(old, bytes);

	if (!block) {
		free(old);
		out_of_memory(scope);
	}
	return link_block(scope, block);
}

void scope_free(struct scope *scope, void *memory)
{
	(void)scope;
	if (memory)
		free(unlink_block(memory));
}

char *scope_vprintf(struct scope *scope, const char *format, va_list args)
{
	va_list again;

	va_copy(again, args);
	int length = vsnprintf(NULL, 0, format, again);
	va_end(again);

	size_t size = length < 0 ? 1 : (size_t)length + 1;
	char *text = scope_alloc(scope, size, 1);

	vsnprintf(text, size, format, args);
	return text;
}

char *scope_printf(struct scope *scope, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *text = scope_vprintf(scope, format, args);
	va_end(args);
	return text;
}

void scope_defer(struct scope *scope, void (*release)(void *), void *handle)
{
	if (!handle)
		out_of_memory(scope);

	struct scope_deferred *deferred = malloc(sizeof(*deferred));

	if (!deferred) {
		release(handle);
		out_of_memory(scope);
	}
	*deferred = (struct scope_deferred){ scope->deferred, release, handle };
	scope->deferred = deferred;
}

void scope_release(struct scope *scope)
{
	while (scope->deferred) {
		struct scope_deferred *deferred = scope->deferred;

		scope->deferred = deferred->next;
		deferred->release(deferred->handle);
		free(deferred);
	}
	while (scope->blocks) {
		struct scope_block *block = scope->blocks;

		scope->blocks = block->next;
		free(block);
	}
}
