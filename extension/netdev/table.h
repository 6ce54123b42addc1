// SPDX-License-Identifier: GPL-2.0-or-later
/* How far one of the kernel's tables could be read. Each is read once, when first asked for. */
#pragma once

#include "util/base.h"

struct table {
	bool searched;
	/* A table that the kernel lacks, as when its module is not loaded, is known and empty. */
	bool known;
	/* Entries may be missing. A warning has said where. */
	bool damaged;
	/* Why it is not known, such as the `mod -s` that would help. */
	const char *problem;
};

/* A statistic, under the name that nstat, conntrack or the kernel gives it. */
struct counter {
	const char *name;
	struct maybe count;
};
