// SPDX-License-Identifier: GPL-2.0-or-later
/* What the trace says of a transmit queue. */
#pragma once

#include "diagnose/txq_event.h"

void txq_take_trace(const struct host *host, const struct host_device *device, struct txq *txq,
		    struct txq_inputs *inputs);
