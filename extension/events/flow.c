// SPDX-License-Identifier: GPL-2.0-or-later
#include "events/flow.h"

#include <arpa/inet.h>
#include <stdio.h>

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
