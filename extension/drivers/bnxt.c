// SPDX-License-Identifier: GPL-2.0-or-later
#include "drivers/ring.h"

#define ENTRY_SIZE 16
#define TYPE NUMBER("type", 0, 1, 0, 6)
#define VALID BIT("v", 8, 0)
#define OPAQUE_SLOT NUMBER("slot", 4, 2, 0, 0)
#define OPAQUE_RING NUMBER("ring", 7, 1, 0, 0)
#define COALESCED_CONSUMER NUMBER("sq_cons_idx", 12, 4, 0, 24)

/* An odd type takes two entries. */
enum {
	TYPE_TX = 0,
	TYPE_TX_COALESCED = 2,
	TYPE_RX = 17,
	TYPE_TPA_START = 19,
	TYPE_RX_V3 = 23,
	TYPE_TPA_START_V3 = 25
};

enum {
	PRODUCER = ROW_OWN,
	CONSUMER,
	PAGE,
	PAGES,
	CQ_CONSUMER,
	CQ_MASK,
	CQ_PAGE,
	CQ_PAGES,
	PLACE,
	FRAGMENTS,
	IS_PUSHED,
	NUMBER_IN_NAPI,
	DEVICE_CONSUMER
};

#define SHARED_ROWS                                                                                \
	[CQ_CONSUMER] = "%cp_raw_cons", [CQ_MASK] = "^cp_ring_mask",                               \
	[CQ_PAGE] = "%cp_desc_ring[#]", [CQ_PAGES] = "^cp_nr_pages", [ROW_NAPI] = "bnapi.napi",    \
	[ROW_IRQ_DEV_ID] = "bnapi"

static uint64_t locate(const struct reading *reading, unsigned page_row, unsigned pages_row,
		       uint32_t size, uint32_t index)
{
	uint64_t pages = row_maybe(reading, pages_row, 0).value;

	if (!pages || size % pages)
		return 0;

	uint64_t page = row_maybe(reading, page_row, index / (size / pages)).value;

	return page ? page + index % (size / pages) * ENTRY_SIZE : 0;
}

static uint64_t locate_descriptor(const struct reading *reading, uint32_t index)
{
	return locate(reading, PAGE, PAGES, reading->descriptors.size, index);
}

static uint64_t locate_completion(const struct reading *reading, uint32_t index)
{
	return locate(reading, CQ_PAGE, CQ_PAGES, reading->completions.size, index);
}

/* Newer drivers let the indexes run on, and older ones mask them. */
static void read_both_rings(struct reading *reading)
{
	static const struct bits fields[] = { TYPE, HEX("opaque", 4, 4, 0, 0), VALID, { 0 } };
	uint32_t size = (uint32_t)row_number(reading, CQ_MASK, 0) + 1;
	uint64_t consumer = row_number(reading, CQ_CONSUMER, 0);

	ring_set_indexes(reading, row_number(reading, PRODUCER, 0) % reading->ring.size,
			 row_number(reading, CONSUMER, 0) % reading->ring.size);
	reading->descriptors.locate = locate_descriptor;
	reading->completions = (struct entries){ .size = size,
						 .stride = ENTRY_SIZE,
						 .next = size ? consumer % size : 0,
						 .locate = locate_completion,
						 .fields = fields };
	completions_count(reading, (struct bits)VALID, !(consumer & size));
}

static void read_tx(struct reading *reading)
{
	struct ring *ring = &reading->ring;

	read_both_rings(reading);

	struct maybe end = row_maybe(reading, DEVICE_CONSUMER, 0);
	struct maybe number = row_maybe(reading, NUMBER_IN_NAPI, 0);

	for (uint64_t at = 0, type; at < reading->completions_ready; at += 1 + type % 2) {
		uint64_t slot = completion_bits(reading, at, (struct bits)OPAQUE_SLOT) % ring->size;

		type = completion_bits(reading, at, (struct bits)TYPE);
		/* The rings of a NAPI's traffic classes may share its completion queue. */
		if (number.known &&
		    completion_bits(reading, at, (struct bits)OPAQUE_RING) != number.value)
			continue;
		/* A packet has two descriptors, and unless it was pushed one for each fragment. */
		if (type == TYPE_TX && row_maybe(reading, IS_PUSHED, slot).value)
			end = known(slot + 2);
		else if (type == TYPE_TX)
			end = known(slot + 2 + row_number(reading, FRAGMENTS, slot));
		else if (type == TYPE_TX_COALESCED)
			end = known(completion_bits(reading, at, (struct bits)COALESCED_CONSUMER));
	}
	ring->done = known(end.known ? ring_distance(reading, ring->consumer.value, end.value) : 0);
}

static uint64_t place_of_tx(struct reading *reading)
{
	return row_number(reading, PLACE, 0);
}

