// SPDX-License-Identifier: GPL-2.0-or-later
/* The trace's drops of one kind with no pause between them, set against the packets meanwhile. */
#pragma once

#include "analysis/activity.h"

/* Fills in the host's `drop_bursts`, after the pass. */
void drop_bursts_collect(struct host *host);
