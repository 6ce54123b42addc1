// SPDX-License-Identifier: GPL-2.0-or-later
/* A packet's addresses and ports, from the header bytes that the recorder's probes save. */
#pragma once

#include "events/headers.h"
#include "ftrace/reader.h"

struct flow_text {
	char text[128];
};

/* `bytes` start where `ethertype` applies. False if they are not, or not provably, IP. */
bool flow_parse(uint16_t ethertype, const unsigned char *bytes, size_t size, struct flow *flow);

/* Where the probes' fields lie in their records. */
struct header_layout;

/* NULL if a field is missing. */
struct header_layout *header_layout_of(struct formats *formats, const struct format *format);
bool header_parse(const struct header_layout *layout, const struct record *record, bool outgoing,
		  struct flow *flow);

struct flow_text flow_address_text(const struct flow *flow, const uint8_t *address);
/* "udp", "tcp", or the number; "unknown" if the headers were cut short. */
struct flow_text flow_protocol_text(const struct flow *flow);
/* "udp 10.0.0.1:5000 > 10.0.0.2:53" */
struct flow_text flow_text(const struct flow *flow);
