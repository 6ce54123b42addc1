// SPDX-License-Identifier: GPL-2.0-or-later
/* ena's descriptors may lie in the device's memory, so only its completions are shown. */
#include "drivers/ring.h"

#define PHASE BIT("phase", 3, 0)

enum {
	CQ_BASE = ROW_OWN,
	CQ_SIZE,
	CQ_STRIDE,
	CQ_HEAD,
	CQ_PHASE,
	ID,
	FIRST_XDP
};

#define SHARED_ROWS                                                                                \
	[ROW_SIZE] = "ring_size", [ROW_CQ] = "ena_com_io_cq", [CQ_BASE] = "%cdesc_addr.virt_addr", \
	[CQ_SIZE] = "%q_depth", [CQ_STRIDE] = "%cdesc_entry_size_in_bytes", [CQ_HEAD] = "%head",   \
	[CQ_PHASE] = "%phase", [ROW_NAPI] = "napi", [ROW_IRQ] = "^irq_tbl[@+1].vector"

static void read_ring(struct reading *reading)
{
	static const struct bits tx_fields[] = { NUMBER("req_id", 0, 2, 0, 0), PHASE, { 0 } };
	static const struct bits rx_fields[] = {
		NUMBER("len", 4, 2, 0, 0), NUMBER("req_id", 6, 2, 0, 0), PHASE, { 0 }
	};
	uint32_t size = (uint32_t)row_number(reading, CQ_SIZE, 0);

	reading->completions =
		(struct entries){ .size = size,
				  .stride = (uint32_t)row_number(reading, CQ_STRIDE, 0),
				  .next = size ? row_number(reading, CQ_HEAD, 0) % size : 0,
				  .base = row_location(reading, CQ_BASE, 0),
				  .fields = reading->ring.tx ? tx_fields : rx_fields };
	completions_count(reading, (struct bits)PHASE, row_number(reading, CQ_PHASE, 0));
	done_at_most_outstanding(reading, reading->completions_ready);
}

static struct maybe nth_id(const struct reading *reading, uint64_t nth)
{
	const struct ring *ring = &reading->ring;
	struct maybe id = row_maybe(reading, ID, (ring->consumer.value + nth) % ring->size);

	return id.value < ring->size ? id : UNKNOWN;
}

/*
 * The device may finish packets in any order, and the driver puts up with some that it never does.
 * The ids between the indexes are those of the latest sends, as many as are outstanding. A packet
 * that is not among them was overtaken by one that has finished, and so is no sign of a stall.
 */
static void read_tx(struct reading *reading)
{
	struct ring *ring = &reading->ring;

	reading->damaged |= ring->size > UINT16_MAX;
	read_ring(reading);
	for (uint64_t i = 0; i < ring->outstanding.value && !reading->damaged; i++) {
		struct maybe id = nth_id(reading, i);

		if (!id.known)
			continue;
		if (known_zero(row_maybe(reading, ROW_SKB, id.value)))
			ring->unreported++;
		else
			ring->oldest_age =
				known_max(ring->oldest_age,
					  clock_age(reading->snapshot,
						    row_maybe(reading, ROW_STAMP, id.value)));
	}
	if (ring->unreported)
		lines_add(reading->target->scope, &reading->device->hardware.flags,
			  "%u overtaken by later packets on %s", ring->unreported, ring->name);
}

static void give_skb(const struct reading *reading, uint64_t id, skb_sink *sink, void *context)
{
	uint64_t skb = row_maybe(reading, ROW_SKB, id).value;

	if (skb)
		sink(context, skb, clock_age(reading->snapshot, row_maybe(reading, ROW_STAMP, id)));
}

/* First those that were overtaken, and then the latest sends, whose ids are in their order. */
static void each_skb(const struct reading *reading, skb_sink *sink, void *context)
{
	const struct ring *ring = &reading->ring;
	struct scope *scope = reading->target->scope;
	bool *is_latest = scope_array(scope, ring->size, bool);

	for (uint64_t nth = 0; nth < ring->outstanding.value; nth++) {
		struct maybe id = nth_id(reading, nth);

		is_latest[id.value] |= id.known;
	}
	for (uint32_t id = 0; id < ring->size; id++)
		if (!is_latest[id])
			give_skb(reading, id, sink, context);
	for (uint64_t nth = 0; nth < ring->outstanding.value; nth++) {
		struct maybe id = nth_id(reading, nth);

		if (id.known && is_latest[id.value]) {
			is_latest[id.value] = false;
			give_skb(reading, id.value, sink, context);
		}
	}
	scope_free(scope, is_latest);
}

