// SPDX-License-Identifier: GPL-2.0-or-later
/* What the headers of an ELF or compressed dump say of the file itself. */
#pragma once

#include "util/base.h"

struct core_header {
	/* The pages that it covers, of all, if it is a part from makedumpfile --split. */
	bool is_part;
	uint64_t first_page, end_page, pages;
	/* The host, kernel and time, which are the same in all parts of one dump. */
	unsigned char identity[412];
	/* How it is cut short, or NULL if it is whole. */
	const char *cut;
};

struct core_header core_header_read(const char *path);
