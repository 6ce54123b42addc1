// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/tx_backlog.h"

#define PACKETS_BETWEEN_CANCEL_CHECKS 4096

void backlog_clear(struct tx_backlog *backlog)
{
	map_clear(backlog->scope, &backlog->by_address);
	pool_clear(backlog->scope, &backlog->pool);
}

static void judge(struct tx_progress *progress, struct tracked_skb *lowest)
{
	enum tx_outcome outcome = progress_judge(progress, &lowest->packet);

	for (struct tracked_skb *tracked = lowest; tracked; tracked = tracked->upper) {
		tracked->packet.outcome = tracked->packet.looped_back ? TX_END_NOT_SEEN : outcome;
		/* Seen from above, a lower device's qdisc is part of the driver. */
		if (outcome == TX_IN_QDISC)
			outcome = TX_IN_DRIVER;
	}
}

static void confirm_in_driver(struct tx_progress *progress, struct tracked_skb *tracked)
{
	if (tracked->packet.outcome == TX_IN_DRIVER && !tracked->packet.lower_dev &&
	    !progress_confirms_held(progress, &tracked->packet))
		for (; tracked; tracked = tracked->upper)
			tracked->packet.outcome = TX_END_NOT_SEEN;
}

static int oldest_first(const void *a, const void *b)
{
	const struct tracked_skb *first = *(struct tracked_skb *const *)a,
				 *second = *(struct tracked_skb *const *)b;
	int order = compare_u64(tx_time(&first->packet), tx_time(&second->packet));

	order = order ? order : compare_u64(first->packet.address, second->packet.address);
	return order ? order : second->depth - first->depth;
}

void backlog_end(struct tx_backlog *backlog, struct tx_progress *progress, bool at_hole,
		 tx_sink *sink, void *context)
{
	VEC(struct tracked_skb *) all = { 0 };

	for (size_t i = 0; i < backlog->by_address.capacity; i++) {
		struct tracked_skb *tracked = backlog->by_address.slots[i].value;

		if (tracked && !at_hole)
			judge(progress, tracked);
		for (; tracked; tracked = tracked->upper)
			*vec_push(backlog->scope, &all) = tracked;
	}
	map_clear(backlog->scope, &backlog->by_address);
	vec_sort(&all, oldest_first);
	for (size_t i = all.count; !at_hole && i--;)
		confirm_in_driver(progress, all.items[i]);
	for (size_t i = 0; i < all.count; i++) {
		struct tracked_skb *tracked = all.items[i];

		if ((i + 1) % PACKETS_BETWEEN_CANCEL_CHECKS == 0 &&
		    target_cancelled(progress->trace->target))
			break;
		tracked_set_outcome(tracked, at_hole ? TX_END_NOT_SEEN : tracked->packet.outcome);
		tracked->packet.uncovered |= at_hole;
		progress_note(progress, &tracked->packet);
		sink(context, &tracked->packet);
		pool_give(&backlog->pool, tracked);
	}
	scope_free(backlog->scope, all.items);
}
