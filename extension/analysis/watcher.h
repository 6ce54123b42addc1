// SPDX-License-Identifier: GPL-2.0-or-later
/* The counters and stalls that the recorder's watcher wrote into the buffer. */
#pragma once

#include "analysis/host.h"
#include "events/trace.h"

void watcher_collect(struct host *host, struct trace *trace);
