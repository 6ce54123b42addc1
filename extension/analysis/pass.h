// SPDX-License-Identifier: GPL-2.0-or-later
/* The one pass over the trace. It also links queues, NAPIs and interrupts by what it sees. */
#pragma once

#include "analysis/activity.h"

/* Sets host->activity, and the activity of each device, NAPI and interrupt. */
void pass_collect(struct host *host, struct trace *trace);
