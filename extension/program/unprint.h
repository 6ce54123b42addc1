// SPDX-License-Identifier: GPL-2.0-or-later
/* Makes an event's record again from the text that the kernel printed for it. */
#pragma once

#include <event-parse.h>

#include "util/intern.h"

#define MAX_UNPRINTED 4000

struct unprinter {
	struct tep_handle *tep;
	/* Each function that a text names gets an address, which `tep` can then name again. */
	struct intern_table functions;
	unsigned char record[MAX_UNPRINTED];
	uint32_t size;
};

/* Fills `record` but for the common fields. A field that is not printed is zero. */
bool unprint(struct unprinter *unprinter, struct tep_event *event, const char *text);
void unprint_store(struct unprinter *unprinter, const struct tep_format_field *field,
		   uint64_t value);
