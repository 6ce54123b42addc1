// SPDX-License-Identifier: GPL-2.0-or-later
/* What a reader must know before trusting the output: damage, and gaps in what was recorded. */
#pragma once

#include "util/intern.h"

/* A dump can be damaged in a million places; past this many, warnings are only counted. */
#define MAX_WARNINGS 200

struct warnings {
	struct scope *scope;
	struct intern_table texts;
	size_t left_out;
};

/* Adds a warning, unless the same one is there already. */
void warn(struct warnings *warnings, const char *format, ...) PRINTF_LIKE(2);

size_t warnings_count(const struct warnings *warnings);
const char *warnings_text(const struct warnings *warnings, size_t index);
