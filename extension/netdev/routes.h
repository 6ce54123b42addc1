// SPDX-License-Identifier: GPL-2.0-or-later
/* Where packets go next: default routes, gateways, and the ARP and ND tables. */
#pragma once

#include <linux/neighbour.h>

#include "netdev/fib.h"

#define MAIN_TABLE RT_TABLE_MAIN

/* A multipath route has one of these for each path. */
struct default_route {
	uint64_t net;
	struct maybe netns;
	uint8_t version;
	uint32_t table, metric;
	struct next_hop hop;
};

struct routes {
	struct table table;
	VEC(struct default_route) defaults;
	/* Of all routes. One may be listed more than once. */
	VEC(struct next_hop) gateways;
	/* Some route is a blackhole, or is of type unreachable or prohibit. */
	bool has_refusals;
};

struct neighbour {
	uint64_t address;
	const struct net_device *device; /* never NULL */
	struct ip_address ip;
	uint8_t state;
	/* Since its state changed, since a packet needed it, and since it last answered. */
	uint64_t updated_age, used_age, confirmed_age;
	/* It has a link-layer address from an answer; if not, since it was made. */
	bool has_answered;
	uint64_t created_age;
	uint32_t probes, queued_packets, queued_bytes;
	/* False also if the routes are not known. */
	bool is_gateway, is_default_gateway;
};

struct neighbours {
	struct table table;
	VEC(struct neighbour) all;
};

void routes_read(struct snapshot *snapshot);
/* Reads the routes too. */
void neighbours_read(struct snapshot *snapshot);

/* Its link-layer address; NULL if it has never had one. */
const char *neighbour_address(struct snapshot *snapshot, const struct neighbour *neighbour);
/* "REACHABLE" and so on, as ip has them. */
const char *neighbour_state_name(const struct neighbour *neighbour);
