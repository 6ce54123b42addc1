// SPDX-License-Identifier: GPL-2.0-or-later
/* One sk_buff: what it says of its packet, and the packet's bytes. */
#pragma once

#include "target/target.h"

#define CHECKSUM_PARTIAL 3
#define VLAN_ID_MASK 0xfff

struct skb {
	uint64_t address, head, data, shared_info;
	/* Not valid while it is in a tree or a socket, which use the member for other things. */
	uint64_t dev;
	uint64_t sk, tstamp;
	/* Where those headers were last said to be; 0 if that is outside the buffer. */
	uint64_t mac_header, network_header;
	uint32_t len, linear_len, ifindex;
	uint16_t protocol, queue;
};

/* What the stack left for the device to do. */
struct skb_offloads {
	struct maybe fragments, gso_size, gso_segs, gso_type;
	const char *checksum; /* "PARTIAL" for CHECKSUM_PARTIAL and so on; NULL if unknown */
	/* Of a checksum that the device is to fill in, from the start of the packet. */
	struct maybe csum_start, csum_offset;
	/* Of a tag that is kept beside the packet's bytes; unknown if there is none. */
	struct maybe vlan_tci;
	bool has_frag_list;
};

/* False if it is not in the dump, or cannot be an skb. */
bool skb_read(struct target *target, uint64_t address, struct skb *skb);
struct skb_offloads skb_offloads(struct target *target, const struct skb *skb);
/* "TCPV4|TCP_ECN"; NULL for 0. */
const char *skb_gso_type_names(struct target *target, uint64_t type);

/*
 * Copies the packet from `start`, which lies in the linear part or before it, on through the
 * fragments. Returns how many bytes there were up to the first that the dump lacks.
 */
size_t skb_copy(struct target *target, const struct skb *skb, uint64_t start, unsigned char *bytes,
		size_t size);

/* The struct socket of an skb's `sk`; 0 if that has been closed. */
uint64_t skb_sender_socket(struct target *target, uint64_t sock);
