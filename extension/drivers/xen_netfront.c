// SPDX-License-Identifier: GPL-2.0-or-later
/* The backend answers each request in the slots of the same shared ring, in any order. */
#include "drivers/ring.h"

enum {
	QUEUES = ROW_OWN,
	SKB_OR_LINK
};

#define SHARED_ROWS [QUEUES] = "^queues", [ROW_RING] = "^queues[@]"

/* The device can be up before its backend has connected, and has no queues until then. */
static bool is_connected(struct reading *reading)
{
	return !known_zero(row_maybe(reading, QUEUES, 0));
}

/* Older drivers keep the next free id where a used one has its skb. */
static void each_skb(const struct reading *reading, skb_sink *sink, void *context)
{
	for (uint64_t id = 0; id < min_u64(reading->ring.size, UINT16_MAX); id++) {
		uint64_t skb = row_maybe(reading, SKB_OR_LINK, id).value;

		if (skb > reading->ring.size)
			sink(context, skb, NO_TIME);
	}
}

/* The interrupt's own handler cleans it, and no NAPI does. */
static const struct ring_layout tx = {
	.tx = true,
	.rows = { SHARED_ROWS, [ROW_SIZE] = "tx.nr_ents", [ROW_PRODUCER] = "tx.req_prod_pvt",
		  [ROW_CONSUMER] = "tx.rsp_cons", [ROW_DEVICE_INDEX] = "tx.sring.rsp_prod",
		  [ROW_IRQ] = "tx_irq", [SKB_OR_LINK] = "tx_skbs[#]" },
	.index_bits = 32,
	.skbs_by_id = true,
	.exists = is_connected,
	.read = done_by_index,
	.each_skb = each_skb,
};

static const struct ring_layout rx = {
	.rows = { SHARED_ROWS, [ROW_SIZE] = "rx.nr_ents", [ROW_PRODUCER] = "rx.req_prod_pvt",
		  [ROW_CONSUMER] = "rx.rsp_cons", [ROW_DEVICE_INDEX] = "rx.sring.rsp_prod",
		  [ROW_IRQ] = "rx_irq", [ROW_NAPI] = "napi" },
	.index_bits = 32,
	.exists = is_connected,
	.read = done_by_index,
};

static const struct driver xen_netfront = {
	/* xen-netback's devices have this name too, and `xmit` tells them apart. */
	.names = "vif",
	.log = LIST(log_row, { "Disabled for further use", LOG_DEVICE_ERROR },
		    { "Illegal number of responses", LOG_ERROR },
		    { "Response has incorrect id", LOG_ERROR },
		    { "Response for inactive request", LOG_ERROR },
		    { "Grant still in use by backend", LOG_ERROR }),
	.reset_functions = "xennet_close xennet_disconnect_backend xennet_connect",
	.traits = PROMPT_TX_CLEAN | HAS_BACKEND,
	.module = "xen_netfront",
	.type = "netfront_info",
	.xmit = "xennet_start_xmit",
	.netdev = "netdev",
	.flags = LIST(flag, IS_SET("broken", "broken", FAILED)),
	.layouts = { &tx, &rx },
};
DRIVER(xen_netfront);
