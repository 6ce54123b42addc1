// SPDX-License-Identifier: GPL-2.0-or-later
/* Each storage session with its TCP connections, and the servers that they go to. */
#pragma once

#include "diagnose/connections.h"

#define NFS_PORT 2049

struct session {
	const struct storage_session *state;
	/* No reader found it, and `state` has only what a socket to a storage port shows. */
	bool is_by_port;
	VEC(const struct connection *) connections;
	/* The one of them that has waited longest for TCP's answer, or NULL. */
	const struct connection *waiting;
	/* Since a reply came, or a part of a request that is still on its way was taken. */
	uint64_t progress_ago;
};

/* The sessions of one kind from one namespace to one address. */
struct server {
	VEC(struct session) sessions;
};

struct servers {
	VEC(struct server *) all;
};

struct servers sessions_find(const struct host *host, const struct connections *connections);
