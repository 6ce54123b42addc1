// SPDX-License-Identifier: GPL-2.0-or-later
#include "events/headers.h"

#include <netinet/in.h>

#define ARP_PACKET 28
#define IPV4_HEADER 20
#define IPV6_HEADER 40
#define TCP_HEADER 20
#define SCTP_HEADER 12
/* Of UDP, ICMP, VXLAN and Geneve, and the unit of IPv6's extensions. */
#define SHORT_HEADER 8
#define VXLAN_PORT 4789
#define LINUX_VXLAN_PORT 8472
#define GENEVE_PORT 6081
#define VXLAN_HAS_VNI 0x08
#define VXLAN_HAS_POLICY 0x80

struct parser {
	const unsigned char *bytes;
	size_t size;
	struct headers *headers;
};

/* The next `size` bytes, or NULL if they are not all there. */
static const unsigned char *peek(const struct parser *parser, size_t size)
{
	return parser->headers->size + size <= parser->size ? parser->bytes + parser->headers->size
							    : NULL;
}

static void note_header(struct parser *parser, size_t size)
{
	parser->headers->extent = (uint16_t)min_u64(parser->headers->size + size, parser->size);
}

static const unsigned char *take(struct parser *parser, enum layer_kind kind, size_t size)
{
	struct headers *headers = parser->headers;
	const unsigned char *bytes = peek(parser, size);

	note_header(parser, size);
	if (!bytes || headers->layer_count == MAX_LAYERS)
		return NULL;
	headers->layers[headers->layer_count++] = (struct layer){ kind, headers->size };
	headers->size += size;
	return bytes;
}

static void parse_transport(struct parser *parser, struct flow *flow)
{
	static const uint8_t with_ports[] = { IPPROTO_TCP, IPPROTO_UDP, IPPROTO_DCCP, IPPROTO_SCTP,
					      IPPROTO_UDPLITE };
	const unsigned char *bytes = peek(parser, 4);

	if (bytes && memchr(with_ports, flow->protocol, sizeof(with_ports))) {
		flow->source_port = big_endian_16(bytes);
		flow->destination_port = big_endian_16(bytes + 2);
		flow->has_ports = true;
		note_header(parser, 4);
	}
	bytes = peek(parser, TCP_HEADER);
	if (flow->protocol == IPPROTO_TCP)
		take(parser, LAYER_TCP,
		     max_u64(bytes ? (size_t)(bytes[12] >> 4) * 4 : 0, TCP_HEADER));
	else if (flow->protocol == IPPROTO_UDP)
		take(parser, LAYER_UDP, SHORT_HEADER);
	else if (flow->protocol == IPPROTO_SCTP)
		take(parser, LAYER_SCTP, SCTP_HEADER);
	else if (flow->protocol == IPPROTO_ICMP)
		take(parser, LAYER_ICMP, SHORT_HEADER);
	else if (flow->protocol == IPPROTO_ICMPV6)
		take(parser, LAYER_ICMPV6, SHORT_HEADER);
}

static void parse_ipv4(struct parser *parser, struct flow *flow)
{
	const unsigned char *bytes = peek(parser, IPV4_HEADER);

	if (!bytes || bytes[0] >> 4 != 4 || (bytes[0] & 15) * 4 < IPV4_HEADER)
		return;
	flow->version = 4;
	flow->protocol = bytes[9];
	flow->has_protocol = true;
	memcpy(flow->source, bytes + 12, 4);
	memcpy(flow->destination, bytes + 16, 4);
	/* Only the first fragment has the ports. */
	if (take(parser, LAYER_IPV4, (size_t)(bytes[0] & 15) * 4) &&
	    !(big_endian_16(bytes + 6) & 0x1fff))
		parse_transport(parser, flow);
}

