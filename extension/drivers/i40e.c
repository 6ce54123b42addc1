// SPDX-License-Identifier: GPL-2.0-or-later
/* i40e, and iavf for its virtual functions. */
#include "drivers/intel.h"
#include "drivers/vfs.h"

#define RX_LENGTH NUMBER("len", 8, 8, 38, 14)
#define RX_FIELDS LIST(bits, HEX("status", 8, 4, 0, 19), BIT("DD", 8, 0), RX_LENGTH)
#define RING_ALIGN 4096
/* Two runs of the driver's watchdog that see no progress force a report. iavf's take longer. */
#define FORCED_WITHIN (5 * NS_PER_SEC)

enum {
	RING_BYTES = ROW_OWN
};

/* The device writes its head behind the last descriptor. */
static void read_tx(struct reading *reading)
{
	const struct entries *descriptors = &reading->descriptors;
	struct maybe head =
		bits_read(reading->target,
			  descriptors->base + (uint64_t)descriptors->size * descriptors->stride,
			  (struct bits)NUMBER("head", 0, 4, 0, 0));

	done_up_to(reading, head.value);
	reading->damaged |= !head.known;
}

static const struct ring_layout tx = {
	.tx = true,
	.rows = { INTEL_INDEXES, INTEL_Q_VECTOR, [ROW_RING] = "^vsi.tx_rings[@]",
		  [ROW_LAST] = "tx_bi[#].next_to_watch", [ROW_SKB] = "tx_bi[#].skb",
		  [ROW_IRQ] = "?q_vector.irq_num" },
	.stride = 16,
	/* Only every fourth small packet asks for a report, and each has up to four descriptors. */
	.unreported = 12,
	.reported_within = FORCED_WITHIN,
	.fields = INTEL_TX_DTYPE_FIELDS,
	.read = read_tx,
};

static const struct ring_layout xdp = {
	.tx = true,
	.for_xdp = "xdp",
	.rows = { INTEL_INDEXES, INTEL_Q_VECTOR, [ROW_COUNT] = "^vsi.num_queue_pairs",
		  [ROW_RING] = "^vsi.xdp_rings[@]" },
	.stride = 16,
	.fields = INTEL_TX_DTYPE_FIELDS,
	.exists = ring_is_allocated,
	.read = read_tx,
};

/* Older drivers use descriptors of 32 bytes. Only the ring's size in whole pages tells. */
static void read_rx(struct reading *reading)
{
	uint64_t bytes = row_number(reading, RING_BYTES, 0);
	uint64_t if_long = UINT64_C(32) * reading->ring.size;

	if (if_long <= RING_ALIGN)
		reading->descriptors.stride = 0;
	else if (bytes >= if_long)
		reading->descriptors.stride = 32;
	if (reading->descriptors.stride)
		done_by_descriptor(reading);
}

static const struct ring_layout rx = {
	.rows = { INTEL_Q_VECTOR, [ROW_COUNT] = "^vsi.num_queue_pairs",
		  [ROW_RING] = "^vsi.rx_rings[@]", [ROW_SIZE] = "count",
		  [ROW_PRODUCER] = "next_to_use", [ROW_CONSUMER] = "next_to_process next_to_clean",
		  [ROW_DESCRIPTORS] = "desc", [ROW_IRQ] = "?q_vector.irq_num",
		  [RING_BYTES] = "size" },
	.stride = 16,
	.fields = RX_FIELDS,
	.done = RX_LENGTH,
	.flags = LIST(flag, COUNTER("rx_stats.alloc_page_failed", "alloc_page_failed")),
	.read = read_rx,
};

static const char *const vf_rows[] = { "vsi.back.vf[#]", "vsi.back.num_alloc_vfs", NULL };

