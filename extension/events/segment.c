// SPDX-License-Identifier: GPL-2.0-or-later
#include "events/segment.h"

#include <netinet/in.h>
#include <stdio.h>

#define IPV6_HEADER 40
#define UP_TO_FLAGS 14
#define TCP_FIN 0x01
#define TCP_SYN 0x02
#define TCP_RST 0x04
#define TCP_ACK 0x10
/* TCP's largest window. */
#define LONGEST_RANGE (UINT32_C(1) << 30)

/* The latest sequence numbers that were seen with no hole between them. */
struct range {
	uint32_t from, until;
};

struct segment segment_read(const struct probed *packet, uint32_t length)
{
	const struct headers *headers = &packet->headers;

	if (headers->flow.protocol != IPPROTO_TCP || !headers->flow.has_ports)
		return (struct segment){ 0 };

	/* A header whose options were not all saved is no layer. */
	const struct layer *last = &headers->layers[headers->layer_count - 1];
	const struct layer *ip = last - (last->kind == LAYER_TCP);
	const size_t at = last->kind == LAYER_TCP ? last->at : headers->size;
	const unsigned char *bytes = packet->bytes + packet->start, *tcp = bytes + at;

	if (packet->start + at + UP_TO_FLAGS > packet->size)
		return (struct segment){ 0 };

	/* A received skb may end in padding. IP's own length is 0 only beyond 64 KiB. */
	const size_t stated = big_endian_16(bytes + ip->at + (ip->kind == LAYER_IPV4 ? 2 : 4));
	const size_t end = stated ? ip->at + stated + (ip->kind == LAYER_IPV4 ? 0 : IPV6_HEADER)
				  : elapsed(packet->start, length);

	return (struct segment){ big_endian_32(tcp + 4), big_endian_32(tcp + 8),
				 (uint32_t)elapsed(at + (size_t)(tcp[12] >> 4) * 4, end), tcp[13],
				 .is_tcp = true };
}

static bool is_before(uint32_t a, uint32_t b)
{
	return (int32_t)(a - b) < 0;
}

void segment_follow(struct scope *scope, struct map *history, uint32_t dev, uint32_t flow,
		    struct segment *segment)
{
	const uint32_t seq = segment->seq, end = seq + segment->length +
						 !!(segment->flags & TCP_SYN) +
						 !!(segment->flags & TCP_FIN);
	const uint64_t key = (uint64_t)dev << 32 | flow;

	if (!segment->is_tcp || seq == end || (segment->flags & TCP_RST))
		return;

	struct range *seen = map_get(history, key);

	if (!seen) {
		seen = scope_new(scope, struct range);
		*seen = (struct range){ seq, seq };
		map_put(scope, history, key, seen);
	}
	/* Another SYN is a new connection between the same ports. */
	if (is_before(seen->until, seq) || ((segment->flags & TCP_SYN) && seq != seen->from))
		*seen = (struct range){ seq, seq };
	if (is_before(seq, seen->until))
		segment->repeat = is_before(seen->from, end) ? SEEN_BEFORE : BEHIND_OTHERS;
	if (is_before(seen->until, end))
		seen->until = end;
	if (seen->until - seen->from > LONGEST_RANGE)
		seen->from = seen->until - LONGEST_RANGE;
}

struct segment_text format_tcp_flags(uint8_t flags)
{
	static const char names[][4] = { "FIN", "SYN", "RST", "PSH", "ACK", "URG", "ECE", "CWR" };
	struct segment_text said = { "no flags" };
	size_t length = 0;

	for (size_t bit = 0; bit < COUNT_OF(names); bit++)
		if (flags >> bit & 1)
			length += (size_t)snprintf(said.text + length, sizeof(said.text) - length,
						   "%s%s", length ? "|" : "", names[bit]);
	return said;
}

struct segment_text format_segment(const struct segment *segment)
{
	static const char *const repeats[] = { [NOT_REPEATED] = "",
					       [SEEN_BEFORE] = " retransmission",
					       [BEHIND_OTHERS] = " retransmitted or reordered" };
	struct segment_text said;
	char end[16] = "", ack[16] = "";

	if (segment->length)
		snprintf(end, sizeof(end), ":%u", segment->seq + segment->length);
	if (segment->flags & TCP_ACK)
		snprintf(ack, sizeof(ack), " ack %u", segment->ack);
	snprintf(said.text, sizeof(said.text), "%.32s seq %u%s%s%s",
		 format_tcp_flags(segment->flags).text, segment->seq, end, ack,
		 repeats[segment->repeat]);
	return said;
}
