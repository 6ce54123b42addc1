// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Buffered output. crash's streams are unbuffered, and printf would cost more than all the
 * analysis of a large chart, so the busy paths have their own formatting.
 */
#pragma once

#include "util/scope.h"

#define OUT_BUFFER_SIZE ((size_t)64 * 1024)

/* Returns false when the bytes could not be written; nothing more is sent after that. */
typedef bool out_sink(void *context, const char *bytes, size_t size);

struct out {
	char *next, *end;
	char *buffer;
	struct scope *scope;
	out_sink *sink;
	void *context;
	bool failed;
	/* It will be read when the dump is gone: see advice.h. */
	bool is_for_ticket;
};

struct out *out_open(struct scope *scope, out_sink *sink, void *context);

/* Output that collects in memory, and what it holds so far as a string. */
struct out *out_open_memory(struct scope *scope);
const char *out_memory_text(struct out *out);
void out_memory_clear(struct out *out);

void out_flush(struct out *out);
void out_spill(struct out *out, const void *bytes, size_t size);

static ALWAYS_INLINE void out_bytes(struct out *out, const void *bytes, size_t size)
{
	if (size > (size_t)(out->end - out->next)) {
		out_spill(out, bytes, size);
		return;
	}
	memcpy(out->next, bytes, size);
	out->next += size;
}

/* Inlined, the length of a literal is known and its copy is a few moves. */
static ALWAYS_INLINE void out_text(struct out *out, const char *text)
{
	out_bytes(out, text, strlen(text));
}

static inline void out_char(struct out *out, char character)
{
	out_bytes(out, &character, 1);
}

void out_printf(struct out *out, const char *format, ...) PRINTF_LIKE(2);
void out_repeat(struct out *out, char character, size_t count);

/* Padded with spaces to `width` columns. */
void out_left(struct out *out, const char *text, size_t width);

/* Right-aligned in `width` columns; wider values are never cut. */
void out_right(struct out *out, const char *text, size_t width);
void out_uint(struct out *out, uint64_t value, size_t width);
void out_int(struct out *out, int64_t value);
void out_hex(struct out *out, uint64_t value);

/* Nanoseconds as seconds with 9 decimals, as milliseconds with 6, and as microseconds with 3. */
void out_seconds(struct out *out, uint64_t ns, size_t width);
void out_millis(struct out *out, uint64_t ns, size_t width);
void out_micros(struct out *out, uint64_t ns, size_t width);

/* `label`, then `text` from column `indent`, folded at spaces to fit 80 columns. */
void out_wrapped(struct out *out, const char *label, size_t indent, const char *text);
