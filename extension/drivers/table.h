// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "drivers/driver.h"

/* NULL if no file here knows it. */
const struct driver *driver_of(const struct net_device *device);
