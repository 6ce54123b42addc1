// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The sent packets of a whole trace, packed to about a quarter of their size. `rx tx` fills it
 * during the first pass of `rx`, and so need not read the trace a third time.
 */
#pragma once

#include "analysis/rx_ends.h"
#include "analysis/tx.h"

struct tx_log;

/* Gives up when it would take more than `most_bytes`. */
struct tx_log *tx_log_open(struct trace *trace, size_t most_bytes);
/* A tx_sink. */
void tx_log_add(void *context, const struct tx_packet *packet);

/* As rx_ends_collect(), with the sent packets in a new log. */
struct rx_ends *tx_log_collect(struct trace *trace, const struct devices *devices,
			       struct tx_log **log);

/* As tx_each(). Returns false, having done nothing, if the log was given up. */
bool tx_log_replay(const struct tx_log *log, tx_sink *sink, void *context);
