// SPDX-License-Identifier: GPL-2.0-or-later
/* Checks the options against the dump, and turns them into the filter. */
#pragma once

#include "cli/vocabulary.h"

/* Returns NULL, or one line that names the mistake and the valid choices. */
const char *resolve_options(struct request *request, const struct options *options);
