// SPDX-License-Identifier: GPL-2.0-or-later
/* A ticket outlives its dump, so it must not send its reader to a command that needs one. */
#pragma once

#include "util/out.h"

/* `text`, but for a ticket without the clauses that name such a command. NULL stays NULL. */
const char *advice_for(const struct out *out, const char *text);
