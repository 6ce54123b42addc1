// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/paste.h"

#include <ctype.h>

/*
 * Single quotes protect all other characters, in crash as in a shell. crash takes either kind of
 * quote for the end of a string and counts brackets even inside one, and it has no escape.
 */
#define UNQUOTABLE "'\"() "

struct pattern_syntax {
	char any;
	/* These stand for themselves only in square brackets, and those cannot be written at all.
	 */
	const char *special, *unwritable;
	/* The text that is searched has the byte itself where ours has \xNN. */
	bool sees_raw_bytes;
};

static bool is_plain(const char *text)
{
	for (const char *at = text; *at; at++)
		if (!isalnum((unsigned char)*at) && !strchr("_.:-", *at))
			return false;
	return *text && *text != '-';
}

static const char *quote_pattern(struct scope *scope, const char *text,
				 const struct pattern_syntax *syntax)
{
	char *quoted = scope_alloc(scope, 3 * strlen(text) + sizeof("''"), 1), *end = quoted;

	*end++ = '\'';
	for (const char *at = text; *at; at++) {
		if (syntax->sees_raw_bytes && starts_with(at, "\\x") &&
		    strspn(at + 2, "0123456789abcdef") >= 2) {
			*end++ = syntax->any;
			at += 3;
		} else if (strchr(syntax->unwritable, *at)) {
			*end++ = syntax->any;
		} else if (strchr(syntax->special, *at)) {
			*end++ = '[';
			*end++ = *at;
			*end++ = ']';
		} else {
			*end++ = *at;
		}
	}
	*end = '\'';
	return quoted;
}

const char *paste_device(struct scope *scope, const char *name)
{
	/* dev= takes a list of globs, with commas between them. */
	static const struct pattern_syntax glob = { '?', "*?[", UNQUOTABLE ",", false };

	return is_plain(name) ? name : quote_pattern(scope, name, &glob);
}

const char *paste_grep(struct scope *scope, const char *text)
{
	static const struct pattern_syntax regex = { '.', ".*[$", UNQUOTABLE "^\\", true };

	return is_plain(text)
		       ? scope_printf(scope, "grep -F %s", text)
		       : scope_printf(scope, "grep -e %s", quote_pattern(scope, text, &regex));
}
