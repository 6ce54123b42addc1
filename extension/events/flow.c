// SPDX-License-Identifier: GPL-2.0-or-later
#include "events/flow.h"

#include <arpa/inet.h>
#include <stdio.h>

#define HEADER_WORDS 11

enum header_field {
	LENGTH,
	PAGED_LENGTH,
	PROTOCOL,
	HEAD,
	DATA,
	NETWORK_HEADER,
	HEADER_FIELDS
};

struct header_layout {
	struct span fields[HEADER_FIELDS];
	uint32_t words[HEADER_WORDS];
	bool swap;
};

bool flow_parse(uint16_t ethertype, const unsigned char *bytes, size_t size, struct flow *flow)
{
	struct headers headers;

	headers_parse(ethertype, bytes, size, &headers);
	*flow = headers.flow;
	return flow->version;
}

struct header_layout *header_layout_of(struct formats *formats, const struct format *format)
{
	static const char *const names[HEADER_FIELDS] = { "len",  "data_len", "proto",
							  "head", "data",     "nh" };
	struct header_layout *layout = scope_new(formats->target->scope, struct header_layout);

	layout->swap = formats->target->swap;
	for (size_t i = 0; i < HEADER_FIELDS; i++) {
		const struct tep_format_field *field = tep_find_field(format->event, names[i]);

		if (!field || field->size < 2 || !is_integer_size((size_t)field->size))
			return NULL;
		layout->fields[i] = (struct span){ (uint32_t)field->offset, (uint32_t)field->size };
	}
	for (size_t i = 0; i < HEADER_WORDS; i++) {
		char name[8];

		snprintf(name, sizeof(name), "w%zu", i);

		const struct tep_format_field *field = tep_find_field(format->event, name);

		if (!field || field->size != 8)
			return NULL;
		layout->words[i] = (uint32_t)field->offset;
	}
	return layout;
}

/*
 * On the way out the data starts at the link header, of whatever kind the device has, and a raw
 * sender may have set skb->protocol to anything. So an Ethernet frame speaks for itself, once the
 * place of the network header shows that it is one.
 */
static bool parse_outgoing(uint16_t protocol, uint64_t network_at, const unsigned char *bytes,
			   size_t size, struct flow *flow)
{
	if (network_at >= size)
		return false;
	for (size_t at = ETHERNET_HEADER; at <= network_at; at += VLAN_TAG) {
		uint16_t ethertype = big_endian_16(bytes + at - 2);

		if (at == network_at)
			return flow_parse(ethertype, bytes + at, size - at, flow);
		if (!is_vlan(ethertype))
			break;
	}
	return !is_vlan(protocol) &&
	       flow_parse(protocol, bytes + network_at, size - network_at, flow);
}

bool header_parse(const struct header_layout *layout, const struct record *record, bool outgoing,
		  struct flow *flow)
{
	unsigned char bytes[HEADER_WORDS * 8];
	uint64_t value[HEADER_FIELDS];

	for (size_t i = 0; i < HEADER_FIELDS; i++)
		value[i] = load_uint(record->data + layout->fields[i].offset,
				     layout->fields[i].size, layout->swap);
	for (size_t i = 0; i < HEADER_WORDS; i++)
		memcpy(bytes + 8 * i, record->data + layout->words[i], 8);

	/* What lies past the skb's linear part is not the packet. */
	size_t size = min_u64(elapsed(value[PAGED_LENGTH], value[LENGTH]), sizeof(bytes));
	uint16_t protocol = big_endian_16(record->data + layout->fields[PROTOCOL].offset);

	if (!outgoing)
		return flow_parse(protocol, bytes, size, flow);
	return parse_outgoing(protocol, value[HEAD] + value[NETWORK_HEADER] - value[DATA], bytes,
			      size, flow);
}

struct flow_text flow_address_text(const struct flow *flow, const uint8_t *address)
{
	struct flow_text result = { "" };

	inet_ntop(flow->version == 4 ? AF_INET : AF_INET6, address, result.text,
		  sizeof(result.text));
	return result;
}

struct flow_text flow_protocol_text(const struct flow *flow)
{
	static const char *const names[256] = {
		[IPPROTO_ICMP] = "icmp", [IPPROTO_TCP] = "tcp",	  [IPPROTO_UDP] = "udp",
		[IPPROTO_GRE] = "gre",	 [IPPROTO_ESP] = "esp",	  [IPPROTO_ICMPV6] = "icmpv6",
		[IPPROTO_SCTP] = "sctp", [IPPROTO_IGMP] = "igmp",
	};
	struct flow_text result = { "unknown" };

	if (flow->has_protocol && names[flow->protocol])
		snprintf(result.text, sizeof(result.text), "%s", names[flow->protocol]);
	else if (flow->has_protocol)
		snprintf(result.text, sizeof(result.text), "%u", flow->protocol);
	return result;
}

static struct flow_text endpoint_text(const struct flow *flow, const uint8_t *address,
				      uint16_t port)
{
	struct flow_text bare = flow_address_text(flow, address);
	struct flow_text result;

	if (!flow->has_ports)
		return bare;
	snprintf(result.text, sizeof(result.text), flow->version == 4 ? "%.46s:%u" : "[%.46s]:%u",
		 bare.text, port);
	return result;
}

struct flow_text flow_text(const struct flow *flow)
{
	struct flow_text result;

	snprintf(result.text, sizeof(result.text), "%.8s %.54s > %.54s",
		 flow_protocol_text(flow).text,
		 endpoint_text(flow, flow->source, flow->source_port).text,
		 endpoint_text(flow, flow->destination, flow->destination_port).text);
	return result;
}
