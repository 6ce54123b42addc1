// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Flows that can fail and leave no TCP connection waiting: a connect() that is refused at once, a
 * datagram, or a packet that is only forwarded.
 */
#pragma once

#include "diagnose/flows.h"

struct quiet_flow {
	enum quiet_kind {
		/* The like of a connection that a program of this machine had a moment ago. */
		QUIET_TCP,
		/* A connected UDP socket's. */
		QUIET_UDP,
		/* From a neighbour that nothing but forwarding explains, to any other network. */
		QUIET_FORWARDED,
		/* From the host to its default gateway. */
		QUIET_GATEWAY
	} kind;
	struct flow_query query;
	/* It is known to have got through once, and that was at most so long ago. */
	bool got_through;
	uint64_t answered_ago;
};

struct quiet_flows {
	struct quiet_flow *items;
	size_t count, capacity;
};

struct quiet_flows quiet_flows_find(const struct flows *flows);

/* How many packets of that IP version the host has forwarded. */
uint64_t packets_forwarded(const struct host *host, uint8_t version);
