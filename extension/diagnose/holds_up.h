// SPDX-License-Identifier: GPL-2.0-or-later
/* What a finished diagnosis says of one device's queue or ring, for a flow that goes through it. */
#pragma once

#include "diagnose/finding.h"

/* For `struct paths`. The context is a diagnosis of the whole host. */
struct truth device_holds_up(const void *diagnosis, const struct net_device *device, int32_t queue,
			     bool receiving);
