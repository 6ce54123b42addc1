// SPDX-License-Identifier: GPL-2.0-or-later
/* An skb as the frame that it is on the wire. */
#pragma once

#include "events/headers.h"
#include "netdev/skb.h"
#include "netdev/snapshot.h"

/* How far a packet has come, which decides where its headers are. */
enum frame_stage {
	FRAME_UNRESOLVED, /* it has no link header yet */
	FRAME_OUTGOING,
	FRAME_RECEIVED,
	FRAME_DELIVERED /* to a socket */
};

struct frame {
	struct skb skb;
	uint64_t start;
	uint32_t length;
	/* Else it starts at its network header. */
	bool is_ethernet;
	struct headers headers;
	unsigned char bytes[MAX_HEADER_BYTES];
};

/* For a frame whose `skb` has been read. `device` may be NULL. */
void frame_parse(struct target *target, const struct net_device *device, enum frame_stage stage,
		 struct frame *frame);

struct frame_text {
	char text[300];
};

/* "udp 10.0.0.1:5000 > 10.0.0.2:53", with the flow in its tunnel; or "arp" and the like. */
struct frame_text format_flows(const struct flow *flow, const struct flow *inner,
			       uint16_t ethertype);