static void parse_ipv6(struct parser *parser, struct flow *flow)
{
	static const uint8_t extensions[] = { IPPROTO_HOPOPTS, IPPROTO_ROUTING, IPPROTO_FRAGMENT,
					      IPPROTO_AH, IPPROTO_DSTOPTS };
	const unsigned char *bytes = peek(parser, IPV6_HEADER);

	if (!bytes || bytes[0] >> 4 != 6 || !take(parser, LAYER_IPV6, IPV6_HEADER))
		return;
	flow->version = 6;
	memcpy(flow->source, bytes + 8, 16);
	memcpy(flow->destination, bytes + 24, 16);

	uint8_t next = bytes[6];
	bool at_transport = true;

	while (memchr(extensions, next, sizeof(extensions))) {
		if (!at_transport || !(bytes = peek(parser, SHORT_HEADER)))
			return;

		size_t length = next == IPPROTO_FRAGMENT ? SHORT_HEADER
				: next == IPPROTO_AH	 ? ((size_t)bytes[1] + 2) * 4
							 : ((size_t)bytes[1] + 1) * SHORT_HEADER;

		at_transport = next != IPPROTO_FRAGMENT || !(big_endian_16(bytes + 2) >> 3);
		note_header(parser, length);
		if (peek(parser, length))
			parser->headers->size += length;
		else
			at_transport = false;
		next = bytes[0];
	}
	flow->protocol = next;
	flow->has_protocol = true;
	if (at_transport)
		parse_transport(parser, flow);
}

/* Returns the type behind the link's headers. */
static uint16_t parse_frame(struct parser *parser, uint16_t ethertype, struct flow *flow)
{
	static const unsigned char ethernet_and_ipv4[] = { 0, 1, 8, 0, 6, 4 };
	const unsigned char *bytes;

	if (ethertype == ETHERTYPE_ETHERNET &&
	    (bytes = take(parser, LAYER_ETHERNET, ETHERNET_HEADER)))
		ethertype = big_endian_16(bytes + 12);
	while (is_vlan(ethertype) && (bytes = take(parser, LAYER_VLAN, VLAN_TAG)))
		ethertype = big_endian_16(bytes + 2);
	if (ethertype == ETHERTYPE_IPV4)
		parse_ipv4(parser, flow);
	else if (ethertype == ETHERTYPE_IPV6)
		parse_ipv6(parser, flow);
	else if (ethertype == ETHERTYPE_ARP && (bytes = peek(parser, ARP_PACKET)) &&
		 memcmp(bytes, ethernet_and_ipv4, sizeof(ethernet_and_ipv4)) == 0)
		take(parser, LAYER_ARP, ARP_PACKET);
	return ethertype;
}

static bool ends_with(const struct headers *headers, enum layer_kind kind)
{
	return headers->layer_count && headers->layers[headers->layer_count - 1].kind == kind;
}

/* Any program may use these ports, so its bytes are headers only if a whole packet follows. */
static void parse_tunnel(struct parser *parser)
{
	struct headers *headers = parser->headers;
	const unsigned char *bytes = peek(parser, SHORT_HEADER);
	uint16_t port = headers->flow.destination_port;
	uint16_t size = headers->size, layer_count = headers->layer_count;

	if (!bytes || bytes[7])
		return;
	if ((port == VXLAN_PORT || port == LINUX_VXLAN_PORT) &&
	    (bytes[0] & ~VXLAN_HAS_POLICY) == VXLAN_HAS_VNI &&
	    take(parser, LAYER_VXLAN, SHORT_HEADER))
		parse_frame(parser, ETHERTYPE_ETHERNET, &headers->inner);
	else if (port == GENEVE_PORT && !(bytes[0] >> 6) &&
		 take(parser, LAYER_GENEVE, SHORT_HEADER + (size_t)bytes[0] * 4))
		parse_frame(parser, big_endian_16(bytes + 2), &headers->inner);
	if (headers->inner.version || ends_with(headers, LAYER_ARP))
		return;
	headers->size = headers->extent = size;
	headers->layer_count = layer_count;
}

void headers_parse(uint16_t ethertype, const unsigned char *bytes, size_t size,
		   struct headers *headers)
{
	struct parser parser = { bytes, min_u64(size, MAX_HEADER_BYTES), headers };

	headers->flow = headers->inner = (struct flow){ 0 };
	headers->size = headers->extent = headers->layer_count = 0;
	headers->ethertype = parse_frame(&parser, ethertype, &headers->flow);
	if (ends_with(headers, LAYER_UDP))
		parse_tunnel(&parser);
}
