// SPDX-License-Identifier: GPL-2.0-or-later
/* The evidence of outages that no one queue shows: links, shared tables, next hops and readers. */
#pragma once

#include "evidence/when.h"
#include "netdev/snapshot.h"

struct link_evidence {
	/* An address or a switch depends on it, at or above it; and a default route does. */
	bool is_needed, carries_default_route;
	/* The bond or team that it is a port of. */
	const struct net_device *bond;
	/* When the log, or else the recorder, says that it lost the carrier that it lacks now. */
	uint64_t lost_at;
	/* Since it was last given a packet. */
	uint64_t unused_for;
	bool has_worked;
	/* How often the link is known to have fallen within `recent`. */
	uint64_t recent_falls;
};

struct limit_evidence {
	const char *name;
	/* NULL if only the log tells of it. */
	const struct limit *state;
	/* Lines of the log that say that it was hit. Those of a limit that is still near go on. */
	uint64_t complaints;
};

/* The TCP connections over one device, or through one gateway of it. */
struct path {
	const struct ip_address *gateway; /* NULL for the whole device */
	/* Retransmitting unanswered; heard from meanwhile; and with nothing to say. */
	uint64_t silent, answering, idle;
	/* The silent one that has waited longest, and the shortest of all their waits. */
	const struct inet_socket *oldest;
	uint64_t least_silence;
	/* Of the silent ones: those to the oldest's peer, and those stuck on a large segment. */
	uint64_t to_one_peer, on_large_segments;
	/* The device of this machine that has that peer's address. */
	const struct net_device *far_end;
};

struct neighbour_evidence {
	const struct neighbour *state;
	/* Of its device and IP version: those that resolve, the gateways among them, and the rest.
	 */
	uint64_t others_resolved, gateways_resolved, unresolved;
	/* The least time since its questions began to go unanswered, and since its last answer. */
	uint64_t unanswered_for, unconfirmed_for;
	bool failed_before, is_on_wire;
	const struct net_device *far_end;
};

/* A queue that is full, and that a program should be emptying. */
struct read_queue {
	/* "the accept queue of TCP port 80", its figures, and a crash command that shows them. */
	const char *name, *figures, *check;
	/* If the queue is a ring, that has the commands. */
	const struct ring *ring;
	struct holders holders;
	/* A tap has vhost workers besides. */
	const struct tap_queue *tap;
	/* For how long nothing is known to have left it. */
	uint64_t unmoved_for;
	/* Other programs' packets go through it; and they may be a virtual machine's. */
	bool stops_others, feeds_a_guest;
	const struct logged *complaint;
};

struct departure {
	const struct net_device *device; /* with a name alone if only the log tells of it */
	struct maybe references;
	const struct task *waiter;
};

/* A busy table hovers just under its limit. In percent. */
#define NEARLY_FULL 95

static inline uint64_t percent_used(const struct limit *limit)
{
	if (!limit->used.known || !limit->most.value)
		return 0;
	return min_u64(limit->used.value, UINT64_MAX / 100) * 100 / limit->most.value;
}

/* Other devices lose their carrier in everyday use: a bridge with no port, a veth with no peer. */
static inline bool has_link(const struct net_device *device)
{
	return device->bus_address || device->link.bond;
}
