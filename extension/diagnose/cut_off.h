// SPDX-License-Identifier: GPL-2.0-or-later
/* Parts of blocked-here that need no flow: the configuration itself shows that something is cut
 * off. */
#pragma once

#include "diagnose/check.h"

/* IPv6 addresses that have failed duplicate address detection. */
void judge_duplicate_addresses(struct context *context);
/* Guests' taps that have left their bridge, and are in no other. */
void judge_taps_without_bridge(struct context *context);
