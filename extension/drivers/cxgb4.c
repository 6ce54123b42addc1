// SPDX-License-Identifier: GPL-2.0-or-later
/* cxgb4's device seldom reports how far it has got, and mostly the next send cleans. */
#include "drivers/ring.h"

/* It reports by itself only after this many descriptors. */
#define REPORT_EVERY 32
/* An entry ends with eight bytes, of which the first has the generation. */
#define LAST_FLIT 8

enum {
	FIRST_SET = ROW_OWN,
	STATUS_PAGE,
	CQ_BASE,
	CQ_SIZE,
	CQ_STRIDE,
	CQ_NEXT,
	CQ_GENERATION,
	POSTED
};

#define SHARED_ROWS                                                                                \
	[ROW_COUNT] = "^nqsets", [FIRST_SET] = "^first_qset",                                      \
	[ROW_CQ] = "^adapter.sge.ethrxq[@].rspq", [CQ_BASE] = "%desc", [CQ_SIZE] = "%size",        \
	[CQ_STRIDE] = "%iqe_len", [CQ_NEXT] = "%cidx", [CQ_GENERATION] = "%gen",                   \
	[ROW_NAPI] = "%napi", [ROW_IRQ_DEV_ID] = "%"

static uint64_t place_in_adapter(struct reading *reading)
{
	return row_number(reading, FIRST_SET, 0) + reading->place;
}

static void read_responses(struct reading *reading)
{
	uint64_t stride = row_number(reading, CQ_STRIDE, 0);

	reading->damaged |= stride < LAST_FLIT || stride > UINT8_MAX;
	reading->completions = (struct entries){ .size = (uint32_t)row_number(reading, CQ_SIZE, 0),
						 .stride = (uint32_t)stride,
						 .next = (uint32_t)row_number(reading, CQ_NEXT, 0),
						 .base = row_location(reading, CQ_BASE, 0) };
	completions_count(reading, (struct bits)BIT("gen", (uint8_t)(stride - LAST_FLIT), 7),
			  row_number(reading, CQ_GENERATION, 0));
}

/* Some chips send their report as a response, which only a poll copies to the status page. */
static void read_tx(struct reading *reading)
{
	struct ring *ring = &reading->ring;

	done_up_to(reading,
		   row_bits(reading, STATUS_PAGE, 0, (struct bits)BE_NUMBER("cidx", 4, 2)));
	reading->damaged |= ring->done.value > ring->outstanding.value;
	if (ring->done.value == ring->outstanding.value)
		return;
	read_responses(reading);
	if (reading->completions_ready ||
	    ring->outstanding.value - ring->done.value <= REPORT_EVERY)
		ring->done = UNKNOWN;
	reading->completions = (struct entries){ 0 };
}

static const struct ring_layout tx = {
	.tx = true,
	.rows = { SHARED_ROWS, [ROW_RING] = "^adapter.sge.ethtxq[@].q", [ROW_SIZE] = "size",
		  [ROW_PRODUCER] = "pidx", [ROW_CONSUMER] = "cidx", [STATUS_PAGE] = "stat",
		  [ROW_SKB] = "sdesc[#].skb" },
	.place = place_in_adapter,
	.read = read_tx,
};

static void read_rx(struct reading *reading)
{
	reading->ring.outstanding = known(row_number(reading, POSTED, 0));
	read_responses(reading);
	done_at_most_outstanding(reading, reading->completions_ready);
}

static const struct ring_layout rx = {
	.rows = { SHARED_ROWS, [ROW_RING] = "^adapter.sge.ethrxq[@]", [ROW_SIZE] = "fl.size",
		  [POSTED] = "fl.avail" },
	.flags = LIST(flag, COUNTER("fl.alloc_failed", "alloc_failed")),
	.place = place_in_adapter,
	.read = read_rx,
};

static const struct driver cxgb4 = {
	.names = "cxgb4",
	.log = LIST(
		log_row, { "encountered fatal error, adapter stopped", LOG_DEVICE_ERROR },
		{ "Firmware reports adapter error", LOG_DEVICE_ERROR },
		{ "in mailbox @ timed out", LOG_DEVICE_ERROR },
		{ "potentially stuck in state", LOG_RX_FAULT }, { ". Link Down?", LOG_ERROR },
		/* Its ports share one bus address, and another line names the one that is meant. */
		{ "Port @ link down, reason", LOG_REMARK }),
	.reset_functions = "cxgb_close cxgb_down",
	.traits = LAZY_TX_CLEAN,
	.module = "cxgb4",
	.type = "port_info",
	.xmit = "t4_start_xmit",
	.netdev = "adapter.port",
	.firmware = "adapter.params.fw_vers",
	.firmware_format = "%24:8d.%16:8d.%8:8d.%0:8d",
	.layouts = { &tx, &rx },
};
DRIVER(cxgb4);
