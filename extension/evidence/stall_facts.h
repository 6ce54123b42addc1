// SPDX-License-Identifier: GPL-2.0-or-later
/* What else the trace, the state, the ring and the log show about a stall or a queue. */
#pragma once

#include "evidence/activity.h"

/* `packets` are those that the trace saw wait, or NULL. */
void stall_describe(struct evidence *evidence, const struct device_evidence *device,
		    struct stall *stall, const struct outstanding *packets);
