// SPDX-License-Identifier: GPL-2.0-or-later
#include "drivers/intel.h"
#include "drivers/vfs.h"

#define PF "vsi.back."

static const struct ring_layout tx = {
	.tx = true,
	.rows = { INTEL_INDEXES, INTEL_Q_VECTOR, [ROW_COUNT] = "^vsi.num_txq",
		  [ROW_RING] = "^vsi.tx_rings[@]", [ROW_LAST] = "tx_buf[#].next_to_watch",
		  [ROW_SKB] = "tx_buf[#].skb", [ROW_IRQ] = "?q_vector.irq.virq" },
	.stride = 16,
	.fields = INTEL_TX_DTYPE_FIELDS,
	.done = INTEL_TX_DTYPE,
	.done_value = INTEL_DTYPE_DONE,
	.read = done_by_packet,
};

/* The driver rounds the tail down to a multiple of eight. */
static void read_rx(struct reading *reading)
{
	done_short_of_tail(reading, reading->ring.producer.value % 8);
}

static const struct ring_layout rx = {
	.rows = { INTEL_INDEXES, INTEL_Q_VECTOR, [ROW_COUNT] = "^vsi.num_rxq",
		  [ROW_RING] = "^vsi.rx_rings[@]", [ROW_IRQ] = "?q_vector.irq.virq" },
	.stride = 32,
	.fields =
		LIST(bits, NUMBER("len", 4, 2, 0, 14), HEX("status", 8, 2, 0, 0), BIT("DD", 8, 0)),
	.done = BIT("DD", 8, 0),
	.flags = LIST(flag,
		      COUNTER("ring_stats.rx_page_failed ring_stats.stats.rx_page_failed "
			      "ring_stats.rx_stats.alloc_page_failed rx_stats.alloc_page_failed",
			      "alloc_page_failed")),
	.read = read_rx,
};

/* The driver asks for a report only once in a batch, and only a later send cleans. */
static const struct ring_layout xdp = {
	.tx = true,
	.for_xdp = "xdp",
	.rows = { INTEL_INDEXES, [ROW_COUNT] = "^vsi.num_xdp_txq",
		  [ROW_RING] = "^vsi.xdp_rings[@]" },
	.stride = 16,
	.fields = INTEL_TX_DTYPE_FIELDS,
	.exists = ring_is_allocated,
};

enum {
	A_VF,
	OLD_VF_COUNT,
	BUCKETS,
	FIRST_IN_BUCKET
};

/* Older drivers have an array. In newer ones `vsi.vf`, which is NULL here, gives only the type. */
static const char *const vf_rows[] = { PF "vf[#] vsi.vf[0]",
				       "?" PF "num_alloc_vfs",
				       "?" PF "vfs.table",
				       "?" PF "vfs.table[#].first",
				       "?vsi.vf.entry.next",
				       "?vsi.vf.vf_id",
				       NULL };

static void read_vfs(const struct reading *reading)
{
	struct object vf = row_find(reading, vf_rows[A_VF], 0);
	uint64_t buckets = object_count(row_find(reading, vf_rows[BUCKETS], 0)), count = 0;

	vfs_read_array(reading);
	vf.behind_null = false;
	for (uint64_t bucket = 0; bucket < buckets; bucket++) {
		uint64_t node =
			object_number(row_find(reading, vf_rows[FIRST_IN_BUCKET], bucket)).value;

		for (; node && count < MAX_VFS; count++) {
			vf.address = node;
			vf.address -= object_get(vf, "entry").address - node;
			vf_read(reading, vf, object_number(object_get(vf, "vf_id")).value);
			node = object_number(object_get(vf, "entry.next")).value;
		}
	}
}

static const struct driver ice = {
	.names = "ice",
	.log = LIST(log_row, { "Fake Tx hang detected on queue #,", LOG_PAUSED },
		    { "tx_timeout: VSI_num: *, Q #,", LOG_HANG },
		    { "tx_timeout recovery level*queue #", LOG_RESET },
		    { "tx_timeout recovery unsuccessful", LOG_RESET_FAILED },
		    { "Rebuild failed", LOG_RESET_FAILED },
		    { "VSI rebuilt.*type ICE_VSI_PF", LOG_RESET_DONE },
		    { "Failed to set physical link", LOG_ERROR },
		    { "cache line assumption is invalid", LOG_REMARK },
		    { "Malicious Driver Detection event", LOG_ERROR },
		    { "Firmware recovery mode detected", LOG_DEVICE_ERROR }),
	.reset_functions = "ice_do_reset ice_reset_subtask ice_prepare_for_reset ice_rebuild "
			   "ice_vsi_rebuild ice_reset ice_check_reset ice_wait_for_reset ice_down "
			   "ice_down_up ice_vsi_close ice_stop",
	.module = "ice",
	.type = "ice_netdev_priv",
	.xmit = "ice_start_xmit",
	.netdev = "vsi.netdev",
	.pause_frames = PF "stats.link_xoff_rx," PF "stats.priority_xoff_rx",
	.rx_missed = "vsi.eth_stats.rx_discards," PF "stats.eth.rx_discards",
	.firmware = PF "hw.flash.nvm.major " PF "hw.nvm.major_ver," PF "hw.flash.nvm.minor " PF
		       "hw.nvm.minor_ver," PF "hw.flash.nvm.eetrack " PF "hw.nvm.eetrack",
	.firmware_format = "%d.%x 0x%x",
	.flags = LIST(
		flag, STATE_BIT(PF "state", "ICE_PFR_REQ __ICE_PFR_REQ", RESETTING),
		STATE_BIT(PF "state", "ICE_RESET_OICR_RECV __ICE_RESET_OICR_RECV", RESETTING),
		STATE_BIT(PF "state", "ICE_PREPARED_FOR_RESET __ICE_PREPARED_FOR_RESET", RESETTING),
		STATE_BIT(PF "state", "ICE_RESET_FAILED __ICE_RESET_FAILED", FAILED),
		STATE_BIT(PF "state", "ICE_MDD_EVENT_PENDING __ICE_MDD_EVENT_PENDING", NOTED),
		COUNTER(PF "tx_timeout_count", "tx_timeout_count"),
		COUNTER(PF "pfr_count", "pfr_count")),
	.layouts = { &tx, &rx, &xdp },
	.more_rows = vf_rows,
	.read_more = read_vfs,
	.vf_flags = LIST(flag, STATE_BIT("vf_states", "ICE_VF_STATE_DIS", NOTED),
			 COUNTER("mdd_tx_events.count", "mdd_tx_events"),
			 COUNTER("mdd_rx_events.count", "mdd_rx_events")),
};
DRIVER(ice);
