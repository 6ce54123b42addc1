// SPDX-License-Identifier: GPL-2.0-or-later
/* IPv6's routing tables, for fib.c. */
#pragma once

#include "netdev/snapshot.h"

bool tree6_routes_to(struct snapshot *snapshot, struct routing_table table,
		     const struct ip_address *address, struct route_list *routes);
bool tree6_visit(struct snapshot *snapshot, struct routing_table table, route_visitor *visit,
		 void *context);
