// SPDX-License-Identifier: GPL-2.0-or-later
/* Which devices to show when there is no room for all. */
#pragma once

#include "analysis/stats.h"

/* The groups again: by unfinished packets, then NICs first, then by drops and traffic. */
struct stats_group **stats_ranked(const struct stats *stats);

/* Over all stages. */
uint64_t stats_untimed(const struct stats_group *group, enum untimed why);
