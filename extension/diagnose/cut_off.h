// SPDX-License-Identifier: GPL-2.0-or-later
/* Parts of blocked-here that need no flow: the configuration itself shows that something is cut
 * off. */
#pragma once

#include "diagnose/check.h"

/* IPv6 addresses that have failed duplicate address detection. */
void judge_duplicate_addresses(struct context *context);
/* Guests' taps, pods' veths and NICs that have left their bridge, and are in no other. */
void judge_ports_without_bridge(struct context *context);
/* XDP programs that came just as their NIC fell silent, unless one is blamed already. */
void judge_new_xdp_programs(struct context *context);
