// SPDX-License-Identifier: GPL-2.0-or-later
/* The shared limits that stop traffic when they are reached. */
#pragma once

#include "netdev/files.h"

enum limit_kind {
	LIMIT_CONNTRACK,
	LIMIT_ARP,
	LIMIT_ND,
	LIMIT_TCP_MEMORY,
	LIMIT_UDP_MEMORY,
	LIMIT_ORPHANS,
	/* The ports that connect() cannot take for the busiest destination, bound ones too. */
	LIMIT_PORTS_TO_PEER,
	/* Those that bind() has taken, which neither connect() nor bind() to port 0 can have. */
	LIMIT_PORTS_BOUND,
	LIMIT_PORTS_UDP,
	/* A cgroup's memory, if its sockets hold most of that. */
	LIMIT_MEMCG,
};

struct limit {
	enum limit_kind kind;
	/* "gc_thresh3", and "net.ipv4.neigh.default.gc_thresh3". */
	const char *name, *sysctl;
	/* What is counted: "pages", "ARP entries", "ports towards 192.0.2.2:80". */
	const char *unit;
	/* 0 and unknown for a limit of the whole machine. */
	uint64_t net;
	struct maybe netns;
	/* `pressure` is the lower mark at which the kernel begins to economise, if there is one. */
	struct maybe used, most, pressure;
	/* Why `used` or `most` is unknown, such as the `mod -s` that would help. */
	const char *problem;
	/* Since boot; for a limit of the whole machine, of all namespaces together. */
	VEC(struct counter) failures;
	/* The process that holds most of it, or NULL, and how much in the same unit. */
	const struct process *top_user;
	uint64_t top_use;
	/* Of the ports towards a peer, those in TIME_WAIT, and those that tcp_tw_reuse can take. */
	uint64_t in_time_wait, reusable;
	/* A crash command that shows it, or NULL. */
	const char *check;
};

/* A limit that the kernel does not have is not listed, nor is a port range that nothing uses. */
struct limits {
	struct table table;
	VEC(struct limit) all;
};

/* Reads the sockets too. */
void limits_read(struct snapshot *snapshot);
