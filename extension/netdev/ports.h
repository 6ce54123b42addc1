// SPDX-License-Identifier: GPL-2.0-or-later
/* How much of each namespace's ip_local_port_range is in use. */
#pragma once

#include "netdev/snapshot.h"

void port_limits_read(struct snapshot *snapshot);
