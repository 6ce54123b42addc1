// SPDX-License-Identifier: GPL-2.0-or-later
/* qede's device counts descriptors, and the driver keeps its skbs by packet beside them. */
#include "drivers/ring.h"

#define INDEX NUMBER("index", 0, 2, 0, 0)

enum {
	HW_CONSUMER = ROW_OWN,
	PATHS,
	RX_ONLY_PATHS,
	PACKETS,
	PACKET_PRODUCER,
	PACKET_CONSUMER,
	POSTED,
	CQ_CONSUMER
};

#define SHARED_ROWS                                                                                \
	[HW_CONSUMER] = "hw_cons_ptr", [ROW_NAPI] = "^fp_array[@].napi",                           \
	[ROW_IRQ_DEV_ID] = "^fp_array[@]"
#define TX_ROWS                                                                                    \
	SHARED_ROWS, [ROW_SIZE] = "tx_pbl.size", [ROW_PRODUCER] = "tx_pbl.u.chain16.prod_idx",     \
		     [ROW_CONSUMER] = "tx_pbl.u.chain16.cons_idx"
#define RX_COUNT "^ndev.real_num_rx_queues"

/* The paths that only receive come first, and each of the others has a queue for each class. */
static uint64_t place_of_tx(struct reading *reading)
{
	uint64_t first = row_number(reading, RX_ONLY_PATHS, 0);
	uint64_t count = max_u64(elapsed(first, row_number(reading, PATHS, 0)), 1);

	reading->second_place = reading->place / count;
	return first + reading->place % count;
}

/* The driver allows for its own index being one ahead of the device's. */
static void read_tx(struct reading *reading)
{
	uint64_t index = row_bits(reading, HW_CONSUMER, 0, (struct bits)INDEX);
	uint64_t consumer = reading->ring.consumer.value;

	done_up_to(reading, ring_distance(reading, index, consumer) == 1 ? consumer : index);
}

static void each_skb(const struct reading *reading, skb_sink *sink, void *context)
{
	uint64_t size = row_maybe(reading, PACKETS, 0).value;
	uint64_t at = row_maybe(reading, PACKET_CONSUMER, 0).value;
	uint64_t end = row_maybe(reading, PACKET_PRODUCER, 0).value;

	for (; at < size && end < size && at != end; at = (at + 1) % size) {
		uint64_t skb = row_maybe(reading, ROW_SKB, at).value;

		if (skb)
			sink(context, skb, NO_TIME);
	}
}

static const struct ring_layout tx = {
	.tx = true,
	.rows = { TX_ROWS, [ROW_RING] = "^fp_array[@].txq[#]", [PATHS] = "^num_queues",
		  [RX_ONLY_PATHS] = "^fp_num_rx", [ROW_SKB] = "sw_tx_ring.skbs[#].skb",
		  [PACKETS] = "num_tx_buffers", [PACKET_PRODUCER] = "sw_tx_prod",
		  [PACKET_CONSUMER] = "sw_tx_cons" },
	.index_bits = 16,
	.place = place_of_tx,
	.read = read_tx,
	.each_skb = each_skb,
};

static void read_rx(struct reading *reading)
{
	reading->ring.outstanding = known(row_number(reading, POSTED, 0));
	done_at_most_outstanding(
		reading, ring_distance(reading, row_number(reading, CQ_CONSUMER, 0),
				       row_bits(reading, HW_CONSUMER, 0, (struct bits)INDEX)));
}

static const struct ring_layout rx = {
	.rows = { SHARED_ROWS, [ROW_COUNT] = RX_COUNT, [ROW_RING] = "^fp_array[@].rxq",
		  [ROW_SIZE] = "num_rx_buffers", [POSTED] = "filled_buffers",
		  [CQ_CONSUMER] = "rx_comp_ring.u.chain16.cons_idx" },
	.index_bits = 16,
	.flags = LIST(flag, COUNTER("rx_alloc_errors", "rx_alloc_errors")),
	.read = read_rx,
};

static const struct ring_layout xdp = {
	.tx = true,
	.for_xdp = "xdp",
	.rows = { TX_ROWS, [ROW_COUNT] = RX_COUNT, [ROW_RING] = "^fp_array[@].xdp_tx" },
	.index_bits = 16,
	.exists = ring_is_allocated,
	.read = read_tx,
};

static const struct driver qede = {
	.names = "qede",
	.log = LIST(log_row, { "TX timeout on queue #!", LOG_HANG },
		    { "Starting a recovery process", LOG_RESET },
		    { "Recovery handling is done", LOG_RESET_DONE },
		    { "Recovery handling has failed", LOG_RESET_FAILED },
		    { "HW error handling started", LOG_ERROR }),
	.reset_functions = "qede_recovery_handler qede_reload qede_unload qede_close",
	.module = "qede",
	.type = "qede_dev",
	.netdev = "ndev",
	.flags = LIST(flag, STATE_IS("state", "QEDE_STATE_RECOVERY", RESETTING)),
	.layouts = { &tx, &rx, &xdp },
};
DRIVER(qede);
