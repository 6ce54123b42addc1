// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Fills in the parts of report.html. All markup comes from there: a value is always escaped, so
 * text from the dump stays text, and it is cut at a limit, so the report stays small.
 */
#pragma once

#include "util/out.h"

#define MAX_BYTES_IN_A_VALUE 2000
/* In a slot that the template writes as {{name|long}}. */
#define MAX_BYTES_IN_A_LONG_VALUE 100000

struct slot {
	const char *name, *value;
};

void template_fill(struct out *out, const char *part, const struct slot *slots);

/* put_part(out, "row", { "name", text }, ...) */
#define put_part(out, part, ...)                                                                   \
	template_fill(out, part, (const struct slot[]){ __VA_ARGS__, { NULL, NULL } })
#define put_plain_part(out, part) template_fill(out, part, NULL)
