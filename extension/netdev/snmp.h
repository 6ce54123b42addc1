// SPDX-License-Identifier: GPL-2.0-or-later
/* A namespace's IP, TCP and UDP counters, under nstat's names. */
#pragma once

#include "netdev/table.h"
#include "util/map.h"
#include "util/vec.h"

struct snapshot;

/* The counters that this kernel has. Their names come from its own tables. */
struct snmp_names {
	struct table table;
	VEC(struct snmp_name) all;
};

struct counters {
	struct counter *items;
	size_t count, capacity;
};

/* All of them, in nstat's order. `net` is a struct net. */
struct counters snmp_counters(struct snapshot *snapshot, uint64_t net);
/* One, such as "TcpExtListenOverflows"; unknown if this kernel does not have it. */
struct maybe snmp_counter(struct snapshot *snapshot, uint64_t net, const char *name);
