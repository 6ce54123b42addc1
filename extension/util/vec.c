// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/vec.h"

void lines_add(struct scope *scope, struct lines *lines, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	const char *line = scope_vprintf(scope, format, args);
	va_end(args);
	*vec_push(scope, lines) = line;
}

bool lines_contain(const struct lines *lines, const char *text)
{
	vec_each(line, lines)
		if (same_text(*line, text))
			return true;
	return false;
}

const char *lines_join(struct scope *scope, const struct lines *lines, size_t most)
{
	const char *joined = "";

	for (size_t i = 0; i < lines->count && i < most; i++)
		joined = scope_printf(scope, "%s%s%s", joined, i ? ", " : "", lines->items[i]);
	if (lines->count > most)
		joined = scope_printf(scope, "%s and %zu more", joined, lines->count - most);
	return joined;
}
