// SPDX-License-Identifier: GPL-2.0-or-later
/* A device's ingress and egress filters, and those of its qdiscs that drop everything. */
#pragma once

#include "netdev/snapshot.h"

struct tc_filter {
	uint32_t priority;
	uint16_t ethertype;
	/* "matchall", "flower", or "tcx" for a program that is attached without a qdisc. */
	const char *kind;
	/* What it does with every packet. Only matchall's plain actions are read. */
	enum {
		TC_UNREAD,
		TC_CONTINUES,
		TC_ACCEPTS,
		TC_DROPS
	} effect;
	/* The BPF program or the action that is not read, or NULL. */
	const char *detail;
};

struct tc_hook {
	bool damaged;
	VEC(struct tc_filter) filters;
	/* Of the ingress or clsact qdisc, for both its directions. */
	struct maybe packets, drops;
};

struct tc_hook tc_hook_read(struct snapshot *snapshot, const struct net_device *device,
			    bool ingress);

/* Whether this qdisc, by its kind and settings, lets no packet through. `why` words it. */
struct truth qdisc_drops_all(struct snapshot *snapshot, const struct qdisc *qdisc);
