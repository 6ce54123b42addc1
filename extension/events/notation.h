// SPDX-License-Identifier: GPL-2.0-or-later
/* How the kernel prints a field of an event, as the event's print format in the dump has it. */
#pragma once

#include "ftrace/format.h"
#include "util/out.h"

struct notation {
	/* From __print_symbolic() or __print_flags(): names by value, or by mask. */
	struct map names;
	bool is_flags, is_hex;
	int digits;
};

struct notation notation_of(struct formats *formats, const struct format *format,
			    const char *field);

/* Returns false, having written nothing, if the kernel prints a decimal number. */
bool notation_put(struct out *out, const struct notation *notation, uint64_t value);
