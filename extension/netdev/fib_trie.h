// SPDX-License-Identifier: GPL-2.0-or-later
/* IPv4's routing tables, for fib.c. */
#pragma once

#include "netdev/snapshot.h"

bool trie_routes_to(struct snapshot *snapshot, struct routing_table table,
		    const struct ip_address *address, struct route_list *routes);
bool trie_visit(struct snapshot *snapshot, struct routing_table table, route_visitor *visit,
		void *context);
