// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/tx_backlog.h"

#define PACKETS_BETWEEN_CANCEL_CHECKS 4096

void backlog_clear(struct tx_backlog *backlog)
{
	map_clear(backlog->scope, &backlog->by_address);
	pool_clear(backlog->scope, &backlog->pool);
}

static void judge(struct tx_progress *progress, struct life *lowest)
{
	enum tx_outcome outcome = progress_judge(progress, &lowest->packet);

	for (struct life *life = lowest; life; life = life->upper) {
		life->packet.outcome = life->packet.looped_back ? TX_END_NOT_SEEN : outcome;
		/* Seen from above, a lower device's qdisc is part of the driver. */
		if (outcome == TX_IN_QDISC)
			outcome = TX_IN_DRIVER;
	}
}

static void confirm_in_driver(struct tx_progress *progress, struct life *life)
{
	if (life->packet.outcome == TX_IN_DRIVER && !life->packet.lower_dev &&
	    !progress_confirms_held(progress, &life->packet))
		for (; life; life = life->upper)
			life->packet.outcome = TX_END_NOT_SEEN;
}

static int oldest_first(const void *a, const void *b)
{
	const struct life *first = *(struct life *const *)a, *second = *(struct life *const *)b;
	int order = compare_u64(tx_time(&first->packet), tx_time(&second->packet));

	order = order ? order : compare_u64(first->packet.address, second->packet.address);
	return order ? order : second->depth - first->depth;
}

void backlog_end(struct tx_backlog *backlog, struct tx_progress *progress, bool at_hole,
		 tx_sink *sink, void *context)
{
	VEC(struct life *) all = { 0 };

	for (size_t i = 0; i < backlog->by_address.capacity; i++) {
		struct life *life = backlog->by_address.slots[i].value;

		if (life && !at_hole)
			judge(progress, life);
		for (; life; life = life->upper)
			*vec_push(backlog->scope, &all) = life;
	}
	map_clear(backlog->scope, &backlog->by_address);
	vec_sort(&all, oldest_first);
	for (size_t i = all.count; !at_hole && i--;)
		confirm_in_driver(progress, all.items[i]);
	for (size_t i = 0; i < all.count; i++) {
		struct life *life = all.items[i];

		if ((i + 1) % PACKETS_BETWEEN_CANCEL_CHECKS == 0 &&
		    target_cancelled(progress->trace->target))
			break;
		life_set_outcome(life, at_hole ? TX_END_NOT_SEEN : life->packet.outcome);
		life->packet.uncovered |= at_hole;
		progress_note(progress, &life->packet);
		sink(context, &life->packet);
		pool_give(&backlog->pool, life);
	}
	scope_free(backlog->scope, all.items);
}
