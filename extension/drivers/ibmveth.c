// SPDX-License-Identifier: GPL-2.0-or-later
/* ibmveth sends by a hypercall that returns when it is done, and so has no transmit ring. */
#include "drivers/ring.h"

#define TOGGLE BIT("toggle", 0, 7)

enum {
	CQ_BASE = ROW_OWN,
	CQ_NEXT,
	CQ_TOGGLE,
	POOLS,
	POSTED
};

static void read_rx(struct reading *reading)
{
	static const struct bits fields[] = {
		TOGGLE, BIT("valid", 0, 6), BE_NUMBER("length", 4, 4), { 0 }
	};
	struct ring *ring = &reading->ring;
	uint64_t pools = max_u64(object_count(row_object(reading, POOLS, 0)), 1);

	ring->outstanding = known(0);
	for (uint64_t pool = 0; pool < pools; pool++)
		ring->outstanding.value += row_number(reading, POSTED, pool);
	reading->completions = (struct entries){ .size = ring->size,
						 .stride = 16,
						 .next = (uint32_t)row_number(reading, CQ_NEXT, 0),
						 .base = row_location(reading, CQ_BASE, 0),
						 .fields = fields };
	completions_count(reading, (struct bits)TOGGLE, row_number(reading, CQ_TOGGLE, 0));
	done_at_most_outstanding(reading, reading->completions_ready);
}

static const struct ring_layout rx = {
	.rows = { [ROW_SIZE] = "rx_queue.num_slots",
		  [CQ_BASE] = "rx_queue.queue_addr",
		  [CQ_NEXT] = "rx_queue.index",
		  [CQ_TOGGLE] = "rx_queue.toggle",
		  [POOLS] = "rx_buff_pool",
		  [POSTED] = "rx_buff_pool[#].available",
		  [ROW_NAPI] = "napi",
		  [ROW_IRQ] = "vdev.irq" },
	.count = 1,
	.read = read_rx,
};

static const struct driver ibmveth = {
	.names = "ibmveth",
	.log = LIST(log_row, { "h_send_logical_lan failed", LOG_ERROR },
		    { "h_register_logical_lan failed", LOG_DEVICE_ERROR }),
	.reset_functions = "ibmveth_close",
	.traits = HAS_BACKEND,
	.module = "ibmveth",
	.type = "ibmveth_adapter",
	.netdev = "netdev",
	.rx_missed = "rx_no_buffer",
	.flags = LIST(flag, COUNTER("tx_send_failed", "tx_send_failed"),
		      COUNTER("replenish_no_mem", "replenish_no_mem")),
	.layouts = { &rx },
};
DRIVER(ibmveth);
