// SPDX-License-Identifier: GPL-2.0-or-later
/* mana reports each packet in a completion queue, so `outstanding` and `done` count packets. */
#include "drivers/ring.h"
#include "netdev/skb_lists.h"

#define CQE_SIZE 64
#define WQE_UNIT 32
#define OWNER NUMBER("owner_bits", 63, 1, 5, 3)
#define LAPS 8

enum {
	CQ_BASE = ROW_OWN,
	CQ_BYTES,
	CQ_HEAD,
	SENDS,
	SKBS
};

#define CQ_ROWS                                                                                    \
	[CQ_BASE] = "%gdma_cq.queue_mem_ptr", [CQ_BYTES] = "%gdma_cq.queue_size",                  \
	[CQ_HEAD] = "%gdma_cq.head", [ROW_NAPI] = "%napi"

static bool is_of_this_lap(struct reading *reading, uint64_t at)
{
	const struct entries *queue = &reading->completions;
	uint64_t lap = row_number(reading, CQ_HEAD, 0) / queue->size + at / queue->size;

	return entry_bits(reading, queue, at, (struct bits)OWNER) == lap % LAPS;
}

static void read_completions(struct reading *reading)
{
	static const struct bits fields[] = { NUMBER("cqe_type", 0, 1, 0, 6), OWNER, { 0 } };
	uint32_t size = (uint32_t)(row_number(reading, CQ_BYTES, 0) / CQE_SIZE);

	reading->completions =
		(struct entries){ .size = size,
				  .stride = CQE_SIZE,
				  .next = size ? row_number(reading, CQ_HEAD, 0) % size : 0,
				  .base = row_location(reading, CQ_BASE, 0),
				  .fields = fields };
	completions_count_if(reading, is_of_this_lap);
	done_at_most_outstanding(reading, reading->completions_ready);
}

static void read_tx(struct reading *reading)
{
	reading->ring.size /= WQE_UNIT;
	reading->ring.outstanding = known(row_number(reading, SENDS, 0));
	read_completions(reading);
}

static void each_skb(const struct reading *reading, skb_sink *sink, void *context)
{
	struct addresses skbs = { 0 };

	skb_queue_collect(reading->target, row_object(reading, SKBS, 0).address, &skbs);
	vec_each(skb, &skbs)
		sink(context, *skb, NO_TIME);
	scope_free(reading->target->scope, skbs.items);
}

static const struct ring_layout tx = {
	.tx = true,
	.rows = { CQ_ROWS, [ROW_COUNT] = "^num_queues", [ROW_RING] = "^tx_qp[@]",
		  [ROW_CQ] = "tx_cq", [ROW_SIZE] = "txq.gdma_sq.queue_size",
		  [SENDS] = "txq.pending_sends", [SKBS] = "txq.pending_skbs" },
	.read = read_tx,
	.each_skb = each_skb,
};

/* The driver posts each slot again as it takes the frame, with the old buffer if it must. */
static void read_rx(struct reading *reading)
{
	reading->ring.outstanding = known(reading->ring.size);
	read_completions(reading);
}

static const struct ring_layout rx = {
	.rows = { CQ_ROWS, [ROW_COUNT] = "^num_queues", [ROW_RING] = "^rxqs[@]", [ROW_CQ] = "rx_cq",
		  [ROW_SIZE] = "num_rx_buf" },
	.read = read_rx,
};

static const struct driver mana = {
	.names = "mana",
	.log = LIST(log_row, { "HWC: Request timed out", LOG_DEVICE_ERROR },
		    { "Failed to fence RQ * timed out", LOG_DEVICE_ERROR },
		    { "TX: CQE error", LOG_ERROR }, { "TX: unknown CQE type", LOG_ERROR }),
	.reset_functions = "mana_detach mana_dealloc_queues mana_close",
	.traits = PROMPT_TX_CLEAN,
	.module = "mana",
	.type = "mana_port_context",
	.netdev = "ndev",
	.flags = LIST(flag, COUNTER("?eth_stats.tx_cqe_err", "tx_cqe_err")),
	.layouts = { &tx, &rx },
};
DRIVER(mana);
