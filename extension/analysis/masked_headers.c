// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/masked_headers.h"

#include <netinet/in.h>

#define IPV4_HEADER 20
#define IPV6_HEADER 40
#define TCP_HEADER 20
#define SHORT_HEADER 8
#define TCP_NOP 1
#define TCP_TIMESTAMPS 8
#define ICMP_REDIRECT 5

static void mask_ipv4(struct mask *mask, unsigned char *header, size_t size)
{
	uint32_t sum = 0;

	mask_address(mask, header + 12, 4);
	mask_address(mask, header + 16, 4);
	memset(header + IPV4_HEADER, 0, size - IPV4_HEADER);
	memset(header + 10, 0, 2);
	for (size_t at = 0; at < IPV4_HEADER; at += 2)
		sum += big_endian_16(header + at);
	while (sum >> 16)
		sum = (sum & 0xffff) + (sum >> 16);
	header[10] = (unsigned char)(~sum >> 8);
	header[11] = (unsigned char)~sum;
}

/* `size` takes in the extension headers, of which only the type and the length stay. */
static void mask_ipv6(struct mask *mask, unsigned char *header, size_t size)
{
	uint8_t kind = header[6];

	mask_address(mask, header + 8, 16);
	mask_address(mask, header + 24, 16);
	for (size_t at = IPV6_HEADER, length; at + SHORT_HEADER <= size; at += length) {
		length = kind == IPPROTO_FRAGMENT ? SHORT_HEADER
			 : kind == IPPROTO_AH	  ? ((size_t)header[at + 1] + 2) * 4
						  : ((size_t)header[at + 1] + 1) * SHORT_HEADER;
		if (kind != IPPROTO_FRAGMENT)
			memset(header + at + 2, 0, min_u64(length, size - at) - 2);
		kind = header[at];
	}
}

/* MPTCP's options, for one, carry addresses. */
static void mask_tcp(unsigned char *header, size_t size)
{
	memset(header + 16, 0, 2);
	for (size_t at = TCP_HEADER, length; at < size; at += length) {
		static const uint8_t longest[] = { 1, 1, 4, 3, 2, 34, [TCP_TIMESTAMPS] = 10 };
		uint8_t kind = header[at];

		length = kind <= TCP_NOP || at + 1 == size ? 1 : max_u64(header[at + 1], 2);
		length = min_u64(length, size - at);
		if (kind >= COUNT_OF(longest) || length > longest[kind])
			memset(header + at, TCP_NOP, length);
	}
}

/* A transport's checksum is a sum over the real addresses. */
static void mask_layer(struct mask *mask, enum layer_kind kind, unsigned char *header, size_t size)
{
	switch (kind) {
	case LAYER_ETHERNET:
		mask_address(mask, header, MAC_SIZE);
		mask_address(mask, header + MAC_SIZE, MAC_SIZE);
		break;
	case LAYER_ARP:
		for (unsigned char *at = header + 8; at < header + size; at += MAC_SIZE + 4) {
			mask_address(mask, at, MAC_SIZE);
			mask_address(mask, at + MAC_SIZE, 4);
		}
		break;
	case LAYER_IPV4:
		return mask_ipv4(mask, header, size);
	case LAYER_IPV6:
		return mask_ipv6(mask, header, size);
	case LAYER_TCP:
		return mask_tcp(header, size);
	case LAYER_UDP:
		memset(header + 6, 0, 2);
		break;
	case LAYER_ICMP:
	case LAYER_ICMPV6:
		memset(header + 2, 0, 2);
		if (kind == LAYER_ICMP && header[0] == ICMP_REDIRECT)
			mask_address(mask, header + 4, 4);
		break;
	case LAYER_GENEVE:
		memset(header + SHORT_HEADER, 0, size - SHORT_HEADER);
		break;
	default:
		break;
	}
}

void headers_mask(struct mask *mask, const struct headers *headers, unsigned char *bytes,
		  size_t size)
{
	size_t done = 0;

	for (size_t i = 0; i < headers->layer_count; i++) {
		const struct layer *layer = &headers->layers[i];
		size_t end = i + 1 < headers->layer_count ? layer[1].at : headers->size;

		if (end > size)
			break;
		mask_layer(mask, layer->kind, bytes + layer->at, end - layer->at);
		done = end;
	}
	/* A transport header that is cut short keeps its ports. */
	if (done == headers->size && done < headers->extent && headers->layer_count &&
	    (headers->inner.version ? headers->inner : headers->flow).has_ports &&
	    headers->layers[headers->layer_count - 1].kind <= LAYER_IPV6)
		done = min_u64(done + 4, size);
	memset(bytes + done, 0, size - done);
}
