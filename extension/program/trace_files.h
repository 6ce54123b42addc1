// SPDX-License-Identifier: GPL-2.0-or-later
/* The two kinds of saved trace. Each fills `saved->tracing`, or ends the process with the reason.
 */
#pragma once

#include "program/saved_trace.h"

void trace_dat_read(struct saved_trace *saved);
/* What `netdev-times-record save` writes. */
void trace_text_read(struct saved_trace *saved);
