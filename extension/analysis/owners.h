// SPDX-License-Identifier: GPL-2.0-or-later
/* Whose packet an skb is. */
#pragma once

#include "analysis/frame.h"
#include "events/trace.h"

struct owner {
	int32_t pid;
	const char *comm; /* NULL if only the pid is known */
	/* "socket", "port" or "trace". */
	const char *known_by;
	struct holders holders;
};

/* A zeroed one, with its snapshot, is ready. */
struct owners {
	struct snapshot *snapshot;
	struct map by_socket, by_pid;
	bool ports_listed;
	struct intern_table ports, addresses;
	VEC(const struct inet_socket *) port_users;
};

/* Each gives NULL if that is not known, and the same pointer for the same owner. */
/* The process that has this struct sock open. */
const struct owner *owner_of_socket(struct owners *owners, uint64_t sock);
/* By its socket or, where a driver has cut that link, by its addresses and ports. */
const struct owner *owner_of_sent(struct owners *owners, const struct net_device *device,
				  const struct frame *frame);
const struct owner *owner_from_trace(struct owners *owners, struct trace *trace, int32_t pid);

static inline struct owner owner_in_trace(struct trace *trace, int32_t pid)
{
	return (struct owner){ pid, comm_lookup(&trace->comms, pid), .known_by = "trace" };
}

/* Whether it is that process, or shares the socket with it, or has a thread of that id. */
bool owner_has_pid(const struct owner *owner, uint64_t pid);

struct owner_text {
	char text[96];
};

/* "123:name", or "process unknown" for NULL. */
struct owner_text format_owner(const struct owner *owner);
