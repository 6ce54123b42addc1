// SPDX-License-Identifier: GPL-2.0-or-later
/* The one parser of packet headers, for the recorder's probes and for the skbs of a dump. */
#pragma once

#include "util/base.h"

#define ETHERTYPE_IPV4 0x0800
#define ETHERTYPE_ARP 0x0806
#define ETHERTYPE_IPV6 0x86dd
/* For bytes that start with an Ethernet header, as in a tunnel. */
#define ETHERTYPE_ETHERNET 0x6558
#define ETHERNET_HEADER 14
#define VLAN_TAG 4

/* No header is looked for beyond this. */
#define MAX_HEADER_BYTES 512
#define MAX_LAYERS 12

/* Interned by its bytes, so it has no padding. */
struct flow {
	uint8_t source[16], destination[16];
	uint16_t source_port, destination_port;
	uint8_t version; /* 4 or 6; 0 if the packet is not, or not provably, IP */
	uint8_t protocol;
	uint8_t has_protocol, has_ports;
};

enum layer_kind {
	LAYER_ETHERNET,
	LAYER_VLAN,
	LAYER_ARP,
	LAYER_IPV4,
	LAYER_IPV6, /* without its extension headers */
	LAYER_TCP,
	LAYER_UDP,
	LAYER_ICMP,
	LAYER_ICMPV6,
	LAYER_SCTP,
	LAYER_VXLAN,
	LAYER_GENEVE
};

struct layer {
	enum layer_kind kind;
	uint16_t at;
};

struct headers {
	/* The outermost IP packet's, and that of the one in its tunnel. */
	struct flow flow, inner;
	/* What follows the outermost Ethernet header and its tags. */
	uint16_t ethertype;
	/* Only headers that are there in full. */
	uint16_t size, layer_count;
	/* With what there is of one that is cut short. All bytes from here on may be payload. */
	uint16_t extent;
	struct layer layers[MAX_LAYERS];
};

static inline uint16_t big_endian_16(const unsigned char *bytes)
{
	return (uint16_t)(bytes[0] << 8 | bytes[1]);
}

static inline uint32_t big_endian_32(const unsigned char *bytes)
{
	return (uint32_t)big_endian_16(bytes) << 16 | big_endian_16(bytes + 2);
}

static inline bool is_vlan(uint16_t ethertype)
{
	return ethertype == 0x8100 || ethertype == 0x88a8;
}

static inline bool headers_are_tunnel(const struct headers *headers)
{
	for (size_t i = 0; i < headers->layer_count; i++)
		if (headers->layers[i].kind == LAYER_VXLAN ||
		    headers->layers[i].kind == LAYER_GENEVE)
			return true;
	return false;
}

/* `bytes` start where `ethertype` applies, and may be anything. */
void headers_parse(uint16_t ethertype, const unsigned char *bytes, size_t size,
		   struct headers *headers);
