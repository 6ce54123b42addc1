// SPDX-License-Identifier: GPL-2.0-or-later
/* Which machine the dump is of, and how it ended. */
#pragma once

#include "netdev/snapshot.h"

/* As uname -n has it; NULL if it is unreadable. */
const char *host_name(struct target *target);
/* The same even under `mask`, to find it in other text. */
const char *host_real_name(struct target *target);
/* As /proc/uptime has it, from which the log's clock drifts; else by the log's clock. */
uint64_t host_uptime(const struct snapshot *snapshot);
/* The log's line that says why it panicked; NULL if there is none. */
const char *host_panic_message(const struct snapshot *snapshot);

/* A text that is the same in all dumps of one boot, and in no other. NULL if it cannot be read. */
const char *host_boot_mark(struct snapshot *snapshot);
