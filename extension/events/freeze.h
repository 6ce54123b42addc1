// SPDX-License-Identifier: GPL-2.0-or-later
/* What stopped a buffer, and when. */
#pragma once

#include "events/trace.h"

#define PAUSED_BY_READER "a reader of the file `trace` had paused the buffer"

/* trace_open(), but a trace whose events a timeout disabled ends there, whatever follows. */
struct trace *trace_open_frozen(struct tracing *tracing, struct buffer *buffer);

/* What stopped the recording, or NULL if it ran to the dump. */
const char *trace_frozen_by(struct trace *trace);
