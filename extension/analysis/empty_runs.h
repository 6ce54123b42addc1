// SPDX-License-Identifier: GPL-2.0-or-later
/* A run that never polled names no device; what its interrupt last led to is the best witness. */
#pragma once

#include "analysis/rx.h"

struct empty_runs;

struct empty_runs *empty_runs_open(struct trace *trace);

/* Takes every run of the trace, in any order. */
void empty_runs_note(struct empty_runs *empty, const struct rx_run *run);

/* `dev` is the interrupt's own name if it had led to no device by then. */
typedef void empty_run_sink(void *context, const struct rx_run *run, uint32_t dev);

/* Reads the trace once more if there were many, or if one's interrupt serves several devices. */
void empty_runs_deliver(struct empty_runs *empty, const struct rx_ends *ends, empty_run_sink *sink,
			void *context);