static const struct ring_layout tx = {
	.tx = true,
	.rows = { SHARED_ROWS, [ROW_COUNT] = "^num_io_queues", [ROW_RING] = "^tx_ring[@]",
		  [ROW_PRODUCER] = "next_to_use", [ROW_CONSUMER] = "next_to_clean",
		  [ROW_SKB] = "tx_buffer_info[#].skb",
		  [ROW_STAMP] = "tx_buffer_info[#].last_jiffies tx_buffer_info[#].tx_sent_jiffies",
		  [ID] = "free_ids[#] free_tx_ids[#]" },
	.skbs_by_id = true,
	.knows_order = true,
	.read = read_tx,
	.each_skb = each_skb,
};

static const struct ring_layout rx = {
	.rows = { SHARED_ROWS, [ROW_COUNT] = "^num_io_queues", [ROW_RING] = "^rx_ring[@]",
		  [ROW_PRODUCER] = "ena_com_io_sq.tail",
		  [ROW_CONSUMER] = "ena_com_io_sq.next_to_comp" },
	.index_bits = 16,
	.flags = LIST(flag, COUNTER("rx_stats.page_alloc_fail", "page_alloc_fail")),
	.read = read_ring,
};

static uint64_t place_of_xdp(struct reading *reading)
{
	return row_number(reading, FIRST_XDP, 0) + reading->place;
}

static const struct ring_layout xdp = {
	.tx = true,
	.for_xdp = "xdp",
	.rows = { SHARED_ROWS, [ROW_COUNT] = "^xdp_num_queues", [ROW_RING] = "^tx_ring[@]",
		  [ROW_PRODUCER] = "next_to_use", [ROW_CONSUMER] = "next_to_clean",
		  [FIRST_XDP] = "^xdp_first_ring" },
	.place = place_of_xdp,
	.read = read_ring,
};

static const struct driver ena = {
	.names = "ena",
	/* A reset logs every counter as an error, and one of them is tx_timeout. */
	.log = LIST(log_row, { ": @: @$", LOG_REMARK }, { "Transmit time out", LOG_HANG },
		    { "TX q # is paused for too long", LOG_HANG },
		    /* One lost completion is enough for these, on a queue that works on. */
		    { "Found a Tx that wasn't completed on time, qid #,", LOG_ERROR },
		    { "TX hasn't completed, qid #,", LOG_ERROR },
		    { "new missed TX completions, qid: #,", LOG_ERROR },
		    { "lost tx completions is above the threshold", LOG_HANG },
		    { "Lost TX completions are above threshold*qid: #", LOG_HANG },
		    { "Lost TX completions are above *threshold", LOG_HANG },
		    { "Potential MSIX issue on Tx side Queue = #", LOG_IRQ_LOST },
		    { "Potential MSIX issue on Rx side", LOG_IRQ_LOST },
		    { "Keep alive watchdog timeout", LOG_DEVICE_ERROR },
		    { "admin queue is not in running state", LOG_DEVICE_ERROR },
		    /* This one follows whichever of the above asked for a reset. */
		    { "Trigger reset is on", LOG_RESET },
		    { "Device reset completed successfully", LOG_RESET_DONE },
		    { "Device reset completed, status: 0,", LOG_RESET_DONE },
		    { "Device reset completed, status: -", LOG_RESET_FAILED },
		    { "Reset attempt failed", LOG_RESET_FAILED }),
	.reset_functions = "ena_fw_reset_device ena_destroy_device ena_restore_device ena_down "
			   "ena_close",
	.traits = HAS_BACKEND | BACKEND_RUNS_ON,
	.module = "ena",
	.type = "ena_adapter",
	.netdev = "netdev",
	/* The other names here are those of Amazon's own releases. */
	.rx_missed = "dev_stats.rx_drops dev_stats.ka_stats.rx_drops,?persistent_ka_stats.rx_drops",
	.flags = LIST(flag, STATE_BIT("flags", "ENA_FLAG_TRIGGER_RESET", RESETTING),
		      STATE_BIT("flags", "ENA_FLAG_ONGOING_RESET", RESETTING),
		      COUNTER("reset_reason", "reset_reason"),
		      COUNTER("dev_stats.tx_timeout", "tx_timeout")),
	.layouts = { &tx, &rx, &xdp },
};
DRIVER(ena);
