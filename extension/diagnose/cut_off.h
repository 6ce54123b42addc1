// SPDX-License-Identifier: GPL-2.0-or-later
/* Parts of blocked-here that need no flow: the configuration itself shows that something is cut
 * off. */
#pragma once

#include "diagnose/check.h"

/* IPv6 addresses that have failed duplicate address detection. */
void judge_duplicate_addresses(struct context *context);
/* Guests' taps, pods' veths and NICs that have left their bridge, and are in no other. */
void judge_ports_without_bridge(struct context *context);
/* A host that has been on the network, and has no address or no default route now. */
void judge_way_out(struct context *context);

/* How often the namespace has had no route for a packet of that IP version. */
uint64_t count_of_no_routes(const struct context *context, uint64_t net, uint8_t version);
