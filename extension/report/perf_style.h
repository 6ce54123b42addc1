// SPDX-License-Identifier: GPL-2.0-or-later
/* The charts in the layout of `perf script netdev-times`, with our pairing behind them. */
#pragma once

#include "report/request.h"

void perf_style_rx(struct request *request);
void perf_style_tx(struct request *request);
/* What perf's `debug` word prints after the charts. */
void perf_style_debug(struct request *request);
