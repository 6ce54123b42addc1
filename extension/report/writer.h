// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * One description of a row gives its text and its JSON. Each print_ function takes the JSON key and
 * a pattern for the text, in which "{}" stands for the value. With a NULL key the value is only in
 * the text, and with a NULL pattern only in the JSON. What is not known is "unknown" and null.
 */
#pragma once

#include "events/trace.h"
#include "util/json.h"

struct writer {
	struct out *out;
	struct json *json; /* NULL for text */
};

/* The pattern if the condition holds, so that text can leave out what is usual. */
static inline const char *only_if(bool condition, const char *pattern)
{
	return condition ? pattern : NULL;
}

void open_object(struct writer writer, const char *key);
void close_object(struct writer writer);
void open_array(struct writer writer, const char *key);
void close_array(struct writer writer);

void print_text(struct writer writer, const char *format, ...) PRINTF_LIKE(2);
/* In a pattern, "{8}" pads the value on the left to 8 columns, and "{-8}" on the right. */
void print_string(struct writer writer, const char *key, const char *pattern, const char *value);
void print_number(struct writer writer, const char *key, const char *pattern, struct maybe value);
/* For CPU, queue and interrupt numbers: left out of the text when negative. */
void print_index(struct writer writer, const char *key, const char *pattern, int64_t value);
void print_address(struct writer writer, const char *key, const char *pattern, uint64_t value);
void print_duration(struct writer writer, const char *key, const char *pattern, uint64_t ns);
/* A time on the log's clock, and one of the trace. */
void print_seconds(struct writer writer, const char *key, const char *pattern, uint64_t time);
void print_point(struct writer writer, const char *key, const char *pattern,
		 const struct trace *trace, uint64_t time);
/* The text is written only if the flag is set. */
void print_flag(struct writer writer, const char *key, const char *text, struct maybe value);
/* `words` is "when true|when false|when unknown". */
void print_choice(struct writer writer, const char *key, const char *words, struct maybe value);
/* The text has the first `most`. */
void print_list(struct writer writer, const char *key, const char *pattern,
		const struct lines *values, size_t most);
