// SPDX-License-Identifier: GPL-2.0-or-later
#include "drivers/ring.h"

/* The index has as many bits as the largest ring of its device needs. */
#define SMALL_RING 4096

enum {
	CQ_BASE = ROW_OWN,
	CQ_SIZE,
	CQ_STRIDE,
	CQ_NEXT,
	CQ_COLOR,
	RX_COUNT,
	FIRST_BUFFER
};

#define SHARED_ROWS                                                                                \
	[ROW_SIZE] = "ring.desc_count", [ROW_PRODUCER] = "to_use.index",                           \
	[ROW_CONSUMER] = "to_clean.index", [ROW_DESCRIPTORS] = "ring.descs", [ROW_CQ] = "^cq[#]",  \
	[CQ_BASE] = "%ring.descs", [CQ_SIZE] = "%ring.desc_count",                                 \
	[CQ_STRIDE] = "%ring.desc_size", [CQ_NEXT] = "%to_clean", [CQ_COLOR] = "%last_color",      \
	[ROW_NAPI] = "^napi[#]", [ROW_IRQ_DEV_ID] = "^napi[#]"
#define FIELDS LIST(bits, HEX("addr", 0, 8, 0, 0), NUMBER("len", 8, 2, 0, 14))

static const char *const buffer_members[] = { "os_buf", "next", NULL };

enum {
	SKB,
	NEXT
};

/* The top bit of an entry's last byte has changed if the device has written it. */
static uint64_t read_completions(struct reading *reading)
{
	static const struct bits fields[] = { NUMBER("completed_index", 0, 2, 0, 12), { 0 } };
	uint64_t stride = row_number(reading, CQ_STRIDE, 0);

	reading->damaged |= !stride || stride > UINT8_MAX;
	reading->completions = (struct entries){ .size = (uint32_t)row_number(reading, CQ_SIZE, 0),
						 .stride = (uint32_t)stride,
						 .next = (uint32_t)row_number(reading, CQ_NEXT, 0),
						 .base = row_location(reading, CQ_BASE, 0),
						 .fields = fields };
	return completions_count(reading, (struct bits)BIT("color", (uint8_t)(stride - 1), 7),
				 !row_number(reading, CQ_COLOR, 0));
}

/* The completion queues and the NAPIs of the receive queues come first. */
static uint64_t place_of_tx(struct reading *reading)
{
	reading->second_place = row_number(reading, RX_COUNT, 0) + reading->place;
	return reading->place;
}

static void read_tx(struct reading *reading)
{
	struct ring *ring = &reading->ring;
	struct bits index = NUMBER("completed_index", 0, 2, 0, ring->size > SMALL_RING ? 14 : 12);
	uint64_t last = read_completions(reading);

	done_up_to(reading, reading->completions_ready
				    ? (entry_bits(reading, &reading->completions, last, index) +
				       1) % ring->size
				    : ring->consumer.value);
}

static void each_skb(const struct reading *reading, skb_sink *sink, void *context)
{
	struct object buffer = object_element(row_object(reading, FIRST_BUFFER, 0), 0);

	for (uint64_t i = 0; buffer.address && i < reading->ring.outstanding.value; i++) {
		uint64_t skb = object_number(object_get(buffer, buffer_members[SKB])).value;

		if (skb)
			sink(context, skb, NO_TIME);
		buffer.address = object_number(object_get(buffer, buffer_members[NEXT])).value;
	}
}

static const struct ring_layout tx = {
	.tx = true,
	.rows = { SHARED_ROWS, [ROW_COUNT] = "^wq_count", [ROW_RING] = "^wq[@].vwq ^wq[@]",
		  [RX_COUNT] = "^rq_count", [FIRST_BUFFER] = "to_clean" },
	.members_of = { FIRST_BUFFER, buffer_members },
	.stride = 16,
	.fields = FIELDS,
	.place = place_of_tx,
	.read = read_tx,
	.each_skb = each_skb,
};

static uint64_t place_of_rx(struct reading *reading)
{
	reading->second_place = reading->place;
	return reading->place;
}

static void read_rx(struct reading *reading)
{
	read_completions(reading);
	done_at_most_outstanding(reading, reading->completions_ready);
}

static const struct ring_layout rx = {
	.rows = { SHARED_ROWS, [ROW_COUNT] = "^rq_count", [ROW_RING] = "^rq[@].vrq ^rq[@]" },
	.stride = 16,
	.fields = FIELDS,
	.place = place_of_rx,
	.read = read_rx,
};

static const struct driver enic = {
	.names = "enic",
	.log = LIST(log_row, { "WQ[#] error_status", LOG_ERROR },
		    { "RQ[@] error_status", LOG_RX_FAULT },
		    { "vNIC * reset failed", LOG_RESET_FAILED },
		    { "Timedout devcmd", LOG_DEVICE_ERROR },
		    { "devcmd @ timed out", LOG_DEVICE_ERROR }),
	.reset_functions = "enic_reset enic_tx_hang_reset enic_stop",
	.traits = PROMPT_TX_CLEAN,
	.module = "enic",
	.type = "enic",
	.netdev = "netdev",
	.layouts = { &tx, &rx },
};
DRIVER(enic);
