// SPDX-License-Identifier: GPL-2.0-or-later
/* Routes and rules in the words of `ip route` and `ip rule`. */
#pragma once

#include "netdev/snapshot.h"

/* "main", or a number. */
const char *format_table(struct scope *scope, uint32_t table);
/* "unicast", "blackhole" and so on. */
const char *route_type_name(uint8_t type);
/* "via 192.0.2.2 dev eth0" */
const char *format_next_hop(struct scope *scope, const struct next_hop *hop);
/* "default via 192.0.2.2 dev eth0 table 7 metric 100" */
const char *format_fib_route(struct scope *scope, const struct route *route);
/* "100: from all fwmark 0x1 lookup 7" */
const char *format_policy_rule(struct scope *scope, const struct policy_rule *rule);
