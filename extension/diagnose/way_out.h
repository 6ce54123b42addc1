// SPDX-License-Identifier: GPL-2.0-or-later
/* The part of blocked-here for a host that has no address or no default route any more. */
#pragma once

#include "diagnose/check.h"

void judge_way_out(struct context *context);

/* How often the namespace has had no route for a packet of that IP version. */
uint64_t count_of_no_routes(const struct context *context, uint64_t net, uint8_t version);
