// SPDX-License-Identifier: GPL-2.0-or-later
/* What a drop means to someone who has not read the code that made it. */
#pragma once

#include "util/base.h"

struct drop_meaning {
	const char *names; /* reasons, or functions for kernels that give none */
	bool normal;	   /* a healthy machine has some of these */
	const char *text;
};

/* NULL if neither is known. Either may be NULL. */
const struct drop_meaning *drop_meaning_of(const char *reason, const char *function);
