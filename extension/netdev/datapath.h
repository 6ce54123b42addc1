// SPDX-License-Identifier: GPL-2.0-or-later
/* Open vSwitch's datapath, as far as it tells whether anything can pass. */
#pragma once

#include "netdev/snapshot.h"

struct datapath {
	/* Its cached flows, and the packets that matched none and reached no daemon either. */
	struct maybe flows, lost;
};

/* That of an internal port. */
struct datapath datapath_of(struct snapshot *snapshot, const struct net_device *port);
