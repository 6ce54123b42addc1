// SPDX-License-Identifier: GPL-2.0-or-later
/* The two forms of the `state` view. */
#pragma once

#include "report/request.h"

void state_text(struct request *request, const struct snapshot *snapshot);
void state_json(struct request *request, const struct snapshot *snapshot);

/* The names of the softirqs in a pending mask. */
struct lines state_softirq_names(struct scope *scope, uint64_t pending);
struct lines state_lower_names(const struct snapshot *snapshot, const struct net_device *device);
