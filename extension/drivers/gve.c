// SPDX-License-Identifier: GPL-2.0-or-later
/* gve has two formats of queue. GQI counts descriptors, and DQO packets, which finish in any order.
 */
#include "drivers/ring.h"

#define FIRST_DQO_FORMAT 3
#define SEQUENCE NUMBER("seqno", 63, 1, 0, 3)
#define SEQUENCE_NUMBERS 7
#define TX_TYPE NUMBER("type", 1, 1, 3, 3)
#define TX_GENERATION BIT("generation", 1, 7)
#define RX_GENERATION BIT("generation", 5, 6)
#define TYPE_MISS 1
#define TYPE_PACKET 2
#define PENDING_DATA_COMPL 1

enum {
	FORMAT = ROW_OWN,
	BLOCK,
	RESOURCES,
	COUNTER_AT,
	NEXT_SEQUENCE,
	CQ_BASE,
	CQ_MASK,
	CQ_HEAD,
	CQ_GENERATION,
	PACKET_STATE,
	FIRST_XDP
};

#define SHARED_ROWS                                                                                \
	[FORMAT] = "?^queue_format", [ROW_NAPI] = "^ntfy_blocks[#].napi",                          \
	[ROW_IRQ_DEV_ID] = "^ntfy_blocks[#]"
#define TX_ROWS SHARED_ROWS, [ROW_RING] = "^tx[@]", [BLOCK] = "^tx[@].ntfy_id"
#define RX_ROWS                                                                                    \
	SHARED_ROWS, [ROW_COUNT] = "^rx_cfg.num_queues", [ROW_RING] = "^rx[@]",                    \
		     [BLOCK] = "^rx[@].ntfy_id"
#define GQI_TX_ROWS                                                                                \
	TX_ROWS, [ROW_MASK] = "mask", [ROW_PRODUCER] = "req", [ROW_CONSUMER] = "done",             \
		 [ROW_DESCRIPTORS] = "desc", [RESOURCES] = "q_resources",                          \
		 [COUNTER_AT] = "^counter_array[#]"
#define GQI_TX_FIELDS                                                                              \
	LIST(bits, HEX("type_flags", 0, 1, 0, 0), BE_NUMBER("len", 4, 2), BE_HEX("seg_addr", 8, 8))

static bool is_dqo(struct reading *reading)
{
	return row_maybe(reading, FORMAT, 0).value >= FIRST_DQO_FORMAT;
}

static bool is_gqi(struct reading *reading)
{
	return !is_dqo(reading);
}

static uint64_t find_block(struct reading *reading)
{
	reading->second_place = row_number(reading, BLOCK, 0);
	return reading->place;
}

static void read_gqi_tx(struct reading *reading)
{
	uint64_t counter =
		row_bits(reading, RESOURCES, 0, (struct bits)BE_NUMBER("counter_index", 4, 4));

	done_up_to(reading,
		   row_bits(reading, COUNTER_AT, counter, (struct bits)BE_NUMBER("counter", 0, 4)));
}

static const struct ring_layout gqi_tx = {
	.tx = true,
	.rows = { GQI_TX_ROWS, [ROW_SKB] = "info[#].skb" },
	.index_bits = 32,
	.stride = 16,
	.fields = GQI_TX_FIELDS,
	.exists = is_gqi,
	.place = find_block,
	.read = read_gqi_tx,
};

/* The sequence numbers run from 1 to 7, so that those of the lap before never fit. */
static void read_gqi_rx(struct reading *reading)
{
	const struct entries *descriptors = &reading->descriptors;
	uint64_t expected = row_number(reading, NEXT_SEQUENCE, 0), done = 0;

	while (done < reading->ring.outstanding.value && !reading->damaged &&
	       entry_bits(reading, descriptors, descriptors->next + done, (struct bits)SEQUENCE) ==
		       expected) {
		expected = expected % SEQUENCE_NUMBERS + 1;
		done++;
	}
	reading->ring.done = known(done);
}

static const struct ring_layout gqi_rx = {
	.rows = { RX_ROWS, [ROW_MASK] = "mask", [ROW_PRODUCER] = "fill_cnt", [ROW_CONSUMER] = "cnt",
		  [ROW_DESCRIPTORS] = "desc.desc_ring", [NEXT_SEQUENCE] = "desc.seqno" },
	.index_bits = 32,
	.stride = 64,
	.fields = LIST(bits, BE_NUMBER("len", 60, 2), SEQUENCE),
	.exists = is_gqi,
	.place = find_block,
	.read = read_gqi_rx,
};

/* The driver keeps the generation of the entries that it has already seen. */
static void count_completions(struct reading *reading, uint32_t stride, const struct bits *fields)
{
	reading->completions =
		(struct entries){ .size = (uint32_t)row_number(reading, CQ_MASK, 0) + 1,
				  .stride = stride,
				  .next = (uint32_t)row_number(reading, CQ_HEAD, 0),
				  .base = row_location(reading, CQ_BASE, 0),
				  .fields = fields };
	completions_count(reading, fields[0], !row_number(reading, CQ_GENERATION, 0));
}

