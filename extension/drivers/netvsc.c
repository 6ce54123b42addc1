// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * hv_netvsc. A VMBus channel has a ring of messages each way, whose size and indexes are bytes.
 * `outstanding` and `done` count messages.
 */
#include "drivers/ring.h"

#define MESSAGE_TYPE NUMBER("type", 0, 2, 0, 0)
#define MESSAGE_WORDS NUMBER("len8", 4, 2, 0, 0)
#define TYPE_RECEIVED 7
#define TYPE_COMPLETION 11
#define HEADER_SIZE 16
#define TRAILER_SIZE 8
#define MAX_REQUESTS 1000000

enum {
	IN_DATA = ROW_OWN,
	IN_SIZE,
	IN_WRITE,
	IN_READ,
	OPEN_SENDS,
	REQUESTS,
	REQUEST_IN_USE,
	REQUEST
};

#define SHARED_ROWS                                                                                \
	[ROW_COUNT] = "^nvdev.num_chn", [ROW_RING] = "^nvdev.chan_table[@].channel",               \
	[ROW_NAPI] = "^nvdev.chan_table[@].napi", [IN_DATA] = "inbound.ring_buffer.buffer",        \
	[IN_SIZE] = "inbound.ring_datasize", [IN_WRITE] = "inbound.ring_buffer.write_index",       \
	[IN_READ] = "inbound.priv_read_index"

/* How many messages of a type the host has written and the driver has not read. */
static uint64_t count_unread(struct reading *reading, uint64_t type)
{
	uint64_t size = row_number(reading, IN_SIZE, 0), at = row_number(reading, IN_READ, 0);
	uint64_t end = row_number(reading, IN_WRITE, 0), count = 0;
	struct entries bytes = { .size = (uint32_t)size,
				 .stride = 1,
				 .base = row_location(reading, IN_DATA, 0) };

	reading->damaged |= size > MAX_RING_SIZE || at >= size || end >= size;
	if (end < at)
		end += size;
	while (at < end && !reading->damaged) {
		uint64_t length = 8 * entry_bits(reading, &bytes, at, (struct bits)MESSAGE_WORDS);

		count += entry_bits(reading, &bytes, at, (struct bits)MESSAGE_TYPE) == type;
		at += length + TRAILER_SIZE;
		reading->damaged |= length < HEADER_SIZE || at > end;
	}
	return count;
}

static void read_tx(struct reading *reading)
{
	reading->ring.outstanding = known(row_number(reading, OPEN_SENDS, 0));
	done_at_most_outstanding(reading, count_unread(reading, TYPE_COMPLETION));
}

static void each_skb(const struct reading *reading, skb_sink *sink, void *context)
{
	uint64_t count = min_u64(row_maybe(reading, REQUESTS, 0).value, MAX_REQUESTS);
	uint64_t width = 8 * reading->target->word_size;

	for (uint64_t id = 0; id < count; id++) {
		bool in_use =
			row_maybe(reading, REQUEST_IN_USE, id / width).value >> id % width & 1;
		uint64_t skb = in_use ? row_maybe(reading, REQUEST, id).value : 0;

		/* A message of the driver's own has 0 there, or one of the highest numbers. */
		if (skb && skb % 8 == 0)
			sink(context, skb, NO_TIME);
	}
}

static const struct ring_layout tx = {
	.tx = true,
	.rows = { SHARED_ROWS, [ROW_SIZE] = "outbound.ring_datasize",
		  [ROW_PRODUCER] = "outbound.ring_buffer.write_index",
		  [ROW_CONSUMER] = "outbound.ring_buffer.read_index",
		  [OPEN_SENDS] = "^nvdev.chan_table[@].queue_sends", [REQUESTS] = "?requestor.size",
		  [REQUEST_IN_USE] = "?requestor.req_bitmap[#]",
		  [REQUEST] = "?requestor.req_arr[#]" },
	.skbs_by_id = true,
	.flags = LIST(flag, IS_SET("rescind", "rescind", FAILED)),
	.read = read_tx,
	.each_skb = each_skb,
};

/* The host owns the receive buffer, so the guest posts nothing. */
static void read_rx(struct reading *reading)
{
	reading->ring.outstanding = UNKNOWN;
	reading->ring.done = known(count_unread(reading, TYPE_RECEIVED));
}

static const struct ring_layout rx = {
	.rows = { SHARED_ROWS, [ROW_SIZE] = "inbound.ring_datasize",
		  [ROW_PRODUCER] = "inbound.ring_buffer.write_index",
		  [ROW_CONSUMER] = "inbound.priv_read_index" },
	.read = read_rx,
};

static const struct driver netvsc = {
	.names = "hv_netvsc",
	/* EINVAL is the fault of one packet, and a full ring is not logged. */
	.log = LIST(log_row, { "Unable to send packet*ret -22$", LOG_ERROR },
		    { "Unable to send packet", LOG_DEVICE_ERROR },
		    { "unable to close device (ret", LOG_RESET_FAILED }),
	.reset_functions = "netvsc_close netvsc_detach netvsc_wait_until_empty "
			   "rndis_filter_device_remove netvsc_device_remove",
	.traits = PROMPT_TX_CLEAN | HAS_BACKEND,
	.module = "hv_netvsc",
	.type = "net_device_context",
	.netdev = "device_ctx.device.driver_data",
	.flags = LIST(flag, IS_SET("nvdev.tx_disable", "tx_disable", NOTED),
		      IS_SET("nvdev.destroy", "destroy", RESETTING),
		      IS_SET("?data_path_is_vf", "data_path_is_vf", NOTED)),
	.layouts = { &tx, &rx },
};
DRIVER(netvsc);
