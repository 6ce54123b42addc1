// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/writer.h"

#include <stdio.h>

#include "report/units.h"
#include "util/advice.h"

void open_object(struct writer writer, const char *key)
{
	if (writer.json)
		json_object(writer.json, key);
}

void close_object(struct writer writer)
{
	if (writer.json)
		json_end_object(writer.json);
}

void open_array(struct writer writer, const char *key)
{
	if (writer.json)
		json_array(writer.json, key);
}

void close_array(struct writer writer)
{
	if (writer.json)
		json_end_array(writer.json);
}

void print_text(struct writer writer, const char *format, ...)
{
	va_list args;

	if (writer.json)
		return;
	va_start(args, format);

	char *text = scope_vprintf(writer.out->scope, format, args);

	va_end(args);
	out_text(writer.out, text);
	scope_free(writer.out->scope, text);
}

/* Writes the text, or returns true if the caller is to write the JSON. */
static bool wants_json(struct writer writer, const char *key, const char *pattern,
		       const char *value)
{
	if (writer.json || !pattern)
		return writer.json && key;

	size_t before = strcspn(pattern, "{");
	char *end;

	out_bytes(writer.out, pattern, before);
	if (pattern[before]) {
		int width = (int)strtol(pattern + before + 1, &end, 10);

		out_printf(writer.out, "%*s%s", width, value ? value : "unknown", end + 1);
	}
	return false;
}

void print_string(struct writer writer, const char *key, const char *pattern, const char *value)
{
	if (wants_json(writer, key, pattern, advice_for(writer.out, value)))
		json_string(writer.json, key, value);
}

void print_number(struct writer writer, const char *key, const char *pattern, struct maybe value)
{
	if (wants_json(writer, key, pattern, format_number(value).text))
		json_maybe(writer.json, key, value);
}

void print_index(struct writer writer, const char *key, const char *pattern, int64_t value)
{
	print_number(writer, key, only_if(value >= 0, pattern),
		     value >= 0 ? known((uint64_t)value) : UNKNOWN);
}

void print_address(struct writer writer, const char *key, const char *pattern, uint64_t value)
{
	struct phrase hex;

	snprintf(hex.text, sizeof(hex.text), "0x%" PRIx64, value);
	print_string(writer, key, pattern, hex.text);
}

void print_duration(struct writer writer, const char *key, const char *pattern, uint64_t ns)
{
	if (wants_json(writer, key, pattern, format_duration(ns).text))
		json_ns(writer.json, key, ns);
}

void print_seconds(struct writer writer, const char *key, const char *pattern, uint64_t time)
{
	if (wants_json(writer, key, pattern, format_time(time).text))
		json_seconds(writer.json, key, time);
}

void print_point(struct writer writer, const char *key, const char *pattern,
		 const struct trace *trace, uint64_t time)
{
	if (wants_json(writer, key, pattern, format_point(trace, time).text))
		json_point(writer.json, trace, key, time);
}

void print_flag(struct writer writer, const char *key, const char *text, struct maybe value)
{
	if (wants_json(writer, key, only_if(value.value, text), NULL))
		json_maybe_bool(writer.json, key, value);
}

void print_choice(struct writer writer, const char *key, const char *words, struct maybe value)
{
	for (int skip = value.known ? !value.value : 2; skip; skip--)
		words += strcspn(words, "|") + 1;
	if (!writer.json)
		out_bytes(writer.out, words, strcspn(words, "|"));
	else if (key)
		json_maybe_bool(writer.json, key, value);
}

void print_list(struct writer writer, const char *key, const char *pattern,
		const struct lines *values, size_t most)
{
	if (wants_json(writer, key, pattern, lines_join(writer.out->scope, values, most)))
		json_strings(writer.json, key, values->items, values->count);
}
