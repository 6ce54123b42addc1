// SPDX-License-Identifier: GPL-2.0-or-later
/* AF_XDP sockets. Their rings are kernel pages, so a filtered dump keeps them. */
#pragma once

#include "netdev/files.h"

struct snapshot;

/* A size of 0 is a ring that the socket does not have. */
struct xsk_ring {
	uint32_t size, used;
};

struct xdp_socket {
	uint64_t address;
	const struct net_device *device; /* never NULL */
	int32_t queue;
	bool zero_copy;
	struct xsk_ring rx, fill, tx, completion;
	/* rx_dropped and rx_queue_full. */
	uint64_t dropped;
	struct holders holders;
};

struct xdp_sockets {
	struct table table;
	VEC(struct xdp_socket) all;
};

/* Those that are bound to a device. */
void xdp_sockets_read(struct snapshot *snapshot);

static inline bool xsk_ring_is_full(struct xsk_ring ring)
{
	return ring.size && ring.used == ring.size;
}

/* "rx 64 of 64, fill 0 of 128, completion 0 of 128; 17 frames dropped" */
const char *format_xdp_socket(struct scope *scope, const struct xdp_socket *socket);
