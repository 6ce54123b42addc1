// SPDX-License-Identifier: GPL-2.0-or-later
#include "drivers/ring.h"

enum {
	FLAGS = ROW_OWN,
	RETURN_PRODUCER,
	RETURN_CONSUMER
};

/* With several queues, the first vector is for the link alone. */
static uint64_t place_if(struct reading *reading, const char *flag)
{
	struct maybe bit = type_enumerator(reading->target, reading->private.type, flag);

	if (!bit.known)
		reading->missing = flag;
	return reading->place + object_bit(row_object(reading, FLAGS, 0), bit.value).value;
}

static uint64_t place_of_tx(struct reading *reading)
{
	return place_if(reading, "TG3_FLAG_ENABLE_TSS");
}

static uint64_t place_of_rx(struct reading *reading)
{
	return place_if(reading, "TG3_FLAG_ENABLE_RSS");
}

#define SHARED_ROWS                                                                                \
	[ROW_RING] = "^napi[@]", [ROW_NAPI] = "napi", [ROW_IRQ] = "irq_vec", [FLAGS] = "^tg3_flags"

static const struct ring_layout tx = {
	.tx = true,
	.rows = { SHARED_ROWS, [ROW_PRODUCER] = "tx_prod", [ROW_CONSUMER] = "tx_cons",
		  [ROW_DEVICE_INDEX] = "hw_status.idx[0].tx_consumer",
		  [ROW_DESCRIPTORS] = "tx_ring", [ROW_SKB] = "tx_buffers[#].skb" },
	.size = 512,
	.stride = 16,
	.place = place_of_tx,
	.read = done_by_index,
};

/* The device fills a return ring for each queue, from buffers that all queues share. */
static void read_rx(struct reading *reading)
{
	struct ring *ring = &reading->ring;

	ring_set_indexes(reading, row_number(reading, RETURN_PRODUCER, 0),
			 row_number(reading, RETURN_CONSUMER, 0));
	ring->done = ring->outstanding;
	ring->outstanding = UNKNOWN;
}

static const struct ring_layout rx = {
	.rows = { SHARED_ROWS, [ROW_COUNT] = "^dev.real_num_rx_queues",
		  [ROW_MASK] = "^rx_ret_ring_mask", [RETURN_PRODUCER] = "rx_rcb_prod_idx[0]",
		  [RETURN_CONSUMER] = "rx_rcb_ptr", [ROW_DESCRIPTORS] = "rx_rcb" },
	.stride = 32,
	.place = place_of_rx,
	.read = read_rx,
};

static const struct driver tg3 = {
	.names = "tg3",
	.log = LIST(log_row, { "transmit timed out, resetting", LOG_HANG_AND_RESET },
		    { "Resetting chip", LOG_RESET },
		    { "Failed to re-initialize device", LOG_RESET_FAILED },
		    { "tg3_stop_block timed out", LOG_ERROR }),
	.reset_functions =
		"tg3_reset_task tg3_restart_hw tg3_chip_reset tg3_halt tg3_stop tg3_close",
	.module = "tg3",
	.type = "tg3",
	.netdev = "dev",
	/* A reset of the chip moves its counts to estats_prev. */
	.pause_frames = "hw_stats.rx_xoff_pause_rcvd.low,estats_prev.rx_xoff_pause_rcvd",
	.rx_missed = "hw_stats.rx_discards.low,estats_prev.rx_discards",
	.firmware = "fw_ver",
	.flags = LIST(flag, STATE_BIT("tg3_flags", "TG3_FLAG_RESET_TASK_PENDING", RESETTING),
		      STATE_BIT("tg3_flags", "TG3_FLAG_TX_RECOVERY_PENDING", RESETTING)),
	.layouts = { &tx, &rx },
};
DRIVER(tg3);
