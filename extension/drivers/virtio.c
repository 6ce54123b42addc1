// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * virtio_net, with split and packed rings. It is read through the types of virtio_ring alone,
 * which many kernels have built in.
 */
#include "drivers/ring.h"
#include "netdev/tables.h"

#define VIRTIO_F_VERSION_1 32
#define WRAP_BIT 15
/* A token is an skb unless a tag in its low bits makes it an XDP frame or an AF_XDP buffer. */
#define TAG_MASK UINT64_C(3)

enum {
	LAYOUT = ROW_OWN,
	FEATURES,
	FREE,
	LAST_USED,
	TOKEN,
	AVAIL,
	USED,
	NEXT_AVAIL,
	OLD_WRAP_COUNTER,
	CHAIN_LENGTH
};

/* Newer kernels number the forms of a ring, and older ones have a bool for the first bit. */
enum {
	IS_PACKED = 1,
	IS_IN_ORDER = 2
};

#define SHARED_ROWS                                                                                \
	[LAYOUT] = "?layout packed_ring", [FEATURES] = "vq.vdev.features", [FREE] = "vq.num_free", \
	[LAST_USED] = "last_used_idx", [ROW_IRQ_DEV_ID] = "vq"

/* Only legacy rings are in the byte order of the guest. */
static bool is_big_endian(const struct reading *reading)
{
	return reading->target->big_endian &&
	       !object_bit(row_object(reading, FEATURES, 0), VIRTIO_F_VERSION_1).value;
}

static struct maybe shared_u16(const struct reading *reading, unsigned row, uint64_t offset)
{
	uint64_t base = object_location(row_object(reading, row, 0));

	return bits_read(reading->target, base ? base + offset : 0,
			 (struct bits){ .size = 2, .big_endian = is_big_endian(reading) });
}

/* Both shared rings have 16 bits of flags, then the index, then the entries. */
static struct maybe head_at(const struct reading *reading, uint64_t index)
{
	return shared_u16(reading, AVAIL, 4 + 2 * (index % reading->ring.size));
}

static uint64_t locate_head(const struct reading *reading, uint32_t index)
{
	struct maybe head = head_at(reading, index);

	return head.known && head.value < reading->ring.size
		       ? reading->descriptors.base + head.value * reading->descriptors.stride
		       : 0;
}

static void read_split(struct reading *reading)
{
	static const struct bits used_fields[] = { NUMBER("id", 0, 4, 0, 0),
						   NUMBER("len", 4, 4, 0, 0),
						   { 0 } };
	struct ring *ring = &reading->ring;
	struct maybe avail = shared_u16(reading, AVAIL, 2);

	ring->free = known(row_number(reading, FREE, 0));
	ring->device_index = shared_u16(reading, USED, 2);
	ring_set_indexes(reading, avail.value, row_number(reading, LAST_USED, 0));
	ring->done = known(ring_distance(reading, ring->consumer.value, ring->device_index.value));
	/* Each buffer takes a descriptor at least, and so a page of zeros does not pass for idle.
	 */
	reading->damaged |= !avail.known || !ring->device_index.known ||
			    ring->free.value + ring->outstanding.value > ring->size + 1U;
	reading->descriptors.locate = locate_head;
	reading->completions = (struct entries){ .size = ring->size,
						 .stride = 8,
						 .next = reading->descriptors.next,
						 .base = row_location(reading, USED, 0) + 4,
						 .fields = used_fields };
	reading->completions_ready = (uint32_t)ring->done.value;
	if (is_big_endian(reading))
		reading->descriptors.fields = reading->completions.fields = NULL;
}

static void emit_token(const struct reading *reading, uint64_t id, skb_sink *sink, void *context)
{
	uint64_t token = row_maybe(reading, TOKEN, id).value, tag = token & TAG_MASK;
	/* An orphaned skb has tag 1 since the tags are an enum, and had bit 1 before. */
	struct maybe orphan = tag ? target_module_enumerator(reading->target, "virtio_net",
							     "VIRTNET_XMIT_TYPE_SKB_ORPHAN")
				  : UNKNOWN;

	if (token && (!tag || (orphan.known && tag == orphan.value) ||
		      (tag == 2 && !orphan.known &&
		       target_module_type_size(reading->target, "virtio_net", "virtnet_info"))))
		sink(context, token & ~TAG_MASK, NO_TIME);
}

/* The device may finish buffers in any order, so the latest offer of each head is what counts. */
static void each_split_skb(const struct reading *reading, skb_sink *sink, void *context)
{
	const struct ring *ring = &reading->ring;
	struct scope *scope = reading->target->scope;
	VEC(uint64_t) heads = { 0 };
	struct map seen = { 0 };

	for (uint32_t back = 1;
	     ring->tx && back <= ring->size && heads.count < ring->outstanding.value; back++) {
		struct maybe head = head_at(reading, (uint16_t)(ring->producer.value - back));

		if (head.known && head.value < ring->size && map_mark(scope, &seen, head.value) &&
		    row_maybe(reading, TOKEN, head.value).value)
			*vec_push(scope, &heads) = head.value;
	}
	while (heads.count)
		emit_token(reading, heads.items[--heads.count], sink, context);
	map_clear(scope, &seen);
}

