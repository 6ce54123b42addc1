// SPDX-License-Identifier: GPL-2.0-or-later
/* The flows that are worth following through the host: there is a sign that someone needs them. */
#pragma once

#include "diagnose/connections.h"
#include "path/path.h"

#define MAX_CLIENTS_FOLLOWED 3

/* One who got through to a service, or whose traffic the host forwarded. */
struct client {
	struct flow_query query;
	/* NULL if only conntrack knows of it. */
	const struct connection *connection;
	uint64_t answered_ago;
	/* Or it is closing, with data that cannot leave. */
	bool is_open;
};

/* A port that others have used. */
struct service {
	uint64_t net;
	uint8_t protocol;
	uint16_t port;
	/* The port is another machine's, and its clients are beyond this host or on it. */
	enum {
		SERVED_HERE,
		FORWARDED,
		SENT_FROM_HERE
	} kind;
	size_t open, closed;
	/* The latest of each of a few addresses. */
	struct client clients[MAX_CLIENTS_FOLLOWED];
	size_t client_count;
};

struct flows {
	const struct host *host;
	const struct topology *topology;
	const struct connections *connections;
	const struct conntrack *conntrack;
	struct paths paths;
	struct address_map followed;
	size_t followed_count;
	/* Those of the host's own namespace first. */
	VEC(struct service *) services;
	struct address_map by_port;
	/* Those that some connection of a namespace has, and no device any more. */
	struct address_map lost_addresses;
};

struct flows *flows_find(const struct topology *topology, const struct connections *connections);

/* From its own end to the peer's. */
struct tuple tuple_of(const struct inet_socket *socket);
/* As its next packet would go. Connections that differ only in the client's port share a path. */
struct flow_query query_of_connection(const struct flows *flows,
				      const struct connection *connection);
/* NULL once too many have been followed. */
const struct path *path_of_connection(struct flows *flows, const struct connection *connection);
/* A new connection or a datagram from an unknown client. */
struct flow_query query_of_listener(const struct inet_socket *listener, uint8_t version);
/* The first direction of an entry of conntrack. */
struct flow_query query_of_entry(const struct flows *flows, const struct conntrack_entry *entry);

const struct service *service_of(const struct flows *flows, const struct inet_socket *listener);
