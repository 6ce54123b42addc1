// SPDX-License-Identifier: GPL-2.0-or-later
/* Where a tunnel device sends a packet: VXLAN, Geneve, GRE, IP in IP and WireGuard. */
#pragma once

#include "netdev/snapshot.h"

struct tunnel {
	/* Why its endpoint is not known, or NULL. */
	const char *problem;
	/* It has no endpoint for this packet, and drops it. Says why. */
	const char *refusal;
	/* The namespace of the outer packets. */
	uint64_t net;
	/* `local` is none if the route chooses it. */
	struct ip_address local, remote;
	uint8_t protocol;
	uint16_t local_port, remote_port;
	int32_t bound_to;
	uint32_t mark;
	/* It sends from its local port, and not from one that the inner flow's hash gives. */
	bool is_wireguard;
	/* Of WireGuard: NO_TIME if there has been none. */
	uint64_t handshake_age;
};

bool is_tunnel(const struct net_device *device);

/* For a packet to `destination`, whose next hop has that address and MAC; the last may be NULL. */
struct tunnel tunnel_read(struct snapshot *snapshot, const struct net_device *device,
			  const struct ip_address *destination, const struct ip_address *next_hop,
			  const char *mac);
