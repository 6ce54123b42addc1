// SPDX-License-Identifier: GPL-2.0-or-later
/* Each place on this host that stops flows which someone needs, and whose flows those are. */
#pragma once

#include "diagnose/quiet_flows.h"

struct block {
	/* The first flow that was found to stop there. */
	const struct path *path;
	VEC(const struct connection *) waiting;
	/* Those of which no client gets through, and the age of the last that did. */
	VEC(const struct service *) services;
	uint64_t last_answer;
	/* Connections that are open still pass, and only new ones are stopped. */
	bool stops_only_new;
	/* A client that is shut out while others are not, or NULL. */
	const struct client *client;
	/* One whose connections are closed, or still pass, could not open another. */
	bool shuts_out_a_client;
	/* Listeners that nobody can reach, and of whose clients nothing is known. */
	VEC(const struct inet_socket *) listeners;
	/* The connections to those that stay in SYN_RECV, as their SYN-ACKs are stopped here. */
	size_t half_open;
	/* Of the quiet flows that it stops, the one that proves most; or NULL. */
	const struct quiet_flow *quiet;
	const struct path *quiet_path;
};

struct blocks {
	VEC(struct block *) all;
	/* A flow for each kind of hop that could not be evaluated. */
	VEC(const struct hop *) unknown;
	/* Some of the host's listeners can be reached. */
	bool has_open_listener;
	/* Some flow's peer is not known; and a hop whose answer depends on that peer, or NULL. */
	bool has_unknown_peers;
	const struct hop *depends_on_peer;
	/* Some neighbour's packets would be forwarded. */
	bool may_forward;
	bool left_flows_out;
};

struct blocks blocks_find(struct flows *flows);

/* Whether the same place would stop a flow like this one with another peer; and with any port. */
bool stops_other_peers(struct flows *flows, const struct path *path);
bool stops_all_ports(struct flows *flows, const struct path *path);
/* And whether it has no exception for any peer or port. */
bool stops_every_flow(struct flows *flows, const struct path *path);
/* Whether it passes conntrack, which then has the flows like it that got through. */
bool is_tracked(const struct path *path);
