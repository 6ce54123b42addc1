// SPDX-License-Identifier: GPL-2.0-or-later
#include "drivers/ring.h"

#define GENERATION BIT("gen", 15, 7)
#define SLOT_INDEX NUMBER("index", 0, 2, 0, 12)
#define RING_ID NUMBER("rqID", 2, 2, 0, 10)
#define INTERRUPTS_ARE_MSIX 3
#define MAP_XDP 4

enum {
	CQ_BASE = ROW_OWN,
	CQ_SIZE,
	CQ_NEXT,
	CQ_GENERATION,
	VECTOR,
	INTERRUPT_TYPE,
	MSIX_IRQ,
	RX_COUNT,
	RX_VECTOR,
	RX_NAPI,
	SECOND_RING_ID
};

#define COMPLETION_ROWS                                                                            \
	[ROW_CQ] = "comp_ring", [CQ_BASE] = "%base", [CQ_SIZE] = "%size",                          \
	[CQ_NEXT] = "%next2proc", [CQ_GENERATION] = "%gen", [VECTOR] = "%intr_idx",                \
	[ROW_IRQ] = "^pdev.irq", [INTERRUPT_TYPE] = "^intr.type",                                  \
	[MSIX_IRQ] = "^intr.msix_entries[#].vector"

static uint64_t read_completions(struct reading *reading, const struct bits *fields)
{
	if (row_number(reading, INTERRUPT_TYPE, 0) == INTERRUPTS_ARE_MSIX)
		reading->ring.irq =
			(int32_t)row_number(reading, MSIX_IRQ, row_number(reading, VECTOR, 0));
	reading->completions = (struct entries){ .size = row_number(reading, CQ_SIZE, 0),
						 .stride = 16,
						 .next = row_number(reading, CQ_NEXT, 0),
						 .base = row_location(reading, CQ_BASE, 0),
						 .fields = fields };
	return completions_count(reading, (struct bits)GENERATION,
				 row_number(reading, CQ_GENERATION, 0));
}

static void read_tx(struct reading *reading)
{
	static const struct bits fields[] = { SLOT_INDEX, GENERATION, { 0 } };
	struct ring *ring = &reading->ring;
	uint64_t last = read_completions(reading, fields);
	uint64_t receivers = min_u64(row_number(reading, RX_COUNT, 0), MAX_QUEUES);

	ring->done = known(0);
	if (reading->completions_ready)
		ring->done.value = 1 + ring_distance(reading, ring->consumer.value,
						     entry_bits(reading, &reading->completions,
								last, fields[0]));
	/* A receive queue's NAPI cleans it if they share a vector, and else its own handler does.
	 */
	for (uint64_t i = 0; i < receivers && !ring->napi && !reading->damaged; i++)
		if (row_number(reading, RX_VECTOR, i) == row_number(reading, VECTOR, 0))
			ring->napi = row_location(reading, RX_NAPI, i);
}

static const struct ring_layout tx = {
	.tx = true,
	.rows = { COMPLETION_ROWS, [ROW_RING] = "^tx_queue[@]", [ROW_SIZE] = "tx_ring.size",
		  [ROW_PRODUCER] = "tx_ring.next2fill", [ROW_CONSUMER] = "tx_ring.next2comp",
		  [ROW_DESCRIPTORS] = "tx_ring.base", [ROW_SKB] = "buf_info[#].skb",
		  [ROW_NOT_SKB] = "buf_info[#].map_type", [RX_COUNT] = "^num_rx_queues",
		  [RX_VECTOR] = "^rx_queue[#].comp_ring.intr_idx",
		  [RX_NAPI] = "^rx_queue[#].napi" },
	.stride = 16,
	.fields = LIST(bits, HEX("addr", 0, 8, 0, 0), NUMBER("len", 8, 2, 0, 14), BIT("gen", 9, 6),
		       BIT("eop", 13, 4)),
	.not_skb_mask = MAP_XDP,
	.flags =
		LIST(flag, IS_SET("^tqd_start[@].status.stopped", "stopped by the device", FAILED)),
	.read = read_tx,
};

static void read_rx(struct reading *reading)
{
	static const struct bits fields[] = {
		SLOT_INDEX, RING_ID, NUMBER("len", 8, 2, 0, 14), GENERATION, { 0 }
	};
	const struct entries *queue = &reading->completions;
	uint64_t second = row_number(reading, SECOND_RING_ID, 0), frames = 0;

	read_completions(reading, fields);
	/* The second ring holds only the later parts of large frames. */
	for (uint64_t i = 0; i < reading->completions_ready; i++)
		frames += entry_bits(reading, queue, queue->next + i, fields[1]) != second;
	done_at_most_outstanding(reading, frames);
}

static const struct ring_layout rx = {
	.rows = { COMPLETION_ROWS, [ROW_COUNT] = "^num_rx_queues", [ROW_RING] = "^rx_queue[@]",
		  [ROW_SIZE] = "rx_ring[0].size", [ROW_PRODUCER] = "rx_ring[0].next2fill",
		  [ROW_CONSUMER] = "rx_ring[0].next2comp", [ROW_DESCRIPTORS] = "rx_ring[0].base",
		  [ROW_NAPI] = "napi", [SECOND_RING_ID] = "qid2" },
	.stride = 16,
	.fields =
		LIST(bits, HEX("addr", 0, 8, 0, 0), NUMBER("len", 8, 2, 0, 14), BIT("gen", 11, 7)),
	.flags = LIST(flag, IS_SET("^rqd_start[@].status.stopped", "stopped by the device", FAILED),
		      COUNTER("stats.rx_buf_alloc_failure", "rx_buf_alloc_failure")),
	.read = read_rx,
};

static const struct driver vmxnet3 = {
	.names = "vmxnet3",
	.log = LIST(log_row, { "tx hang", LOG_HANG }, { ": resetting", LOG_RESET },
		    { "tq[#] error", LOG_DEVICE_ERROR }, { "rq[*] error", LOG_RX_FAULT },
		    { "Failed to activate dev", LOG_RESET_FAILED }),
	.reset_functions = "vmxnet3_reset_work vmxnet3_quiesce_dev vmxnet3_reset_dev "
			   "vmxnet3_force_close vmxnet3_close",
	.traits = PROMPT_TX_CLEAN | HAS_BACKEND,
	.module = "vmxnet3",
	.type = "vmxnet3_adapter",
	.netdev = "netdev",
	.flags = LIST(flag, FIXED_BIT("state", "VMXNET3_STATE_BIT_RESETTING", 0, RESETTING),
		      FIXED_BIT("state", "VMXNET3_STATE_BIT_QUIESCED", 1, NOTED),
		      COUNTER("tx_timeout_count", "tx_timeout_count")),
	.layouts = { &tx, &rx },
};
DRIVER(vmxnet3);
