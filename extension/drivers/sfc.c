// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A channel of sfc has a hardware queue for each kind of checksum offload. They serve one queue of
 * the stack, and so are shown as one ring. Both directions report in the channel's event queue.
 */
#include "drivers/ring.h"

#define EVENT_CODE NUMBER("code", 7, 1, 4, 4)
#define TX_INDEX NUMBER("index", 0, 2, 0, 0)
#define TX_LABEL NUMBER("label", 2, 1, 0, 5)
#define CODE_RX 0
#define CODE_TX 2
#define REVISION_EF10 4
#define BUFFER_HAS_SKB 2
#define BUFFER_IS_OPTION 0x10
#define MAX_QUEUES_IN_CHANNEL 8
#define MAX_DESCRIPTORS 65536

enum {
	EVENTS = ROW_OWN,
	EVENT_MASK,
	NEXT_EVENT,
	REVISION,
	FIRST_CHANNEL,
	QUEUES,
	QUEUE
};

#define SHARED_ROWS                                                                                \
	[ROW_RING] = "^channel[@]", [EVENTS] = "eventq.addr eventq.buf.addr",                      \
	[EVENT_MASK] = "eventq_mask", [NEXT_EVENT] = "eventq_read_ptr", [ROW_NAPI] = "napi_str",   \
	[ROW_IRQ] = "irq"

static const char *const queue_members[] = { "initialised",   "timestamping",
					     "ptr_mask",      "insert_count",
					     "read_count",    "buffer[#].flags",
					     "buffer[#].skb", NULL };

enum {
	IN_USE,
	TIMESTAMPING,
	MASK,
	INSERTED,
	READ,
	FLAGS,
	SKB
};

struct hardware_queue {
	struct object object;
	uint64_t size, first, outstanding;
};

static uint64_t number_of(struct object queue, unsigned member, uint64_t slot)
{
	return object_number(object_find(queue, queue_members[member], slot)).value;
}

static uint64_t count_queues(const struct reading *reading)
{
	return min_u64(object_count(row_object(reading, QUEUES, 0)), MAX_QUEUES_IN_CHANNEL);
}

static struct hardware_queue queue_labelled(const struct reading *reading, uint64_t label)
{
	struct object object = row_object(reading, QUEUE, label);
	struct hardware_queue queue = { .object = object };

	if (!number_of(object, IN_USE, 0))
		return queue;
	queue.size = number_of(object, MASK, 0) + 1;
	queue.first = number_of(object, READ, 0);
	queue.outstanding = (uint32_t)(number_of(object, INSERTED, 0) - queue.first);
	/* A new queue is given one option descriptor, which only its first packet completes. */
	if (queue.outstanding == 1 &&
	    (number_of(object, FLAGS, queue.first % queue.size) & BUFFER_IS_OPTION))
		queue.outstanding = 0;
	return queue;
}

/* The driver fills an event with ones, and the device writes its halves in either order. */
static bool is_present(struct reading *reading, uint64_t at)
{
	uint64_t event = entry_bits(reading, &reading->completions, at,
				    (struct bits)HEX("event", 0, 8, 0, 0));

	return (uint32_t)event != UINT32_MAX && event >> 32 != UINT32_MAX;
}

static void read_events(struct reading *reading)
{
	static const struct bits fields[] = { EVENT_CODE, HEX("event", 0, 8, 0, 0), { 0 } };
	uint32_t mask = (uint32_t)row_number(reading, EVENT_MASK, 0);

	reading->completions = (struct entries){ .size = mask + 1,
						 .stride = 8,
						 .next = row_number(reading, NEXT_EVENT, 0) & mask,
						 .base = row_location(reading, EVENTS, 0),
						 .fields = fields };
	completions_count_if(reading, is_present);
}

/* Older chips, and queues that stamp their packets, have events of another form. */
static struct maybe done_in(struct reading *reading, struct hardware_queue queue, uint64_t label)
{
	for (uint64_t nth = reading->completions_ready; queue.outstanding && nth--;) {
		if (completion_bits(reading, nth, (struct bits)EVENT_CODE) != CODE_TX)
			continue;
		if (row_number(reading, REVISION, 0) != REVISION_EF10 ||
		    number_of(queue.object, TIMESTAMPING, 0))
			return UNKNOWN;
		if (completion_bits(reading, nth, (struct bits)TX_LABEL) % count_queues(reading) ==
		    label)
			return known((completion_bits(reading, nth, (struct bits)TX_INDEX) -
				      queue.first) %
					     queue.size +
				     1);
	}
	return known(0);
}

static uint64_t place_of_tx(struct reading *reading)
{
	return row_number(reading, FIRST_CHANNEL, 0) + reading->place;
}

