// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/frame.h"

#include <stdio.h>

#include "events/flow.h"

#define ARPHRD_ETHER 1
#define ARPHRD_LOOPBACK 772

static bool speaks_ethernet(struct target *target, const struct net_device *device)
{
	uint64_t type = device ? field_read(target, device->address, DEV_LINK_TYPE).value : 0;

	return type == ARPHRD_ETHER || type == ARPHRD_LOOPBACK;
}

static void find_start(struct frame *frame, enum frame_stage stage, bool on_ethernet)
{
	const struct skb *skb = &frame->skb;
	/* On the way in, the network header is noted only once the packet leaves the backlog. */
	uint64_t network =
		stage == FRAME_RECEIVED || !skb->network_header ? skb->data : skb->network_header;

	frame->is_ethernet =
		on_ethernet && stage != FRAME_UNRESOLVED &&
		(stage == FRAME_OUTGOING || skb->mac_header + ETHERNET_HEADER == network);
	/* A driver may have moved `data`, for a header of its own or one that it has copied. */
	frame->start = !frame->is_ethernet ? network
		       : skb->mac_header   ? skb->mac_header
					   : skb->data;
	frame->length = (uint32_t)(skb->data + skb->len - frame->start);
}

void frame_parse(struct target *target, const struct net_device *device, enum frame_stage stage,
		 struct frame *frame)
{
	const struct skb *skb = &frame->skb;

	find_start(frame, stage, speaks_ethernet(target, device));

	size_t linear = min_u64(skb->data + skb->linear_len - frame->start, sizeof(frame->bytes));
	uint16_t first = frame->is_ethernet ? ETHERTYPE_ETHERNET : skb->protocol;

	headers_parse(first, frame->bytes,
		      skb_copy(target, skb, frame->start, frame->bytes, linear), &frame->headers);
	/* Some drivers leave even the headers of what they receive in a fragment. */
	if (stage == FRAME_RECEIVED && skb->len > skb->linear_len)
		headers_parse(
			first, frame->bytes,
			skb_copy(target, skb, frame->start, frame->bytes, sizeof(frame->bytes)),
			&frame->headers);
}

struct frame_text format_flows(const struct flow *flow, const struct flow *inner,
			       uint16_t ethertype)
{
	struct frame_text result = { "headers unknown" };

	if (inner && inner->version)
		snprintf(result.text, sizeof(result.text), "%s in %s", flow_text(inner).text,
			 flow_text(flow).text);
	else if (flow->version)
		snprintf(result.text, sizeof(result.text), "%s", flow_text(flow).text);
	else if (ethertype == ETHERTYPE_ARP)
		strcpy(result.text, "arp");
	else if (ethertype && ethertype != ETHERTYPE_ETHERNET)
		snprintf(result.text, sizeof(result.text), "type 0x%04x", ethertype);
	return result;
}
