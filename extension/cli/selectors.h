// SPDX-License-Identifier: GPL-2.0-or-later
/* dev=, netns= and queue=, held against the dump. One that selects nothing is a mistake. */
#pragma once

#include "cli/vocabulary.h"

/* Returns NULL, or one line that names the mistake and the valid choices. `trace` may be NULL. */
const char *select_devices(struct request *request, const struct options *options,
			   struct trace *trace);
