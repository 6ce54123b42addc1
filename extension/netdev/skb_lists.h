// SPDX-License-Identifier: GPL-2.0-or-later
/* The two ways in which skbs are linked. Each appends them, and returns false at a break. */
#pragma once

#include "target/list.h"

#define MAX_QUEUED 50000000

/* From `first` by `next`, up to NULL or `end`. */
bool skb_chain_collect(struct target *target, uint64_t first, uint64_t end, struct addresses *skbs);
/* An sk_buff_head, which is also checked against its own count. */
bool skb_queue_collect(struct target *target, uint64_t head, struct addresses *skbs);
