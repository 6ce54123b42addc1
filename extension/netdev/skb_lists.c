// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/skb_lists.h"

#include "netdev/skb.h"

#define SKBS_BETWEEN_CANCEL_CHECKS 1024

bool skb_chain_collect(struct target *target, uint64_t first, uint64_t end, struct addresses *skbs)
{
	struct map seen = { 0 };
	uint64_t at = first;
	struct skb skb;

	while (at && at != end && seen.count < MAX_QUEUED && skb_read(target, at, &skb) &&
	       map_mark(target->scope, &seen, at) &&
	       (seen.count % SKBS_BETWEEN_CANCEL_CHECKS || !target_cancelled(target))) {
		*vec_push(target->scope, skbs) = at;
		at = field_pointer(target, at, SKB_NEXT);
	}
	map_clear(target->scope, &seen);
	return !at || at == end;
}

bool skb_queue_collect(struct target *target, uint64_t head, struct addresses *skbs)
{
	struct maybe count = field_read(target, head, SKB_QUEUE_LENGTH);
	size_t before = skbs->count;

	/* Some queues are only set up when they are first used. */
	if (known_zero(count) && known_zero(target_word(target, head)))
		return true;
	return list_collect(target, head, SKB_NEXT, MAX_QUEUED, skbs) &&
	       skbs->count - before == count.value;
}