/* An idle ring keeps descriptors that the device has not reported, so its indexes say nothing. */
static void read_dqo_tx(struct reading *reading)
{
	static const struct bits fields[] = {
		TX_GENERATION, TX_TYPE, NUMBER("tag", 2, 2, 0, 0), { 0 }
	};
	struct ring *ring = &reading->ring;
	uint64_t finished = 0;

	ring->outstanding = known(0);
	reading->damaged |= ring->size > INT16_MAX;
	for (uint64_t id = 0; id < ring->size && !reading->damaged; id++)
		ring->outstanding.value +=
			row_number(reading, PACKET_STATE, id) == PENDING_DATA_COMPL;
	count_completions(reading, 8, fields);
	for (uint64_t nth = 0; nth < reading->completions_ready; nth++) {
		uint64_t type = completion_bits(reading, nth, (struct bits)TX_TYPE);

		finished += type == TYPE_PACKET || type == TYPE_MISS;
	}
	done_at_most_outstanding(reading, finished);
}

static const struct ring_layout dqo_tx = {
	.tx = true,
	.rows = { TX_ROWS, [ROW_SIZE] = "?dqo.num_pending_packets",
		  [ROW_SKB] = "?dqo.pending_packets[#].skb",
		  [ROW_NOT_SKB] = "?dqo.pending_packets[#].type",
		  [PACKET_STATE] = "?dqo.pending_packets[#].state", [CQ_BASE] = "?dqo.compl_ring",
		  [CQ_MASK] = "?dqo.complq_mask", [CQ_HEAD] = "?dqo_compl.head",
		  [CQ_GENERATION] = "?dqo_compl.cur_gen_bit" },
	.not_skb_mask = UINT64_MAX,
	.skbs_by_id = true,
	.exists = is_dqo,
	.place = find_block,
	.read = read_dqo_tx,
};

static void read_dqo_rx(struct reading *reading)
{
	static const struct bits fields[] = { RX_GENERATION,
					      NUMBER("packet_len", 4, 2, 0, 14),
					      { 0 } };

	count_completions(reading, 32, fields);
	done_at_most_outstanding(reading, reading->completions_ready);
}

static const struct ring_layout dqo_rx = {
	.rows = { RX_ROWS, [ROW_MASK] = "?dqo.bufq.mask", [ROW_PRODUCER] = "?dqo.bufq.tail",
		  [ROW_CONSUMER] = "?dqo.bufq.head", [CQ_BASE] = "?dqo.complq.desc_ring",
		  [CQ_MASK] = "?dqo.complq.mask", [CQ_HEAD] = "?dqo.complq.head",
		  [CQ_GENERATION] = "?dqo.complq.cur_gen_bit" },
	.exists = is_dqo,
	.place = find_block,
	.read = read_dqo_rx,
};

static uint64_t place_of_xdp(struct reading *reading)
{
	reading->place += row_number(reading, FIRST_XDP, 0);
	return find_block(reading);
}

static const struct ring_layout gqi_xdp = {
	.tx = true,
	.for_xdp = "xdp",
	.rows = { GQI_TX_ROWS, [ROW_COUNT] = "?^tx_cfg.num_xdp_queues ^num_xdp_queues",
		  [FIRST_XDP] = "^tx_cfg.num_queues" },
	.index_bits = 32,
	.stride = 16,
	.fields = GQI_TX_FIELDS,
	.exists = is_gqi,
	.place = place_of_xdp,
	.read = read_gqi_tx,
};

static const struct driver gve = {
	.names = "gve gvnic",
	.log = LIST(log_row, { "Timeout on tx queue, #", LOG_HANG },
		    { "Performing reset", LOG_RESET }, { "Reset failed", LOG_RESET_FAILED },
		    { "AQ commands timed out", LOG_DEVICE_ERROR },
		    { ", scheduling reset", LOG_RX_FAULT }),
	.reset_functions = "gve_reset gve_reset_and_teardown gve_reset_recovery gve_close",
	.traits = HAS_BACKEND | BACKEND_RUNS_ON,
	.module = "gve",
	.type = "gve_priv",
	.netdev = "dev",
	.flags = LIST(
		flag, FIXED_BIT("service_task_flags", "GVE_PRIV_FLAGS_DO_RESET", 1, NOTED),
		FIXED_BIT("service_task_flags", "GVE_PRIV_FLAGS_RESET_IN_PROGRESS", 2, RESETTING),
		COUNTER("tx_timeo_cnt", "tx_timeo_cnt"), COUNTER("reset_cnt", "reset_cnt")),
	.layouts = { &gqi_tx, &dqo_tx, &gqi_rx, &dqo_rx, &gqi_xdp },
};
DRIVER(gve);
