// SPDX-License-Identifier: GPL-2.0-or-later
/* The text of a kernel's log, as dmesg and vmcore-dmesg print it. */
#pragma once

#include "netdev/snapshot.h"

/* Fills in the log, and the devices that it names. `queue_count` is the least that each has. */
void saved_log_read(const char *path, struct snapshot *snapshot);
