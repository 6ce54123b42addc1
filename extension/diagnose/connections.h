// SPDX-License-Identifier: GPL-2.0-or-later
/* Which TCP connections wait, which were answered, and by which way they go. */
#pragma once

#include "diagnose/topology.h"

enum distress {
	NO_DISTRESS,
	/* Its data or its SYN left this host again and again. */
	UNANSWERED,
	/* Its sends fail before they leave. */
	BLOCKED
};

struct connection {
	const struct inet_socket *socket;
	struct ip_address peer;
	/*
	 * The devices by which it leaves its namespace and the machine, and the device of this
	 * machine that has the peer's address. Each may be NULL.
	 */
	const struct net_device *device, *uplink, *far_end;
	/* On the uplink: a gateway, or else the peer. */
	struct ip_address next_hop;
	bool has_gateway, is_outgoing;
	/* No device of its namespace has its source address any more. */
	bool lost_address;
	/* The struct net that has no route to its peer, or 0. */
	uint64_t unrouted_in;
	enum distress distress;
	/* The least that it has waited, and the most that its last answer is old. */
	uint64_t waiting_for, answered_ago;
	/* The most that the peer's last segment is old, whatever has failed since. */
	uint64_t heard_ago;
};

struct connection_group {
	enum group_kind {
		BY_UPLINK,
		BY_GATEWAY,
		BY_NETNS,
		BY_PEER
	} kind;
	const struct net_device *uplink; /* NULL by netns */
	VEC(const struct connection *) all;
	size_t waiting;
};

struct connections {
	VEC(struct connection) all;
	VEC(struct connection_group *) groups;
	struct address_map by_key;
};

const struct connections *connections_find(const struct topology *topology);

/* Whoever has had no answer for less than this does not count as waiting. */
uint64_t shortest_wait(const struct host *host);

/* Each may be NULL. A peer has a group only if some connection to it waits. */
const struct connection_group *connections_over(const struct connections *connections,
						const struct net_device *uplink);
const struct connection_group *connections_by_hop(const struct connections *connections,
						  const struct net_device *uplink,
						  const struct ip_address *hop);
const struct connection_group *connections_of_netns(const struct connections *connections,
						    uint64_t net);

struct tally {
	size_t waiting, answered, idle;
	uint64_t longest_wait, last_answer;
};

#define EMPTY_TALLY ((struct tally){ .last_answer = UNBOUNDED })

/* Adds the group, which may be NULL. Those count as answered that were in the last `span`. */
void tally_add(struct tally *tally, const struct connection_group *group, uint64_t span);

/* Whether any connection of the namespace was answered in the last `span`. */
bool netns_was_answered(const struct connections *connections, uint64_t net, uint64_t span);

/* "192.0.2.1:38536 to 10.1.0.5:5432 of 168:billing" */
const char *format_connection(struct scope *scope, const struct connection *connection);