static const struct driver i40e = {
	.names = "i40e",
	.log = LIST(log_row, { "tx_timeout: VSI_seid: *, Q #,", LOG_HANG },
		    { "tx_timeout recovery level*queue #", LOG_RESET },
		    { "tx_timeout recovery unsuccessful", LOG_RESET_FAILED },
		    { "Malicious Driver Detection event", LOG_ERROR },
		    { "TX driver issue detected, PF reset issued", LOG_RESET },
		    { "PF reset failed", LOG_RESET_FAILED },
		    { "Firmware recovery mode detected", LOG_DEVICE_ERROR }),
	.reset_functions =
		"i40e_do_reset i40e_do_reset_safe i40e_reset_and_rebuild i40e_rebuild "
		"i40e_prep_for_reset i40e_handle_reset_warning i40e_reset_subtask "
		"i40e_pf_reset i40e_vsi_reinit_locked i40e_down i40e_vsi_close i40e_close",
	.module = "i40e",
	.type = "i40e_netdev_priv",
	.netdev = "vsi.netdev",
	.pause_frames = "vsi.back.stats.link_xoff_rx,vsi.back.stats.priority_xoff_rx",
	.rx_missed = "vsi.eth_stats.rx_discards",
	.firmware = "vsi.back.hw.nvm.version,vsi.back.hw.nvm.version,vsi.back.hw.nvm.eetrack",
	.firmware_format = "%12:4d.%0:8x 0x%x",
	.flags = LIST(flag, STATE_BIT("vsi.back.state", "__I40E_RESET_RECOVERY_PENDING", RESETTING),
		      STATE_BIT("vsi.back.state", "__I40E_RESET_FAILED", FAILED),
		      STATE_BIT("vsi.back.state", "__I40E_RECOVERY_MODE", FAILED),
		      STATE_BIT("vsi.back.state", "__I40E_MDD_EVENT_PENDING", NOTED),
		      STATE_BIT("vsi.state", "__I40E_VSI_DOWN", NOTED),
		      COUNTER("vsi.back.tx_timeout_count", "tx_timeout_count"),
		      COUNTER("vsi.back.pfr_count", "pfr_count")),
	.layouts = { &tx, &rx, &xdp },
	.more_rows = vf_rows,
	.read_more = vfs_read_array,
	.vf_flags = LIST(flag, STATE_BIT("vf_states", "I40E_VF_STATE_DISABLED", NOTED),
			 COUNTER("?num_mdd_events", "num_mdd_events"),
			 COUNTER("?mdd_tx_events.count", "mdd_tx_events"),
			 COUNTER("?mdd_rx_events.count", "mdd_rx_events")),
};
DRIVER(i40e);

static const struct ring_layout iavf_tx = {
	.tx = true,
	.rows = { INTEL_INDEXES,
		  INTEL_Q_VECTOR, [ROW_COUNT] = "^num_active_queues", [ROW_RING] = "^tx_rings[@]",
		  [ROW_LAST] = "tx_bi[#].next_to_watch", [ROW_SKB] = "tx_bi[#].skb" },
	.stride = 16,
	/* The device writes descriptors back a cache line at a time. */
	.unreported = 3,
	.reported_within = FORCED_WITHIN,
	.fields = INTEL_TX_DTYPE_FIELDS,
	.done = INTEL_TX_DTYPE,
	.done_value = INTEL_DTYPE_DONE,
	.read = done_by_packet,
};

static const struct ring_layout iavf_rx = {
	.rows = { INTEL_INDEXES,
		  INTEL_Q_VECTOR, [ROW_COUNT] = "^num_active_queues", [ROW_RING] = "^rx_rings[@]" },
	.stride = 32,
	.fields = LIST(bits, HEX("status", 8, 2, 0, 0), BIT("DD", 8, 0)),
	.done = BIT("DD", 8, 0),
	.flags = LIST(flag, COUNTER("rx_stats.alloc_page_failed", "alloc_page_failed")),
	.read = done_by_descriptor,
};

#define AWAITS(request) STATE_IS("current_op", "VIRTCHNL_OP_" #request, NOTED)

static const struct driver iavf = {
	.names = "iavf",
	.log = LIST(log_row, { "Reset * received from the PF", LOG_RESET },
		    { "Hardware reset detected", LOG_RESET },
		    { "Reset never finished", LOG_RESET_FAILED },
		    { "Reset task did not complete", LOG_RESET_FAILED }),
	.reset_functions = "iavf_reset_task iavf_reset_step iavf_wait_for_reset iavf_disable_vf "
			   "iavf_down iavf_close",
	.module = "iavf",
	.type = "iavf_adapter",
	.netdev = "netdev",
	.rx_missed = "current_stats.rx_discards",
	.flags =
		LIST(flag, STATE_IS("state", "__IAVF_RESETTING", RESETTING),
		     STATE_IS("state", "__IAVF_COMM_FAILED", FAILED),
		     FIXED_BIT("flags", "IAVF_FLAG_PF_COMMS_FAILED", 3, FAILED),
		     FIXED_BIT("flags", "IAVF_FLAG_RESET_PENDING", 4, RESETTING),
		     FIXED_BIT("flags", "IAVF_FLAG_RESET_NEEDED", 5, NOTED),
		     COUNTER("tx_timeout_count", "tx_timeout_count"),
		     /* The request that the PF has yet to answer, and those that wait behind it. */
		     COUNTER("current_op", "current_op"), AWAITS(GET_VF_RESOURCES),
		     AWAITS(CONFIG_VSI_QUEUES), AWAITS(CONFIG_IRQ_MAP), AWAITS(ENABLE_QUEUES),
		     AWAITS(DISABLE_QUEUES), AWAITS(ADD_ETH_ADDR), AWAITS(DEL_ETH_ADDR),
		     AWAITS(ADD_VLAN), AWAITS(DEL_VLAN), AWAITS(CONFIG_PROMISCUOUS_MODE),
		     AWAITS(GET_STATS), COUNTER("aq_required", "aq_required")),
	.layouts = { &iavf_tx, &iavf_rx },
};
DRIVER(iavf);
