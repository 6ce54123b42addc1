// SPDX-License-Identifier: GPL-2.0-or-later
/* bnx2x's transmit indexes count packets. Its receive rings are pages that end with a link. */
#include "drivers/ring.h"

/* The driver always allocates this many, whatever part of them it uses. */
#define SLOTS 4096
#define BUFFERS_IN_PAGE 512
#define BUFFER_LINKS 2
#define CQES_IN_PAGE 64
#define CQE_SIZE 64

enum {
	HW_CONSUMER = ROW_OWN,
	PRODUCER,
	CONSUMER,
	CQ_BASE,
	CQ_CONSUMER,
	MARKER
};

static void read_tx(struct reading *reading)
{
	done_up_to(reading,
		   row_bits(reading, HW_CONSUMER, 0, (struct bits)NUMBER("index", 0, 2, 0, 0)));
}

static const struct ring_layout tx = {
	.tx = true,
	.rows = { [ROW_RING] = "^bnx2x_txq[@]",
		  [ROW_PRODUCER] = "tx_pkt_prod",
		  [ROW_CONSUMER] = "tx_pkt_cons",
		  [HW_CONSUMER] = "tx_cons_sb",
		  [ROW_SKB] = "tx_buf_ring[#].skb",
		  [ROW_NAPI] = "parent_fp.napi",
		  [ROW_IRQ_DEV_ID] = "parent_fp" },
	.size = SLOTS,
	.index_bits = 16,
	.read = read_tx,
};

static bool is_link(uint64_t at)
{
	return at % CQES_IN_PAGE == CQES_IN_PAGE - 1;
}

/* The driver sets the marker to all ones, and the device clears it. */
static bool is_written(struct reading *reading, uint64_t at)
{
	return !row_number(reading, MARKER, (at + is_link(at)) % SLOTS);
}

static void read_rx(struct reading *reading)
{
	static const struct bits fields[] = { NUMBER("type", 0, 1, 0, 2),
					      HEX("marker", 60, 4, 0, 0),
					      { 0 } };
	struct ring *ring = &reading->ring;
	uint64_t frames = 0;

	ring_set_indexes(reading, row_number(reading, PRODUCER, 0) % SLOTS,
			 row_number(reading, CONSUMER, 0) % SLOTS);

	uint64_t pages = (ring->consumer.value % BUFFERS_IN_PAGE + ring->outstanding.value) /
			 BUFFERS_IN_PAGE;

	ring->outstanding.value = elapsed(BUFFER_LINKS * pages, ring->outstanding.value);
	reading->completions =
		(struct entries){ .size = SLOTS,
				  .stride = CQE_SIZE,
				  .next = row_number(reading, CQ_CONSUMER, 0) % SLOTS,
				  .base = row_location(reading, CQ_BASE, 0),
				  .fields = fields };
	completions_count_if(reading, is_written);
	for (uint64_t nth = 0; nth < reading->completions_ready; nth++)
		frames += !is_link(reading->completions.next + nth);
	done_at_most_outstanding(reading, frames);
}

static const struct ring_layout rx = {
	.rows = { [ROW_COUNT] = "^num_ethernet_queues",
		  [ROW_RING] = "^fp[@]",
		  [PRODUCER] = "rx_bd_prod",
		  [CONSUMER] = "rx_bd_cons",
		  [CQ_BASE] = "rx_comp_ring",
		  [CQ_CONSUMER] = "rx_comp_cons",
		  [MARKER] = "rx_comp_ring[#].fast_path_cqe.marker",
		  [ROW_NAPI] = "napi",
		  [ROW_IRQ_DEV_ID] = "^fp[@]" },
	.size = SLOTS,
	.read = read_rx,
};

static const struct driver bnx2x = {
	.names = "bnx2x",
	.log = LIST(log_row, { "Indicating link is down due to Tx-timeout", LOG_HANG_AND_RESET },
		    { "timeout waiting for queue[#]: txdata", LOG_HANG },
		    { "begin crash dump", LOG_ERROR }, { "MC assert!", LOG_DEVICE_ERROR },
		    { "FW failed to respond", LOG_DEVICE_ERROR },
		    { "Recovery has failed", LOG_RESET_FAILED },
		    { "Recovery failed", LOG_RESET_FAILED }),
	.reset_functions = "bnx2x_sp_rtnl_task bnx2x_nic_unload bnx2x_parity_recover bnx2x_close",
	.module = "bnx2x",
	.type = "bnx2x",
	.netdev = "dev",
	.flags = LIST(flag, STATE_IS("recovery_state", "BNX2X_RECOVERY_INIT", RESETTING),
		      STATE_IS("recovery_state", "BNX2X_RECOVERY_WAIT", RESETTING),
		      STATE_IS("recovery_state", "BNX2X_RECOVERY_NIC_LOADING", RESETTING),
		      STATE_IS("recovery_state", "BNX2X_RECOVERY_FAILED", FAILED)),
	.layouts = { &tx, &rx },
};
DRIVER(bnx2x);
