// SPDX-License-Identifier: GPL-2.0-or-later
/* Adding one limit to the snapshot's list. */
#pragma once

#include "netdev/tables.h"

/* The pointer holds until the next one is added. `net` is 0 for a limit of the machine. */
struct limit *limit_add(struct snapshot *snapshot, enum limit_kind kind, const char *sysctl,
			const char *unit, uint64_t net);

/* Counts the socket's use towards its process. `totals` starts empty for each limit. */
void limit_charge(struct scope *scope, struct limit *limit, struct map *totals,
		  const struct inet_socket *socket, uint64_t amount);
