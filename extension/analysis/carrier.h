// SPDX-License-Identifier: GPL-2.0-or-later
/* When each link lost its carrier, by the log or the recorder's counters. */
#pragma once

#include "analysis/host.h"

void carrier_collect(const struct host *host, struct host_device *device);
