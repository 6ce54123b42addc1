// SPDX-License-Identifier: GPL-2.0-or-later
/* A capture file, in the host's byte order, which the format allows. */
#pragma once

#include "netdev/snapshot.h"
#include "util/out.h"

/* Wireshark takes a longer packet for damage. */
#define MAX_CAPTURED 262144

struct captured {
	const struct net_device *device; /* may be NULL */
	/* Else it starts at its network header. */
	bool is_ethernet;
	uint64_t time; /* in nanoseconds since 1970 */
	const unsigned char *bytes;
	uint32_t size, length;
	const char *comment;
};

struct pcapng;

struct pcapng *pcapng_open(struct out *out, struct mask *mask, const char *comment);
void pcapng_add(struct pcapng *capture, const struct captured *packet);