static const struct ring_layout split = {
	.rows = { SHARED_ROWS, [ROW_SIZE] = "split.vring.num vring.num",
		  [ROW_DESCRIPTORS] = "split.vring.desc vring.desc",
		  [AVAIL] = "split.vring.avail vring.avail", [USED] = "split.vring.used vring.used",
		  [TOKEN] = "split.desc_state[#].data desc_state[#].data" },
	.index_bits = 16,
	.stride = 16,
	.fields = LIST(bits, HEX("addr", 0, 8, 0, 0), NUMBER("len", 8, 4, 0, 0),
		       HEX("flags", 12, 2, 0, 0), NUMBER("next", 14, 2, 0, 0)),
	.flags = LIST(flag, IS_SET("broken", "broken", FAILED)),
	.read = read_split,
	.each_skb = each_split_skb,
};

#define PACKED_ID NUMBER("id", 12, 2, 0, 0)
#define PACKED_AVAIL BIT("avail", 14, 7)
#define PACKED_USED BIT("used", 15, 7)

static bool is_used(struct reading *reading, uint64_t at, bool wrap_counter)
{
	const struct entries *descriptors = &reading->descriptors;
	bool expected = wrap_counter ^ (at >= descriptors->size);

	return entry_bits(reading, descriptors, at, (struct bits)PACKED_AVAIL) == expected &&
	       entry_bits(reading, descriptors, at, (struct bits)PACKED_USED) == expected;
}

static void read_packed(struct reading *reading)
{
	struct ring *ring = &reading->ring;
	uint64_t last_used = row_number(reading, LAST_USED, 0);
	struct maybe old_counter = row_maybe(reading, OLD_WRAP_COUNTER, 0);
	bool wrap_counter = old_counter.known ? old_counter.value : last_used >> WRAP_BIT;
	bool in_order = row_maybe(reading, LAYOUT, 0).value & IS_IN_ORDER;

	ring_set_indexes(reading, row_number(reading, NEXT_AVAIL, 0),
			 last_used & ((1U << WRAP_BIT) - 1));
	ring->free = known(row_number(reading, FREE, 0));
	/* Equal indexes are a full ring too. */
	if (!ring->free.value)
		ring->outstanding.value = ring->size;
	ring->done = known(0);
	while (!reading->damaged && ring->done.value < ring->outstanding.value) {
		uint64_t at = ring->consumer.value + ring->done.value;
		uint64_t id =
			entry_bits(reading, &reading->descriptors, at, (struct bits)PACKED_ID);

		if (!is_used(reading, at, wrap_counter))
			break;

		uint64_t length = id < ring->size ? row_number(reading, CHAIN_LENGTH, id) : 0;

		/* In order, an id is a place in the ring, and stands for all before it too. */
		ring->done.value += length + (in_order ? ring_distance(reading, at, id) : 0);
		reading->damaged |= !length;
	}
	if (ring->size)
		ring->device_index = known((ring->consumer.value + ring->done.value) % ring->size);
}

static void each_packed_skb(const struct reading *reading, skb_sink *sink, void *context)
{
	const struct ring *ring = &reading->ring;
	struct map seen = { 0 };

	/* Every descriptor of a chain has the chain's id. */
	for (uint64_t i = 0; ring->tx && i < ring->outstanding.value; i++) {
		struct maybe id = bits_read(
			reading->target,
			entry_address(reading, &reading->descriptors, ring->consumer.value + i),
			(struct bits)PACKED_ID);

		if (id.known && id.value < ring->size &&
		    map_mark(reading->target->scope, &seen, id.value))
			emit_token(reading, id.value, sink, context);
	}
	map_clear(reading->target->scope, &seen);
}

static const struct ring_layout packed = {
	.rows = { SHARED_ROWS, [ROW_SIZE] = "packed.vring.num",
		  [ROW_DESCRIPTORS] = "packed.vring.desc", [NEXT_AVAIL] = "packed.next_avail_idx",
		  [OLD_WRAP_COUNTER] = "?packed.used_wrap_counter",
		  [TOKEN] = "packed.desc_state[#].data",
		  [CHAIN_LENGTH] = "packed.desc_state[#].num" },
	.stride = 16,
	.fields = LIST(bits, HEX("addr", 0, 8, 0, 0), NUMBER("len", 8, 4, 0, 0), PACKED_ID,
		       PACKED_AVAIL, PACKED_USED),
	.flags = LIST(flag, IS_SET("broken", "broken", FAILED)),
	.read = read_packed,
	.each_skb = each_packed_skb,
};

