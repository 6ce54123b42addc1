// SPDX-License-Identifier: GPL-2.0-or-later
/* Links each device's queues, rings, NAPIs and interrupts, by what the kernel and driver say. */
#pragma once

#include "evidence/evidence.h"

void channels_collect(struct evidence *evidence, struct device_evidence *device);

/* Completes the links from each other. The trace adds some, so this runs again after it. */
void channels_link(struct device_evidence *device);
