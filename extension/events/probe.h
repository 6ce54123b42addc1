// SPDX-License-Identifier: GPL-2.0-or-later
/* The start of a packet, as the recorder's probes save it. */
#pragma once

#include "events/headers.h"
#include "ftrace/reader.h"

#define PROBE_WORDS 11

struct probed {
	/* The probes save this much whatever the packet's length. */
	unsigned char bytes[PROBE_WORDS * 8];
	/* How many of them are the packet's. */
	uint16_t size;
	/* Where `headers` begin, behind any link header that is not Ethernet's. */
	uint16_t start;
	bool is_ethernet;
	struct headers headers;
};

/* Where the probes' fields lie in their records. */
struct probe_layout;

/* NULL if a field is missing. */
struct probe_layout *probe_layout_of(struct formats *formats, const struct format *format);
/* Which word of the packet a field holds; unknown if it holds something else. */
struct maybe probe_word_of(const struct tep_format_field *field);
void probe_read(const struct probe_layout *layout, const struct record *record, bool outgoing,
		struct probed *packet);