/* With napi_tx=0 the transmit NAPIs have no weight, and old kernels have none. */
static bool cleans_lazily(const struct net_device *device)
{
	bool has_idle_napis = false, has_two_kinds = false;

	vec_each(napi, &device->napis) {
		has_idle_napis |= known_zero(napi->weight);
		has_two_kinds |= !same_text(napi->poll, device->napis.items[0].poll);
	}
	return has_idle_napis || !has_two_kinds;
}

static int lowest_first(const void *a, const void *b)
{
	return compare_u64(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* The queues of each direction are one array, so their NAPIs lie in the order of the queues. */
static struct addresses napis_of(const struct reading *reading, const char *poll)
{
	struct addresses found = { 0 };

	vec_each(napi, &reading->device->napis)
		if (same_text(napi->poll, poll))
			*vec_push(reading->target->scope, &found) = napi->address;
	vec_sort(&found, lowest_first);
	return found;
}

/* Without a vector for each, the queues share one, or a legacy interrupt. */
static int32_t shared_irq(const struct net_device *device)
{
	vec_each(line, &device->irqs)
		if (line->name && (strstr(line->name, "-virtqueues") ||
				   same_text(line->name, device->bus_address)))
			return line->number;
	return NO_INDEX;
}

static void read_queue(struct reading reading, uint64_t vq, const struct addresses napis[2])
{
	struct ring *ring = &reading.ring;

	reading.base.address = vq;
	reading.base.behind_null = false;
	reading.layout = &split;
	ring->name = object_text(object_get(reading.base, "vq.name"));
	if (!ring->name) {
		rings_fail(&reading);
		return;
	}
	ring->tx = starts_with(ring->name, "output.");
	ring->queue = NO_INDEX;
	if (ring->tx || starts_with(ring->name, "input.")) {
		unsigned long queue = strtoul(strchr(ring->name, '.') + 1, NULL, 10);

		if (queue < reading.device->queue_count.value)
			ring->queue = (int32_t)queue;
		ring->napi = vec_get(&napis[ring->tx], queue);
	}
	ring_read(&reading, row_maybe(&reading, LAYOUT, 0).value & IS_PACKED ? &packed : &split, 0);
}

static void read_xdp_counts(struct target *target, struct net_device *device)
{
	struct object info = module_object(target, "virtio_net", "virtnet_poll", "virtnet_info",
					   device_private(target, device));
	struct hardware *hardware = &device->hardware;
	struct maybe count = object_read(info, "curr_queue_pairs");

	hardware->xdp_packets.known = hardware->xdp_drops.known = count.value;
	for (uint64_t i = 0; i < count.value; i++) {
		struct maybe packets =
			object_number(object_find(info, "rq[#].stats.xdp_packets", i));
		struct maybe drops = object_number(object_find(info, "rq[#].stats.xdp_drops", i));

		if (!packets.known || !drops.known) {
			hardware->xdp_packets = hardware->xdp_drops = UNKNOWN;
			return;
		}
		hardware->xdp_packets.value += packets.value;
		hardware->xdp_drops.value += drops.value;
	}
}

static void read_device(struct reading *reading)
{
	struct target *target = reading->target;
	struct net_device *device = reading->device;
	struct hardware *hardware = &device->hardware;
	struct addresses queues = { 0 };

	hardware->traits |= cleans_lazily(device) ? LAZY_TX_CLEAN : PROMPT_TX_CLEAN;
	if (device->has_xdp)
		read_xdp_counts(target, device);
	if (!reading->private.type)
		return;

	struct addresses napis[2] = { napis_of(reading, "virtnet_poll"),
				      napis_of(reading, "virtnet_poll_tx") };
	uint64_t parent = field_pointer(target, device->address, DEV_PARENT);
	uint64_t head = field_address(target, field_container(target, parent, VIRTIO_DEVICE),
				      VIRTIO_QUEUES);

	if (!list_collect(target, head, VQ_LINK, MAX_PER_DEVICE, &queues) || !queues.count)
		rings_fail(reading);
	vec_each(vq, &queues)
		read_queue(*reading, *vq, napis);
	vec_each(ring, &hardware->rings)
		if (ring->irq == NO_INDEX && ring->queue != NO_INDEX)
			ring->irq = shared_irq(device);
}

static const struct driver virtio_net = {
	.names = "virtio_net",
	.log = LIST(log_row, { "TX timeout on queue: #,", LOG_HANG },
		    { "is not a head!", LOG_DEVICE_ERROR },
		    { ":id * out of range", LOG_DEVICE_ERROR },
		    { "Unexpected TXQ (#) queue failure", LOG_ERROR }),
	.reset_functions = "virtnet_close virtnet_freeze_down virtnet_tx_resize virtnet_rx_resize "
			   "virtnet_disable_queue_pair virtqueue_resize virtio_reset_device",
	.traits = CLEANS_ON_SEND | HAS_BACKEND | RESET_COMPLETES,
	.module = "virtio_ring",
	.type = "vring_virtqueue",
	.layouts = { &split, &packed },
	.read = read_device,
};
DRIVER(virtio_net);
