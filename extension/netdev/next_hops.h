// SPDX-License-Identifier: GPL-2.0-or-later
/* The next hops of a route, for the readers of both families. */
#pragma once

#include "netdev/tables.h"

/* Each returns false if what it was given is damaged. */
bool next_hops_of_fib_info(struct snapshot *snapshot, uint64_t address, struct route *route);
bool next_hops_of_route6(struct snapshot *snapshot, struct object entry, struct route *route);
