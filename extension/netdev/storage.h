// SPDX-License-Identifier: GPL-2.0-or-later
/* The kernel's sessions with storage servers, and the mounts, disks and tasks that need them. */
#pragma once

#include "netdev/address.h"
#include "netdev/table.h"
#include "target/list.h"

struct snapshot;
struct task;

enum storage_kind {
	STORAGE_RPC,
	STORAGE_CIFS,
	STORAGE_ISCSI,
	STORAGE_NVME,
	STORAGE_NBD,
	STORAGE_KIND_COUNT
};

enum session_state {
	SESSION_CONNECTED,
	/* RPC connects when it has a request, and closes a connection that is idle. */
	SESSION_UNCONNECTED,
	SESSION_RECONNECTING,
	/* The kernel will not connect it again. */
	SESSION_DEAD
};

/* Times are ages in nanoseconds, and NO_TIME if unknown or never. */
struct storage_session {
	enum storage_kind kind;
	/* Its struct, and the members that show its state, as crash's `struct` takes them. */
	uint64_t address;
	const char *members;
	/* The module whose debug info crash needs for that, or NULL. */
	const char *module;
	/* "NFS", "lockd", "iSCSI" */
	const char *protocol;
	uint64_t net;
	struct ip_address server;
	uint16_t port;
	/* The server as RPC logs it, or the IQN or NQN that all paths to a target share; or NULL.
	 */
	const char *name;

	enum session_state state;
	uint64_t down_for;
	/* Each struct sock that carries requests, and one that only keeps the session alive. */
	struct addresses socks;
	uint64_t admin_sock;
	/* Those that have no reply. Of a connected session, only one that was sent is the oldest.
	 */
	uint32_t requests;
	uint64_t oldest_request;
	/* Set where all that has come since then is the reply to a ping. */
	uint64_t only_pings_for;

	/* The objects to which a mount or a sleeping task leads if it needs the session. */
	struct addresses objects;
	struct lines disks, mounts;
	VEC(const struct task *) waiters;
};

struct storage {
	bool searched;
	struct table tables[STORAGE_KIND_COUNT];
	VEC(struct storage_session) sessions;
	/* Only if RPC's table is not known: the tasks in state D that wait for an RPC. */
	VEC(const struct task *) rpc_waiters;
};

void storage_read(struct snapshot *snapshot);
