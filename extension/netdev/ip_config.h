// SPDX-License-Identifier: GPL-2.0-or-later
/* The sysctls of a device that decide whether IP takes and forwards a packet. */
#pragma once

#include "netdev/snapshot.h"

/* Each as the kernel combines the device's value with that of `all`. */
struct ip_config {
	bool known;
	/* The protocol is off there: disable_ipv6, or a failed DAD that set it. */
	bool disabled;
	bool forwarding, accept_local, src_valid_mark, route_localnet, ignore_link_down,
		disable_policy;
	uint32_t rp_filter;
};

struct ip_config ip_config_read(struct snapshot *snapshot, const struct net_device *device,
				uint8_t version);
