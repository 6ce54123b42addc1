// SPDX-License-Identifier: GPL-2.0-or-later
/* The part of blocked-here for a host that has no address or no default route any more. */
#pragma once

#include "diagnose/check.h"

void judge_way_out(struct context *context);

/* Whether the flow's namespace has an address of its version that could take over. */
bool has_other_address(const struct context *context, const struct flow_query *query);
/* The packets that came for no address of the namespace, and that it did not forward. */
uint64_t count_of_address_errors(const struct context *context, uint64_t net, uint8_t version);
