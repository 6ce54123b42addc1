// SPDX-License-Identifier: GPL-2.0-or-later
/* A packet's addresses and ports in words. */
#pragma once

#include "events/headers.h"

struct flow_text {
	char text[128];
};

struct flow_text flow_address_text(const struct flow *flow, const uint8_t *address);
/* "udp", "tcp", or the number; "unknown" if the headers were cut short. */
struct flow_text flow_protocol_text(const struct flow *flow);
/* "udp 10.0.0.1:5000 > 10.0.0.2:53" */
struct flow_text flow_text(const struct flow *flow);
