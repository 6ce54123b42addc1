// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/tx_backlog.h"

#include "util/shelf_order.h"
#include "util/sort.h"

#define PACKETS_BETWEEN_CANCEL_CHECKS 4096

_Static_assert(offsetof(struct life, packet.address) == 0 && sizeof(struct life) <= LARGEST_ROW,
	       "a life can be shelved by its address");

struct life *backlog_unshelve(struct tx_backlog *backlog, uint64_t address)
{
	struct life *by_depth[MAX_STACKED + 1], record;
	size_t count = 0;

	for (; shelf_take(&backlog->older, address, &record); count++) {
		by_depth[record.depth] = pool_take(backlog->scope, &backlog->pool, sizeof(record));
		*by_depth[record.depth] = record;
	}
	if (!count)
		return NULL;
	for (size_t depth = 1; depth < count; depth++)
		by_depth[depth]->upper = by_depth[depth - 1];
	map_put(backlog->scope, &backlog->recent, address, by_depth[count - 1]);
	return by_depth[count - 1];
}

static uint64_t time_of_life(const void *life)
{
	return tx_time(life);
}

/* One CPU's packets have the most in common. Any other order would only take more room. */
static uint64_t packing_order(const void *life)
{
	const struct tx_packet *packet = life;

	return (uint64_t)packet->cpu << 48 | tx_time(packet) << 16 >> 16;
}

/* The rows of one skb follow each other, from its lowest device up. */
static void put_recent_on_shelf(struct tx_backlog *backlog)
{
	const size_t count = backlog->recent.count;
	struct keyed *lowest = sort_out_of_map(backlog->scope, &backlog->recent, packing_order);

	for (size_t i = 0; i < count; i++) {
		for (struct life *life = lowest[i].value, *upper; life; life = upper) {
			upper = life->upper;
			life->upper = NULL;
			shelf_put(&backlog->older, life);
			pool_give(&backlog->pool, life);
		}
	}
	scope_free(backlog->scope, lowest);
}

void backlog_shelve(struct tx_backlog *backlog)
{
	put_recent_on_shelf(backlog);
	shelf_index(&backlog->older);
}

void backlog_clear(struct tx_backlog *backlog)
{
	map_clear(backlog->scope, &backlog->recent);
	pool_clear(backlog->scope, &backlog->pool);
	shelf_clear(&backlog->older);
}

static void judge_rows(const struct shelf *shelf, struct tx_progress *progress, uint8_t *outcomes)
{
	enum tx_outcome outcome = TX_END_NOT_SEEN;
	struct life life = { .depth = 0 };

	for (size_t row = 0; row < shelf->rows.count; row++) {
		const bool is_lowest = !life.depth;

		if (!shelf_holds_row(shelf, row))
			continue;
		rows_read(&shelf->rows, row, &life, sizeof(life));
		if (is_lowest)
			outcome = progress_judge(progress, &life.packet);
		else if (outcome == TX_IN_QDISC)
			/* Seen from above, a lower device's qdisc is part of the driver. */
			outcome = TX_IN_DRIVER;
		outcomes[row] = life.packet.looped_back ? TX_END_NOT_SEEN : outcome;
	}
}

static void confirm_held(const struct shelf *shelf, struct tx_progress *progress,
			 struct shelf_order *order, uint8_t *outcomes)
{
	struct life life;

	if (!memchr(outcomes, TX_IN_DRIVER, shelf->rows.count))
		return;
	order_start(order, true);
	for (size_t row; order_next(order, &row);) {
		if (outcomes[row] != TX_IN_DRIVER)
			continue;
		rows_read(&shelf->rows, row, &life, sizeof(life));
		if (!life.packet.lower_dev && !progress_confirms_held(progress, &life.packet))
			memset(&outcomes[row], TX_END_NOT_SEEN, life.depth + 1);
	}
}

void backlog_end(struct tx_backlog *backlog, struct tx_progress *progress, bool at_hole,
		 tx_sink *sink, void *context)
{
	struct shelf *shelf = &backlog->older;
	struct life life;

	put_recent_on_shelf(backlog);
	map_clear(backlog->scope, &backlog->recent);

	struct shelf_order *order =
		order_open(shelf, time_of_life, offsetof(struct tx_packet, ended));
	uint8_t *outcomes = scope_array(backlog->scope, shelf->rows.count, uint8_t);

	if (!at_hole) {
		judge_rows(shelf, progress, outcomes);
		confirm_held(shelf, progress, order, outcomes);
	}
	order_start(order, false);
	for (size_t row, passed = 1; order_next(order, &row); passed++) {
		if (passed % PACKETS_BETWEEN_CANCEL_CHECKS == 0 &&
		    target_cancelled(progress->trace->target))
			break;
		rows_read(&shelf->rows, row, &life, sizeof(life));
		life_set_outcome(&life, at_hole ? TX_END_NOT_SEEN : outcomes[row]);
		life.packet.uncovered = at_hole;
		progress_note(progress, &life.packet);
		sink(context, &life.packet);
	}
	scope_free(backlog->scope, outcomes);
	order_close(order);
	shelf_clear(shelf);
}
