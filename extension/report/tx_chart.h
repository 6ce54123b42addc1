// SPDX-License-Identifier: GPL-2.0-or-later
/* The transmit chart: a row for each packet, then what never finished and the totals. */
#pragma once

#include "analysis/tx_summary.h"
#include "util/out.h"

void tx_chart_header(struct out *out);

/* Whether the packet has a row: it reached the driver, or was split for it, and is gone. */
bool tx_chart_has_row(const struct trace *trace, const struct tx_packet *packet);
void tx_chart_row(struct out *out, struct trace *trace, const struct tx_packet *packet);
void tx_chart_summary(struct out *out, const struct tx_summary *summary);
