// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/text.h"

#include <stdio.h>

#define MINUTE UINT64_C(60)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)

#include <ctype.h>
#include <stdio.h>

size_t text_escape_into(char *escaped, const void *bytes, size_t length)
{
	const unsigned char *raw = bytes;
	char *end = escaped;

	for (size_t i = 0; i < length && raw[i]; i++) {
		if (raw[i] >= ' ' && raw[i] <= '~')
			*end++ = (char)raw[i];
		else
			end += snprintf(end, 5, "\\x%02x", raw[i]);
	}
	*end = '\0';
	return (size_t)(end - escaped);
}

const char *text_escape(struct scope *scope, const void *bytes, size_t length)
{
	length = strnlen(bytes, length);

	char *escaped = scope_alloc(scope, ESCAPED_SIZE(length), 1);

	text_escape_into(escaped, bytes, length);
	return escaped;
}

/* The length of the UTF-8 character at `at`; 0 for ASCII, a control or a malformed one. */
static size_t printable_utf8_length(const unsigned char *at)
{
	static const uint32_t least[] = { 0, 0, 0xa0, 0x800, 0x10000 };
	size_t length = *at >= 0xf8 ? 0 : *at >= 0xf0 ? 4 : *at >= 0xe0 ? 3 : *at >= 0xc0 ? 2 : 0;
	uint32_t code = *at & 0x7fU >> length;

	for (size_t i = 1; i < length; i++) {
		if ((at[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (at[i] & 0x3f);
	}
	/* Surrogates, and the marks that break a line or turn it round. */
	if ((code >= 0xd800 && code <= 0xdfff) || (code >= 0x2028 && code <= 0x202e))
		return 0;
	return code >= least[length] && code <= 0x10ffff ? length : 0;
}

const char *text_escape_typed(struct scope *scope, const char *text)
{
	char *escaped = scope_alloc(scope, ESCAPED_SIZE(strlen(text)), 1), *end = escaped;

	while (*text) {
		size_t length = printable_utf8_length((const unsigned char *)text);

		memcpy(end, text, length);
		end += length ? length : text_escape_into(end, text, 1);
		text += length ? length : 1;
	}
	return escaped;
}

/* eth0.5 and eth0_1 are other devices than eth0, but a full stop may end a sentence. */
static bool continues_word(const char *at)
{
	return isalnum((unsigned char)at[0]) || at[0] == '_' ||
	       (at[0] == '.' && isalnum((unsigned char)at[1]));
}

bool text_in_list(const char *word, const char *list)
{
	for (size_t length; word && *list; list += length + (list[length] == ' ')) {
		length = strcspn(list, " ");
		if (strncmp(list, word, length) == 0 && !word[length])
			return true;
	}
	return false;
}

bool text_has_word(const char *text, const char *word)
{
	size_t length = strlen(word);

	for (const char *at = text; length && (at = strstr(at, word)); at++)
		if ((at == text || !continues_word(at - 1)) && !continues_word(at + length))
			return true;
	return false;
}

/* Returns the end of the digits. */
static char *put_number(char *text, uint64_t number)
{
	char *end = text + digit_count(number);

	for (char *at = end; at > text; number /= 10)
		*--at = (char)('0' + number % 10);
	return end;
}

bool same_but_for_numbers(const char *a, const char *b)
{
	while (*a && *b) {
		size_t first = strcspn(a, " "), second = strcspn(b, " ");

		if ((first != second || memcmp(a, b, first) != 0) &&
		    (strcspn(a, "0123456789") >= first || strcspn(b, "0123456789") >= second))
			return false;
		a += first + strspn(a + first, " ");
		b += second + strspn(b + second, " ");
	}
	return *a == *b;
}

static struct phrase format_long_duration(uint64_t seconds)
{
	struct phrase phrase;
	bool in_hours = seconds >= 100 * MINUTE, in_days = seconds >= 2 * DAY;

	snprintf(phrase.text, sizeof(phrase.text), "%.1f %s",
		 (double)seconds / (double)(in_days    ? DAY
					    : in_hours ? HOUR
						       : MINUTE),
		 in_days    ? "days"
		 : in_hours ? "h"
			    : "min");
	return phrase;
}

struct phrase format_duration(uint64_t ns)
{
	static const char units[][4] = { " ns", " us", " ms", " s" };
	struct phrase phrase = { "unknown" };
	uint64_t scale = 1;
	size_t unit = 0;

	if (ns == NO_TIME)
		return phrase;
	if (ns >= 1000 * NS_PER_SEC)
		return format_long_duration(ns / NS_PER_SEC);
	for (; ns >= 1000 * scale - scale / 2 && unit + 1 < COUNT_OF(units); unit++)
		scale *= 1000;

	uint64_t tenths = unit ? (ns / (scale / 100) + 5) / 10 : 0;
	char *end;

	if (unit && tenths < 1000) {
		end = put_number(phrase.text, tenths / 10);
		*end++ = '.';
		*end++ = (char)('0' + tenths % 10);
	} else {
		end = put_number(phrase.text, ns / scale + (2 * (ns % scale) >= scale));
	}
	memcpy(end, units[unit], sizeof(units[unit]));
	return phrase;
}

struct phrase format_time(uint64_t ns)
{
	struct phrase phrase = { "unknown" };

	if (ns != NO_TIME)
		snprintf(phrase.text, sizeof(phrase.text), "%" PRIu64 ".%06" PRIu64,
			 ns / NS_PER_SEC, ns % NS_PER_SEC / 1000);
	return phrase;
}

struct phrase format_number(struct maybe number)
{
	struct phrase phrase = { "unknown" };

	if (number.known)
		snprintf(phrase.text, sizeof(phrase.text), "%" PRIu64, number.value);
	return phrase;
}
