// SPDX-License-Identifier: GPL-2.0-or-later
/* Making text from a dump safe to print, and wording numbers. */
#pragma once

#include "util/scope.h"

/* The most that text_escape_into() writes for `length` bytes, with the NUL. */
#define ESCAPED_SIZE(length) (4 * (length) + 1)

/*
 * Copies up to the first NUL or `length` bytes, with \xNN for each byte that is not printable
 * ASCII. Text is escaped once, as it leaves the dump, so every layer above can print it as it is.
 */
size_t text_escape_into(char *escaped, const void *bytes, size_t length);
const char *text_escape(struct scope *scope, const void *bytes, size_t length);

/* The same for what the user typed, where printable UTF-8 stays as it is. */
const char *text_escape_typed(struct scope *scope, const char *text);

/* Whether `word` stands in `text` with no letter or digit next to it. */
bool text_has_word(const char *text, const char *word);

/* Whether `word`, which may be NULL, is one of the words that spaces separate in `list`. */
bool text_in_list(const char *word, const char *list);

/* Whether two lines differ only in words that have a digit. */
bool same_but_for_numbers(const char *a, const char *b);

/* Short phrases, returned by value so that they can stand in a printf call: PHRASE(...).text */
struct phrase {
	char text[40];
};

/* "12.5 us", "340 ms", "7.2 s", "20.0 min", "3.5 days"; "unknown" for NO_TIME. */
struct phrase format_duration(uint64_t ns);
/* "905.180021", as the kernel's log and trace text have it. */
struct phrase format_time(uint64_t ns);
struct phrase format_number(struct maybe number);
