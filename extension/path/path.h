// SPDX-License-Identifier: GPL-2.0-or-later
/* A flow's way through the host, hop by hop, as the kernel's configuration at the dump decides it.
 */
#pragma once

#include "analysis/host.h"
#include "netdev/conntrack.h"

struct hop {
	/* "route", "netfilter" and so on. */
	const char *name;
	enum hop_state {
		HOP_PASSED,
		HOP_STOPPED,
		HOP_UNKNOWN
	} state;
	/* "out", "in" or "back". */
	const char *way;
	uint64_t net;
	const struct net_device *device; /* NULL for one that is about no device */
	const char *evidence;
	/* It is below IP, so ARP has to pass it too. */
	bool is_link_layer;
	/* It is unknown, and the flow cannot be followed past it. */
	bool ends_walk;
	/* It is unknown because its chain could not be read at all. */
	bool is_unread;
};

struct flow_query {
	enum flow_start {
		/* A program of the namespace sends the first packet that is followed. */
		FROM_HERE,
		/* It comes from the peer, for a socket of the namespace. */
		TO_HERE,
		/* It comes from `src`, which is no address of this machine. */
		THROUGH_HERE
	} start;
	uint64_t net;
	uint8_t version;
	/* But for THROUGH_HERE, `src` is the local end. With none, the route chooses it. */
	struct tuple tuple;
	/* The local end's, or NULL. */
	const struct inet_socket *socket;
	/* Of the sender, if it has no socket and the user has said. */
	struct maybe uid;
	/* The device by which the peer's packets come, if the user has said. */
	const struct net_device *ingress;
	/* A new connection like this one is asked about, whatever conntrack has of an older one. */
	bool is_new;
	/* It is known to get no answer; and nothing else that goes its way gets one. */
	bool is_waiting, is_way_silent;
};

/* For a client whose port is not known. It is in Linux's range of local ports, and in IANA's. */
#define NEW_CLIENT_PORT 49152

struct path {
	struct flow_query query;
	VEC(struct hop) hops;
	/* The first hop that stops it, and the first that is unknown; each may be NULL. */
	const struct hop *stop, *first_unknown;
	/* The device by which its packets leave the machine, or NULL. */
	const struct net_device *leaves_by;
	/* The tunnel that it takes, in words; or NULL. */
	const char *tunnel;
	bool has_static_neighbour;
};

struct paths {
	struct snapshot *snapshot;
	/* How many of conntrack's entries are worth reading for a flow that is not waiting. */
	size_t conntrack_entries;
	/* Adds the hop `task`, which needs the task's stack. */
	bool shows_tasks;
	/*
	 * Whether a NIC or a tap holds up the packets of this transmit queue, which may be
	 * NO_INDEX, or those that it receives. Without it their queues and rings are no hops.
	 */
	struct truth (*holds_up)(const void *context, const struct net_device *device,
				 int32_t queue, bool receiving);
	const void *context;

	/* Indexes that the hops make on first use. */
	struct intern_table neighbour_keys;
	VEC(const struct neighbour *) neighbours;
	VEC(const struct inet_socket *) unconnected;
	bool has_unconnected;
	uint64_t rules_run;
};
