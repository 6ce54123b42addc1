// SPDX-License-Identifier: GPL-2.0-or-later
/* The few runs and rows of each chart that lie just before and just after a moment. */
#pragma once

#include "analysis/tx.h"

/* Each returns NULL if the filter lets nothing through. With NO_TIME, the last ones. */
const char *excerpt_rx(struct trace *trace, struct filter *filter, uint64_t moment);
const char *excerpt_tx(struct trace *trace, const struct devices *devices, struct filter *filter,
		       uint64_t moment);
