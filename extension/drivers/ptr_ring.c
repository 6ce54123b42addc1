// SPDX-License-Identifier: GPL-2.0-or-later
/* tun and veth, whose rings hold pointers that a task or a NAPI takes. */
#include "drivers/ring.h"

#define IS_XDP_FRAME 1
/* The consumer clears the slots that it has read in batches of two cache lines. */
#define MAX_BATCH 64
#define SLOTS_PER_READ 512

enum {
	PRODUCER = ROW_OWN,
	CONSUMER
};

#define PTR_RING_ROWS                                                                              \
	[ROW_SIZE] = "size", [PRODUCER] = "producer", [CONSUMER] = "consumer_head",                \
	[ROW_DESCRIPTORS] = "queue", [ROW_SKB] = "queue[#]", [ROW_NOT_SKB] = "queue[#]"

static uint64_t count_used_slots(struct reading *reading)
{
	struct target *target = reading->target;
	size_t word = target->word_size;
	uint64_t size = reading->ring.size, used = 0;

	for (uint64_t done = 0; done < size && !reading->damaged; done += SLOTS_PER_READ) {
		unsigned char slots[SLOTS_PER_READ * 8];
		size_t part = min_u64(size - done, SLOTS_PER_READ);

		reading->damaged |= !target_read(target, reading->descriptors.base + done * word,
						 slots, part * word);
		for (size_t i = 0; i < part && !reading->damaged; i++)
			used += load_uint(slots + i * word, word, false) != 0;
	}
	return used;
}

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

	/* The kernel goes by the slots, so they must bear the indexes out, but for one in motion.
	 */
	uint64_t used = count_used_slots(reading);

	reading->damaged |= used + 1 < ring->outstanding.value ||
			    used > ring->outstanding.value + MAX_BATCH + 1;
	/* What was sent waits for its reader, and what was received is there to be polled. */
	ring->done = ring->tx ? known(0) : ring->outstanding;
}

static const struct ring_layout tun_tx = {
	.tx = true,
	.rows = { PTR_RING_ROWS, [ROW_COUNT] = "^numqueues", [ROW_RING] = "^tfiles[@].tx_ring" },
	.sized_by_tx_queue_len = true,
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
