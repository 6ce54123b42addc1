// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/out.h"

#include <stdio.h>

#include "util/vec.h"

#define LINE_WIDTH 80
/* Room for any number with its padding, which is written in place. */
#define NUMBER_ROOM 64
/* A fill of a fixed size takes a few moves, and no branch that depends on the count. */
#define FILL_STEP 48

struct memory_sink {
	struct scope *scope;
	char *text;
	size_t length;
};

struct out *out_open(struct scope *scope, out_sink *sink, void *context)
{
	struct out *out = scope_new(scope, struct out);

	out->buffer = out->next = scope_resize(scope, NULL, OUT_BUFFER_SIZE, 1);
	out->end = out->buffer + OUT_BUFFER_SIZE;
	out->scope = scope;
	out->sink = sink;
	out->context = context;
	return out;
}

static bool append_to_memory(void *context, const char *bytes, size_t size)
{
	struct memory_sink *memory = context;

	memory->text = scope_resize(memory->scope, memory->text, memory->length + size + 1, 1);
	memcpy(memory->text + memory->length, bytes, size);
	memory->length += size;
	memory->text[memory->length] = '\0';
	return true;
}

struct out *out_open_memory(struct scope *scope)
{
	struct memory_sink *memory = scope_new(scope, struct memory_sink);

	memory->scope = scope;
	memory->text = scope_alloc(scope, 1, 1);
	return out_open(scope, append_to_memory, memory);
}

const char *out_memory_text(struct out *out)
{
	out_flush(out);
	return ((struct memory_sink *)out->context)->text;
}

void out_memory_clear(struct out *out)
{
	struct memory_sink *memory = out->context;

	out->next = out->buffer;
	memory->length = 0;
	*memory->text = '\0';
}

void out_flush(struct out *out)
{
	if (out->next != out->buffer && !out->failed)
		out->failed =
			!out->sink(out->context, out->buffer, (size_t)(out->next - out->buffer));
	out->next = out->buffer;
}

void out_spill(struct out *out, const void *bytes, size_t size)
{
	const char *rest = bytes;

	while (size) {
		if (out->next == out->end)
			out_flush(out);

		size_t part = min_u64(size, (size_t)(out->end - out->next));

		memcpy(out->next, rest, part);
		out->next += part;
		rest += part;
		size -= part;
	}
}

void out_printf(struct out *out, const char *format, ...)
{
	size_t room = (size_t)(out->end - out->next);
	va_list args;

	va_start(args, format);
	int length = vsnprintf(out->next, room, format, args);
	va_end(args);
	if (length >= 0 && (size_t)length < room) {
		out->next += length;
		return;
	}
	va_start(args, format);
	char *text = scope_vprintf(out->scope, format, args);
	va_end(args);
	out_text(out, text);
	scope_free(out->scope, text);
}

void out_repeat(struct out *out, char character, size_t count)
{
	do {
		size_t part = min_u64(count, FILL_STEP);

		if (out->end - out->next < FILL_STEP)
			out_flush(out);
		memset(out->next, character, FILL_STEP);
		out->next += part;
		count -= part;
	} while (count);
}

void out_left(struct out *out, const char *text, size_t width)
{
	size_t length = strlen(text);

	out_bytes(out, text, length);
	out_repeat(out, ' ', width > length ? width - length : 0);
}

void out_right(struct out *out, const char *text, size_t width)
{
	size_t length = strlen(text);

	out_repeat(out, ' ', width > length ? width - length : 0);
	out_bytes(out, text, length);
}

static const char digit_pairs[] = "00010203040506070809101112131415161718192021222324"
				  "25262728293031323334353637383940414243444546474849"
				  "50515253545556575859606162636465666768697071727374"
				  "75767778798081828384858687888990919293949596979899";

static inline void put_digits(char *start, size_t digits, uint64_t value)
{
	for (; digits >= 2; digits -= 2, value /= 100)
		memcpy(start + digits - 2, digit_pairs + 2 * (value % 100), 2);
	if (digits)
		*start = (char)('0' + value);
}

/* The same in narrower arithmetic, and unrolled where `digits` is a constant. */
static ALWAYS_INLINE void put_fraction(char *start, size_t digits, uint32_t value)
{
#pragma GCC unroll 4
	for (; digits >= 2; digits -= 2, value /= 100)
		memcpy(start + digits - 2, digit_pairs + (size_t)2 * (value % 100), 2);
	if (digits)
		*start = (char)('0' + value);
}

static ALWAYS_INLINE void put_decimal(struct out *out, uint64_t whole, uint32_t fraction,
				      size_t decimals, size_t width)
{
	size_t digits = digit_count(whole);
	size_t length = digits + (decimals ? decimals + 1 : 0);

	if (out->end - out->next < NUMBER_ROOM)
		out_flush(out);
	if (width > length) {
		memset(out->next, ' ', NUMBER_ROOM / 2);
		out->next += min_u64(width - length, NUMBER_ROOM / 2);
	}
	put_digits(out->next, digits, whole);
	if (decimals) {
		out->next[digits] = '.';
		put_fraction(out->next + digits + 1, decimals, fraction);
	}
	out->next += length;
}

void out_uint(struct out *out, uint64_t value, size_t width)
{
	put_decimal(out, value, 0, 0, width);
}

void out_int(struct out *out, int64_t value)
{
	if (value < 0)
		out_char(out, '-');
	out_uint(out, value < 0 ? -(uint64_t)value : (uint64_t)value, 0);
}

void out_hex(struct out *out, uint64_t value)
{
	char digits[16];
	size_t at = sizeof(digits);

	do {
		digits[--at] = "0123456789abcdef"[value & 15];
		value >>= 4;
	} while (value);
	out_bytes(out, digits + at, sizeof(digits) - at);
}

void out_seconds(struct out *out, uint64_t ns, size_t width)
{
	put_decimal(out, ns / NS_PER_SEC, (uint32_t)(ns % NS_PER_SEC), 9, width);
}

void out_millis(struct out *out, uint64_t ns, size_t width)
{
	put_decimal(out, ns / NS_PER_MS, (uint32_t)(ns % NS_PER_MS), 6, width);
}

void out_micros(struct out *out, uint64_t ns, size_t width)
{
	put_decimal(out, ns / 1000, (uint32_t)(ns % 1000), 3, width);
}

void out_wrapped(struct out *out, const char *label, size_t indent, const char *text)
{
	size_t column = strlen(label);

	out_text(out, label);
	do {
		if (column < indent) {
			out_repeat(out, ' ', indent - column);
			column = indent;
		}

		size_t room = column < LINE_WIDTH ? LINE_WIDTH - column : 1;
		size_t length = strnlen(text, room + 1);

		if (length > room) {
			for (length = room; length && text[length] != ' ';)
				length--;
			if (!length)
				length = room;
		}
		out_bytes(out, text, length);
		out_char(out, '\n');
		text += length + strspn(text + length, " ");
		column = 0;
	} while (*text);
}
