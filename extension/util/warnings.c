// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/warnings.h"

#include <stdio.h>

void warn(struct warnings *warnings, const char *format, ...)
{
	char text[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	if (warnings->texts.by_id.count < MAX_WARNINGS)
		intern(warnings->scope, &warnings->texts, text, strlen(text));
	else if (!intern_find(&warnings->texts, text, strlen(text)))
		warnings->left_out++;
}

size_t warnings_count(const struct warnings *warnings)
{
	return warnings->texts.by_id.count + (warnings->left_out > 0);
}

const char *warnings_text(const struct warnings *warnings, size_t index)
{
	if (index == warnings->texts.by_id.count)
		return "there are more warnings than these; `netdev_times info` counts the damage";
	return intern_bytes(&warnings->texts, (uint32_t)index + 1);
}
