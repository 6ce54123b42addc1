// SPDX-License-Identifier: GPL-2.0-or-later
/* What the packets that wait in a device's rings and qdiscs say about its queues. */
#pragma once

#include "analysis/host.h"

/* Fills in `skbs` for each channel that has work. */
void queued_collect(const struct host *host, struct snapshot *snapshot, struct host_device *device);
