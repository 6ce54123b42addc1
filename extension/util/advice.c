// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/advice.h"

#include "util/text.h"

#define LOAD_MODULE "`mod -s "

static bool names_a_command(struct scope *scope, const char *clause)
{
	const char *quote = strchr(clause, '`');

	return quote &&
	       text_in_list(scope_printf(scope, "%.*s", (int)strcspn(quote + 1, " `"), quote + 1),
			    "netdev_times why all json info log loose sockets arm");
}

static const char *reword(struct scope *scope, const char *clause)
{
	const char *load = strstr(clause, LOAD_MODULE), *aside = strstr(clause, " (see `");

	if (load)
		return scope_printf(scope, "%.*sthe debug info of %.*s was not loaded",
				    (int)(load - clause), clause,
				    (int)strcspn(load + strlen(LOAD_MODULE), "`"),
				    load + strlen(LOAD_MODULE));
	if (aside && strchr(aside, ')'))
		return scope_printf(scope, "%.*s%s", (int)(aside - clause), clause,
				    strchr(aside, ')') + 1);
	if (!names_a_command(scope, clause))
		return clause;
	aside = strstr(clause, ", which `");
	return aside ? scope_printf(scope, "%.*s", (int)(aside - clause), clause) : "";
}

const char *advice_for(const struct out *out, const char *text)
{
	const char *kept = "";

	if (!out->is_for_ticket || !text || !strchr(text, '`'))
		return text;
	while (*text) {
		const char *end = strstr(text, "; ");
		int length = (int)(end ? (size_t)(end - text) : strlen(text));
		const char *clause =
			reword(out->scope, scope_printf(out->scope, "%.*s", length, text));

		kept = scope_printf(out->scope, "%s%s%s", kept, *kept && *clause ? "; " : "",
				    clause);
		text += length + (end ? strlen("; ") : 0);
	}
	return kept;
}
