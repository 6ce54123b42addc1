// SPDX-License-Identifier: GPL-2.0-or-later
/* A namespace's IPsec policies and states. No key is ever read. */
#pragma once

#include "netdev/snapshot.h"

/* What a policy asks for, or what a state is. */
struct xfrm_transform {
	/* None in a policy's transport mode, where they are the packet's own. */
	struct ip_address source, destination;
	uint32_t spi, reqid;
	uint8_t protocol;
	bool is_tunnel, is_optional;
	/* Of a state: it is usable, and not a placeholder for one that IKE is asked for. */
	bool is_valid;
	/* Of a state that passes NAT: its UDP ports. */
	uint16_t sport, dport;
};

struct xfrm_rule {
	struct ip_prefix source, destination;
	uint16_t sport, sport_mask, dport, dport_mask;
	uint8_t protocol, direction; /* XFRM_POLICY_IN and so on */
	uint32_t priority, index, mark, mark_mask;
	int32_t ifindex;
	bool blocks;
	uint8_t template_count;
	struct xfrm_transform first_template;
};

struct xfrm {
	struct table table;
	/* Without those of single sockets and of xfrm interfaces. */
	VEC(struct xfrm_rule) policies;
	VEC(struct xfrm_transform) states;
	/* By direction: what no policy matches is dropped. */
	bool blocks_by_default[3];
};

const struct xfrm *xfrm_of(struct snapshot *snapshot, uint64_t net);
