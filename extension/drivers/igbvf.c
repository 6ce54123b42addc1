// SPDX-License-Identifier: GPL-2.0-or-later
#include "drivers/intel.h"

/* The interrupt's own handler cleans it, and no NAPI does. */
static const struct ring_layout tx = {
	.tx = true,
	.rows = { INTEL_INDEXES, [ROW_RING] = "^tx_ring",
		  [ROW_LAST] = "buffer_info[#].next_to_watch", [ROW_SKB] = "buffer_info[#].skb",
		  [ROW_STAMP] = "buffer_info[#].time_stamp",
		  [ROW_IRQ] = "^msix_entries[0].vector" },
	.count = 1,
	.stride = 16,
	.fields = INTEL_TX_FIELDS,
	.done = INTEL_TX_DD,
	.skb_in_last_slot = true,
	.read = done_by_packet,
};

static const struct ring_layout rx = {
	.rows = { INTEL_INDEXES, [ROW_RING] = "^rx_ring", [ROW_NAPI] = "napi",
		  [ROW_IRQ] = "^msix_entries[1].vector" },
	.count = 1,
	.stride = 16,
	.fields = INTEL_RX_FIELDS,
	.done = BIT("DD", 8, 0),
	.read = done_but_for_last,
};

static const struct driver igbvf = {
	.names = "igbvf",
	.log = LIST(log_row, { "PF still resetting", LOG_REMARK },
		    { "PF still in reset state", LOG_REMARK },
		    { "can't bring device back up after reset", LOG_RESET_FAILED }),
	.reset_functions =
		"igbvf_reset_task igbvf_reinit_locked igbvf_reset igbvf_down igbvf_close",
	.traits = PROMPT_TX_CLEAN,
	.module = "igbvf",
	.type = "igbvf_adapter",
	.netdev = "netdev",
	.flags = LIST(flag, STATE_BIT("state", "__IGBVF_RESETTING", RESETTING),
		      STATE_BIT("state", "__IGBVF_DOWN", NOTED),
		      COUNTER("tx_timeout_count", "tx_timeout_count"),
		      COUNTER("alloc_rx_buff_failed", "alloc_rx_buff_failed")),
	.layouts = { &tx, &rx },
};
DRIVER(igbvf);
