// SPDX-License-Identifier: GPL-2.0-or-later
/* Where this host has rules or programs that can drop or divert a packet, and are not evaluated. */
#pragma once

#include "netdev/table.h"
#include "util/vec.h"

struct snapshot;

struct hook {
	enum hook_kind {
		HOOK_NETFILTER,
		HOOK_TC,
		HOOK_XDP,
		HOOK_OVS
	} kind;
	uint64_t net;
	const struct net_device *device; /* NULL for one of the whole namespace */
};

struct hooks {
	struct table table;
	VEC(struct hook) all;
};

void hooks_read(struct snapshot *snapshot);
