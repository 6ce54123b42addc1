// SPDX-License-Identifier: GPL-2.0-or-later
/* What the log, the recorder and the state at the dump say of a transmit queue. */
#pragma once

#include "diagnose/txq_event.h"

/*
 * Sorted by `from`, and empty if no source shows a wait. Fills in what `txq` keeps of the trace and
 * the qdisc. With a NULL `txq` it gives the reports that name no queue.
 */
struct txq_inputs txq_inputs(const struct host *host, const struct host_device *device,
			     struct txq *txq);
