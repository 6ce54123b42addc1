// SPDX-License-Identifier: GPL-2.0-or-later
#include "events/header_text.h"

#include <arpa/inet.h>

#include "events/segment.h"

static const char *mac(struct scope *scope, const unsigned char *at)
{
	return scope_printf(scope, "%02x:%02x:%02x:%02x:%02x:%02x", at[0], at[1], at[2], at[3],
			    at[4], at[5]);
}

static const char *ip(struct scope *scope, int family, const unsigned char *at)
{
	return inet_ntop(family, at, scope_alloc(scope, INET6_ADDRSTRLEN, 1), INET6_ADDRSTRLEN);
}

static const char *arp_text(struct scope *scope, const unsigned char *at)
{
	const char *sender = ip(scope, AF_INET, at + 14), *target = ip(scope, AF_INET, at + 24);

	switch (big_endian_16(at + 6)) {
	case 1:
		return scope_printf(scope, "arp who has %s, tell %s", target, sender);
	case 2:
		return scope_printf(scope, "arp %s is at %s", sender, mac(scope, at + 8));
	default:
		return scope_printf(scope, "arp %s > %s, operation %u", sender, target,
				    big_endian_16(at + 6));
	}
}

static const char *ipv4_text(struct scope *scope, const unsigned char *at)
{
	unsigned offset = (big_endian_16(at + 6) & 0x1fff) * 8;

	return scope_printf(scope, "ipv4 %s > %s, length %u, id %u, ttl %u, tos 0x%x%s%s%s",
			    ip(scope, AF_INET, at + 12), ip(scope, AF_INET, at + 16),
			    big_endian_16(at + 2), big_endian_16(at + 4), at[8], at[1],
			    at[6] & 0x40 ? ", DF" : "", at[6] & 0x20 ? ", MF" : "",
			    offset ? scope_printf(scope, ", offset %u", offset) : "");
}

static const char *tcp_text(struct scope *scope, const unsigned char *at)
{
	return scope_printf(scope, "tcp %u > %u, %s, seq %u, ack %u, window %u, header %u",
			    big_endian_16(at), big_endian_16(at + 2), format_tcp_flags(at[13]).text,
			    big_endian_32(at + 4), big_endian_32(at + 8), big_endian_16(at + 14),
			    (at[12] >> 4) * 4U);
}

static const char *layer_text(struct scope *scope, enum layer_kind kind, const unsigned char *at)
{
	switch (kind) {
	case LAYER_ETHERNET:
		return scope_printf(scope, "ethernet %s > %s, type 0x%04x", mac(scope, at + 6),
				    mac(scope, at), big_endian_16(at + 12));
	case LAYER_VLAN:
		return scope_printf(scope, "vlan %u, priority %u, type 0x%04x",
				    big_endian_16(at) & 0xfff, at[0] >> 5, big_endian_16(at + 2));
	case LAYER_ARP:
		return arp_text(scope, at);
	case LAYER_IPV4:
		return ipv4_text(scope, at);
	case LAYER_IPV6:
		return scope_printf(scope, "ipv6 %s > %s, payload %u, next header %u, hop limit %u",
				    ip(scope, AF_INET6, at + 8), ip(scope, AF_INET6, at + 24),
				    big_endian_16(at + 4), at[6], at[7]);
	case LAYER_TCP:
		return tcp_text(scope, at);
	case LAYER_UDP:
		return scope_printf(scope, "udp %u > %u, length %u", big_endian_16(at),
				    big_endian_16(at + 2), big_endian_16(at + 4));
	case LAYER_SCTP:
		return scope_printf(scope, "sctp %u > %u", big_endian_16(at),
				    big_endian_16(at + 2));
	case LAYER_ICMP:
	case LAYER_ICMPV6:
		return scope_printf(scope, "icmp%s type %u, code %u",
				    kind == LAYER_ICMP ? "" : "v6", at[0], at[1]);
	default:
		return scope_printf(scope, "%s vni %u", kind == LAYER_VXLAN ? "vxlan" : "geneve",
				    big_endian_32(at + 4) >> 8);
	}
}

struct lines headers_text(struct scope *scope, const struct headers *headers,
			  const unsigned char *bytes)
{
	struct lines lines = { 0 };

	for (size_t i = 0; i < headers->layer_count; i++)
		*vec_push(scope, &lines) =
			layer_text(scope, headers->layers[i].kind, bytes + headers->layers[i].at);
	return lines;
}