#define TX_ROWS                                                                                    \
	SHARED_ROWS, [ROW_RING] = "^tx_ring[@]",                                                   \
		     [ROW_CQ] = "tx_cpr bnapi.cp_ring.cp_ring_arr[1] bnapi.cp_ring",               \
		     [ROW_MASK] = "^tx_ring_mask", [PRODUCER] = "tx_prod", [CONSUMER] = "tx_cons", \
		     [PAGE] = "tx_desc_ring[#]", [PAGES] = "^tx_nr_pages"
#define TX_FIELDS LIST(bits, TYPE, NUMBER("len", 2, 2, 0, 0), HEX("opaque", 4, 4, 0, 0))

static const struct ring_layout tx = {
	.tx = true,
	.rows = { TX_ROWS, [PLACE] = "^tx_ring_map[@]", [ROW_SKB] = "tx_buf_ring[#].skb",
		  [FRAGMENTS] = "tx_buf_ring[#].nr_frags", [IS_PUSHED] = "tx_buf_ring[#].is_push",
		  [NUMBER_IN_NAPI] = "?tx_napi_idx", [DEVICE_CONSUMER] = "?tx_hw_cons" },
	.stride = ENTRY_SIZE,
	.fields = TX_FIELDS,
	.place = place_of_tx,
	.read = read_tx,
};

/* The versions differ in how they report an XDP frame, so only the indexes are read. */
static const struct ring_layout xdp = {
	.tx = true,
	.for_xdp = "xdp",
	.rows = { TX_ROWS, [ROW_COUNT] = "^tx_nr_rings_xdp" },
	.stride = ENTRY_SIZE,
	.fields = TX_FIELDS,
	.read = read_both_rings,
};

static void read_rx(struct reading *reading)
{
	uint64_t frames = 0;

	read_both_rings(reading);
	for (uint64_t at = 0, type; at < reading->completions_ready; at += 1 + type % 2) {
		type = completion_bits(reading, at, (struct bits)TYPE);
		frames += type == TYPE_RX || type == TYPE_RX_V3 || type == TYPE_TPA_START ||
			  type == TYPE_TPA_START_V3;
	}
	done_at_most_outstanding(reading, frames);
}

static const struct ring_layout rx = {
	.rows = { SHARED_ROWS, [ROW_COUNT] = "^rx_nr_rings", [ROW_RING] = "^rx_ring[@]",
		  [ROW_CQ] = "rx_cpr bnapi.cp_ring.cp_ring_arr[0] bnapi.cp_ring",
		  [ROW_MASK] = "^rx_ring_mask", [PRODUCER] = "rx_prod", [CONSUMER] = "rx_next_cons",
		  [PAGE] = "rx_desc_ring[#]", [PAGES] = "^rx_nr_pages" },
	.stride = ENTRY_SIZE,
	.fields = LIST(bits, TYPE, NUMBER("len", 2, 2, 0, 0), HEX("addr", 8, 8, 0, 0)),
	.read = read_rx,
};

static const struct driver bnxt = {
	.names = "bnxt_en",
	.log = LIST(log_row, { "TX timeout detected, starting reset task", LOG_HANG_AND_RESET },
		    { "Detected firmware fatal condition", LOG_DEVICE_ERROR },
		    { "Firmware not responding", LOG_DEVICE_ERROR },
		    { "Error (timeout: *) msg {", LOG_DEVICE_ERROR },
		    { "Resp cmpl intr err msg", LOG_DEVICE_ERROR },
		    { "bandoning msg*due to firmware status", LOG_DEVICE_ERROR },
		    { "hwrm_ring_free *failed", LOG_DEVICE_ERROR },
		    { "Firmware reset aborted", LOG_RESET_FAILED },
		    { "irmware reset event", LOG_RESET }, { "Invalid Tx completion", LOG_ERROR }),
	.reset_functions = "bnxt_reset_task bnxt_reset bnxt_fw_reset_task bnxt_fw_reset_close "
			   "bnxt_rx_ring_reset bnxt_close_nic __bnxt_close_nic bnxt_close",
	.module = "bnxt_en",
	.type = "bnxt",
	.xmit = "bnxt_start_xmit",
	.netdev = "dev",
	.firmware = "fw_ver_str",
	.flags = LIST(flag, FIXED_BIT("state", "BNXT_STATE_IN_FW_RESET", 4, RESETTING),
		      FIXED_BIT("state", "BNXT_STATE_ABORT_ERR", 5, FAILED),
		      FIXED_BIT("state", "BNXT_STATE_FW_FATAL_COND", 6, FAILED),
		      COUNTER("fw_reset_state", "fw_reset_state")),
	.layouts = { &tx, &rx, &xdp },
};
DRIVER(bnxt);
