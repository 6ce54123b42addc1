// SPDX-License-Identifier: GPL-2.0-or-later
#include "drivers/ring.h"

#define WRB_INDEX NUMBER("wrb_index", 0, 2, 0, 0)
/* The driver clears the whole word that has the valid bit. */
#define TX_VALID HEX("valid", 12, 4, 0, 0)
#define RX_VALID HEX("valid", 8, 4, 0, 0)

enum {
	CQ_BASE = ROW_OWN,
	CQ_SIZE,
	CQ_NEXT,
	EVENT_QUEUES,
	POSTED
};

#define SHARED_ROWS                                                                                \
	[ROW_SIZE] = "q.len", [ROW_PRODUCER] = "q.head", [ROW_CONSUMER] = "q.tail",                \
	[ROW_DESCRIPTORS] = "q.dma_mem.va", [CQ_BASE] = "cq.dma_mem.va", [CQ_SIZE] = "cq.len",     \
	[CQ_NEXT] = "cq.tail", [EVENT_QUEUES] = "^num_evt_qs", [ROW_NAPI] = "^eq_obj[#].napi",     \
	[ROW_IRQ_DEV_ID] = "^eq_obj[#]"

static uint64_t find_event_queue(struct reading *reading)
{
	reading->second_place = reading->place % max_u64(row_number(reading, EVENT_QUEUES, 0), 1);
	return reading->place;
}

static bool is_valid(struct reading *reading, uint64_t at)
{
	return entry_bits(reading, &reading->completions, at, reading->completions.fields[0]);
}

static uint64_t read_completions(struct reading *reading, const struct bits *fields)
{
	reading->completions = (struct entries){ .size = (uint32_t)row_number(reading, CQ_SIZE, 0),
						 .stride = 16,
						 .next = (uint32_t)row_number(reading, CQ_NEXT, 0),
						 .base = row_location(reading, CQ_BASE, 0),
						 .fields = fields };
	return completions_count_if(reading, is_valid);
}

static void read_tx(struct reading *reading)
{
	static const struct bits fields[] = { TX_VALID, WRB_INDEX, { 0 } };
	uint64_t last = read_completions(reading, fields);

	done_up_to(reading, reading->completions_ready
				    ? (entry_bits(reading, &reading->completions, last, fields[1]) +
				       1) % reading->ring.size
				    : reading->ring.consumer.value);
}

static const struct ring_layout tx = {
	.tx = true,
	.rows = { SHARED_ROWS, [ROW_COUNT] = "^num_tx_qs", [ROW_RING] = "^tx_obj[@]",
		  [ROW_SKB] = "sent_skb_list[#]" },
	.stride = 16,
	.flags = LIST(flag, COUNTER("pend_wrb_cnt", "pend_wrb_cnt")),
	.place = find_event_queue,
	.read = read_tx,
};

/* Equal indexes may be a full ring, and a frame may take several buffers. */
static void read_rx(struct reading *reading)
{
	static const struct bits fields[] = { RX_VALID, NUMBER("pktsize", 2, 2, 0, 14), { 0 } };

	reading->ring.outstanding = known(row_number(reading, POSTED, 0));
	read_completions(reading, fields);
	done_at_most_outstanding(reading, reading->completions_ready);
}

static const struct ring_layout rx = {
	.rows = { SHARED_ROWS, [ROW_COUNT] = "^num_rx_qs", [ROW_RING] = "^rx_obj[@]",
		  [POSTED] = "q.used" },
	.stride = 8,
	.flags = LIST(flag, IS_SET("rx_post_starved", "rx_post_starved", NOTED)),
	.place = find_event_queue,
	.read = read_rx,
};

static const struct driver be2net = {
	.names = "be2net",
	.log = LIST(log_row, { "Initiating reset due to tx timeout", LOG_HANG_AND_RESET },
		    { ": Resetting adapter$", LOG_RESET },
		    { "Initiating chip soft reset", LOG_RESET },
		    { "Adapter recovery successful", LOG_RESET_DONE },
		    { "Adapter recovery failed", LOG_RESET_FAILED },
		    { "Reset failed", LOG_RESET_FAILED }, { "EEH resume failed", LOG_RESET_FAILED },
		    { "Error detected in the ", LOG_DEVICE_ERROR },
		    { "Unrecoverable HW error", LOG_DEVICE_ERROR },
		    { "FW not responding", LOG_DEVICE_ERROR }),
	.reset_functions = "be_err_detection_task be_err_recover be_cleanup be_close",
	.traits = PROMPT_TX_CLEAN,
	.module = "be2net",
	.type = "be_adapter",
	.netdev = "netdev",
	.firmware = "fw_ver",
	/* With any of these but BE_ERROR_FW the driver rings no doorbell. */
	.flags = LIST(flag, FIXED_BIT("err_flags", "BE_ERROR_EEH", 0, FAILED),
		      FIXED_BIT("err_flags", "BE_ERROR_UE", 1, FAILED),
		      FIXED_BIT("err_flags", "BE_ERROR_FW", 2, NOTED),
		      FIXED_BIT("err_flags", "BE_ERROR_TX", 3, FAILED)),
	.layouts = { &tx, &rx },
};
DRIVER(be2net);
