// SPDX-License-Identifier: GPL-2.0-or-later
/* One run of the receive path, drawn as a timechart. */
#pragma once

#include "analysis/rx.h"
#include "util/out.h"

void rx_chart_run(struct out *out, struct trace *trace, const struct filter *filter,
		  const struct rx_run *run);
