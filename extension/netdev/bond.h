// SPDX-License-Identifier: GPL-2.0-or-later
/* For link.c. */
#pragma once

#include "netdev/snapshot.h"

/* Of a device whose driver is "bond" or "team". */
struct bond *bond_read(struct target *target, const struct net_device *device);
