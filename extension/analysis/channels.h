// SPDX-License-Identifier: GPL-2.0-or-later
/* Links each device's queues, rings, NAPIs and interrupts, by what the kernel and driver say. */
#pragma once

#include "analysis/host.h"

void channels_collect(struct host *host, struct host_device *device);

/* Completes the links from each other. The trace adds some, so this runs again after it. */
void channels_link(struct host_device *device);

/* Where XDP has no rings of its own it sends on the stack's, and may leave trans_start alone. */
bool shares_rings_with_xdp(const struct net_device *device);
