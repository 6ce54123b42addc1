// SPDX-License-Identifier: GPL-2.0-or-later
/* Opens a buffer as a trace, and finds out what it holds. */
#pragma once

#include "events/trace.h"

struct trace *trace_open(struct tracing *tracing, struct buffer *buffer);

/* Reads every record once: for the counts, the damage, and the devices that appear. */
void trace_survey(struct trace *trace);

/* Stops at the first one, so it is quick when the answer is yes. */
bool trace_holds(struct trace *trace, uint32_t kinds);
