// SPDX-License-Identifier: GPL-2.0-or-later
/* The table of tracked connections, which all namespaces share. */
#pragma once

#include "netdev/snapshot.h"

/* In a flow that is being followed, no address and a port of 0 stand for what is not known. */
struct tuple {
	struct ip_address src, dst;
	uint16_t sport, dport;
	uint8_t protocol, padding;
};

static inline struct tuple tuple_reversed(struct tuple tuple)
{
	return (struct tuple){ tuple.dst, tuple.src, tuple.dport, tuple.sport, tuple.protocol, 0 };
}

static inline bool same_tuple(const struct tuple *a, const struct tuple *b)
{
	return memcmp(a, b, sizeof(*a)) == 0;
}

struct conntrack_entry {
	uint64_t address, net;
	struct tuple original, reply;
	uint32_t status, mark; /* IPS_SEEN_REPLY and so on */
	uint16_t zone;
	uint8_t tcp_state; /* TCP_CONNTRACK_ESTABLISHED and so on */
	/* Since its last packet, by how much of its timeout is left; NO_TIME if that is not known.
	 */
	uint64_t idle_for;
};

struct conntrack {
	struct table table;
	/* Without those that have expired. */
	VEC(struct conntrack_entry *) all;
	bool is_whole;

	struct intern_table tuples;
	VEC(const struct conntrack_entry *) by_tuple;
	uint64_t next_bucket;
};

/*
 * Reads on until it has so many entries, or all. The hash has changed too often to be computed
 * here, and each entry of a large table costs a page of the dump.
 */
const struct conntrack *conntrack_read(struct snapshot *snapshot, size_t wanted);

/* By either of its tuples; NULL if it is not among those that were read. */
const struct conntrack_entry *conntrack_find(const struct conntrack *conntrack, uint64_t net,
					     const struct tuple *tuple);

/* nf_conntrack_tcp_loose: whether it takes up a connection whose SYN it has not seen. */
struct maybe conntrack_picks_up(struct snapshot *snapshot, uint64_t net);
