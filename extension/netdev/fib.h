// SPDX-License-Identifier: GPL-2.0-or-later
/* A namespace's policy rules and routing tables. A router's tables are large, so routes are read
 * only when they are looked up or listed. */
#pragma once

#include <linux/fib_rules.h>
#include <linux/rtnetlink.h>

#include "netdev/address.h"
#include "netdev/table.h"
#include "util/vec.h"

struct snapshot;

struct next_hop {
	const struct net_device *device; /* NULL if it is not listed */
	struct ip_address gateway;	 /* none if the route is on-link */
	bool dead, link_down;
	/* A lightweight tunnel, such as MPLS, SRv6 or a BPF program. */
	bool has_encap;
};

struct next_hops {
	struct next_hop *items;
	size_t count, capacity;
};

struct route {
	struct ip_prefix to;
	/* RTN_UNICAST and so on, RT_SCOPE_LINK and so on, and RTPROT_KERNEL and so on. */
	uint8_t type, scope, protocol, tos;
	/* Of an IPv6 router: low, medium or high as 1, 2 or 3. */
	uint8_t preference;
	/* It holds only for some sources, which are not read. */
	bool has_source_prefix;
	uint32_t table, metric, nexthop_id;
	struct ip_address preferred_source;
	struct next_hops hops;
};

struct route_list {
	struct route *items;
	size_t count, capacity;
};

struct number_range {
	uint32_t first, last;
};

struct policy_rule {
	uint32_t priority, table, mark, mark_mask, goto_priority;
	uint8_t action, protocol, tos;
	bool inverted, is_l3mdev;
	struct ip_prefix from, to;
	/* NULL if it names none. The index is -1 while there is no such device. */
	const char *iif_name, *oif_name;
	int32_t iif, oif, suppress_prefix_length;
	/* A range of ports that is not set is 0 to 0. */
	struct number_range uids, sports, dports;
	/* A selector that is not read, or NULL. */
	const char *unread;
};

struct routing_table {
	uint32_t id;
	uint64_t address;
};

struct fib {
	struct table table;
	uint8_t version;
	VEC(struct policy_rule) rules;
	VEC(struct routing_table) tables;
};

const struct fib *fib_of(struct snapshot *snapshot, uint64_t net, uint8_t version);

/*
 * Appends the routes that cover an address, in the order in which the kernel tries them; with no
 * address, the default routes. Until a rule is added, IPv4's main and local tables are one, and
 * either gives the routes of both. Returns false if the table is damaged.
 */
bool fib_routes_to(struct snapshot *snapshot, const struct fib *fib, struct routing_table table,
		   const struct ip_address *address, struct route_list *routes);

typedef void route_visitor(void *context, const struct route *route);
bool fib_visit(struct snapshot *snapshot, const struct fib *fib, struct routing_table table,
	       route_visitor *visit, void *context);
