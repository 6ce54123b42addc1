// SPDX-License-Identifier: GPL-2.0-or-later
/* tun and veth, whose rings hold pointers that a task or a NAPI takes. */
#include "drivers/ring.h"

#define IS_XDP_FRAME 1

enum {
	PRODUCER = ROW_OWN,
	CONSUMER
};

#define PTR_RING_ROWS                                                                              \
	[ROW_SIZE] = "size", [PRODUCER] = "producer", [CONSUMER] = "consumer_head",                \
	[ROW_DESCRIPTORS] = "queue", [ROW_SKB] = "queue[#]", [ROW_NOT_SKB] = "queue[#]"

static void read_pointers(struct reading *reading)
{
	struct ring *ring = &reading->ring;
	uint64_t producer = row_number(reading, PRODUCER, 0);
	uint64_t consumer = row_number(reading, CONSUMER, 0);

	/* Either may stand at the size for a moment. */
	ring_set_indexes(reading, producer == ring->size ? 0 : producer,
			 consumer == ring->size ? 0 : consumer);
	reading->descriptors.stride = (uint32_t)reading->target->word_size;
	if (!ring->outstanding.value && row_number(reading, ROW_SKB, ring->consumer.value))
		ring->outstanding.value = ring->size;
	ring->is_full =
		ring->outstanding.value && row_number(reading, ROW_SKB, ring->producer.value);
	/* What was sent waits for its reader, and what was received is there to be polled. */
	ring->done = ring->tx ? known(0) : ring->outstanding;
}

static const struct ring_layout tun_tx = {
	.tx = true,
	.rows = { PTR_RING_ROWS, [ROW_COUNT] = "^numqueues", [ROW_RING] = "^tfiles[@].tx_ring" },
	.may_have_no_slots = true,
	.not_skb_mask = IS_XDP_FRAME,
	.read = read_pointers,
};

static const struct driver tun = {
	.names = "tun",
	.traits = SOFTWARE_RINGS,
	.module = "tun",
	.type = "tun_struct",
	.netdev = "dev",
	.layouts = { &tun_tx },
};
DRIVER(tun);

static const struct ring_layout veth_rx = {
	.rows = { PTR_RING_ROWS, [ROW_COUNT] = "^rq[0].dev.real_num_rx_queues",
		  [ROW_RING] = "^rq[@].xdp_ring", [ROW_NAPI] = "^rq[@].xdp_napi" },
	.not_skb_mask = IS_XDP_FRAME,
	.read = read_pointers,
};

/* Only XDP or GRO gives a veth its NAPIs and their rings. */
static bool veth_has_rings(const struct net_device *device)
{
	return device->napis.count && device->up.value;
}

static const struct driver veth = {
	.names = "veth",
	.traits = SOFTWARE_RINGS,
	.module = "veth",
	.type = "veth_priv",
	.netdev = "rq[0].dev",
	.layouts = { &veth_rx },
	.has_rings = veth_has_rings,
};
DRIVER(veth);
