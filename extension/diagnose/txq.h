// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The state machine of a transmit queue, which alone decides what is a stall. The log, the trace,
 * the recorder and the state at the dump all feed it, in the order of time.
 */
#pragma once

#include "diagnose/softirqs.h"
#include "diagnose/stall.h"

struct device_stalls {
	VEC(struct txq) queues;
	/* Oldest first; and the newest of those that go on, or NULL. */
	VEC(struct stall *) all;
	const struct stall *ongoing;
};

/* One for each of the host's devices. Sets `left_out` if there were more stalls than are kept. */
const struct device_stalls *txq_run(const struct host *host, const struct softirqs *softirqs,
				    bool *left_out);