static void read_tx(struct reading *reading)
{
	struct ring *ring = &reading->ring;
	uint64_t size = 0;

	read_events(reading);
	ring->outstanding = ring->done = known(0);
	for (uint64_t label = 0; label < count_queues(reading) && !reading->damaged; label++) {
		struct hardware_queue queue = queue_labelled(reading, label);
		struct maybe done = done_in(reading, queue, label);

		reading->damaged |= queue.size > MAX_DESCRIPTORS ||
				    queue.outstanding > queue.size ||
				    done.value > queue.outstanding;
		size += queue.size;
		ring->outstanding.value += queue.outstanding;
		ring->done = ring->done.known && done.known ? known(ring->done.value + done.value)
							    : UNKNOWN;
	}
	ring->size = (uint32_t)size;
	reading->damaged |= !size;
}

static void each_skb(const struct reading *reading, skb_sink *sink, void *context)
{
	for (uint64_t label = 0; label < count_queues(reading); label++) {
		struct hardware_queue queue = queue_labelled(reading, label);

		for (uint64_t i = 0; i < min_u64(queue.outstanding, MAX_DESCRIPTORS); i++) {
			uint64_t slot = (queue.first + i) % queue.size;

			if (number_of(queue.object, FLAGS, slot) & BUFFER_HAS_SKB)
				sink(context, number_of(queue.object, SKB, slot), NO_TIME);
		}
	}
}

static const struct ring_layout tx = {
	.tx = true,
	.rows = { SHARED_ROWS, [ROW_COUNT] = "^n_tx_channels", [ROW_SIZE] = "^txq_entries",
		  [REVISION] = "^type.revision", [FIRST_CHANNEL] = "^tx_channel_offset",
		  [QUEUES] = "tx_queue", [QUEUE] = "tx_queue[#]" },
	.members_of = { QUEUE, queue_members },
	.skbs_by_id = true,
	.place = place_of_tx,
	.read = read_tx,
	.each_skb = each_skb,
};

/* One event may stand for several frames, so the count is the least. */
static void read_rx(struct reading *reading)
{
	uint64_t frames = 0;

	read_events(reading);
	for (uint64_t nth = 0; nth < reading->completions_ready; nth++)
		frames += completion_bits(reading, nth, (struct bits)EVENT_CODE) == CODE_RX;
	done_at_most_outstanding(reading, frames);
}

static const struct ring_layout rx = {
	.rows = { SHARED_ROWS, [ROW_COUNT] = "^n_rx_channels", [ROW_MASK] = "rx_queue.ptr_mask",
		  [ROW_PRODUCER] = "rx_queue.added_count",
		  [ROW_CONSUMER] = "rx_queue.removed_count" },
	.index_bits = 32,
	.read = read_rx,
};

static const struct log_row sfc_log[] = {
	{ "TX stuck with port_enabled", LOG_HANG },
	/* This one follows, and has the reason in brackets. */
	{ ": resetting (", LOG_RESET },
	{ "failed to reset hardware", LOG_RESET_FAILED },
	{ "has been disabled", LOG_RESET_FAILED },
	{ "MC command * timed out", LOG_DEVICE_ERROR },
	{ "MC watchdog or assertion failure", LOG_DEVICE_ERROR },
	/* The driver tries commands that this firmware lacks, or forbids to this function. */
	{ "MC command * failed rc=-95 ", LOG_REMARK },
	{ "MC command * failed rc=-38 ", LOG_REMARK },
	{ "MC command * failed rc=-2 ", LOG_REMARK },
	{ "MC command * failed rc=-1 ", LOG_REMARK },
	{ "PTP requires MSI-X", LOG_REMARK },
	{ 0 },
};

#define RESET_FUNCTIONS "efx_reset_work efx_reset efx_reset_down efx_stop_all efx_net_stop"

static const struct driver sfc = {
	.names = "sfc",
	.log = sfc_log,
	.reset_functions = RESET_FUNCTIONS,
	.module = "sfc",
	.type = "efx_nic",
	.xmit = "efx_hard_start_xmit",
	.outer_type = "efx_probe_data",
	.outer_path = "efx",
	.points_to_outer = true,
	.netdev = "net_dev",
	.flags = LIST(flag, STATE_IS("state", "STATE_DISABLED", FAILED),
		      IS_SET("reset_pending", "reset_pending", RESETTING)),
	.layouts = { &tx, &rx },
};
DRIVER(sfc);

static const struct driver older_sfc = {
	.names = "sfc_siena sfc_falcon",
	.log = sfc_log,
	.reset_functions = RESET_FUNCTIONS,
};
DRIVER(older_sfc);
