// SPDX-License-Identifier: GPL-2.0-or-later
/* igb, igc and ixgbe, whose rings are alike. */
#include "drivers/intel.h"

static const struct ring_layout tx = {
	.tx = true,
	.rows = { INTEL_TX_ROWS, [ROW_NOT_SKB] = "?tx_buffer_info[#].type" },
	.stride = 16,
	.fields = INTEL_TX_FIELDS,
	.done = INTEL_TX_DD,
	.not_skb_mask = UINT64_MAX,
	.read = done_by_packet,
};

const struct ring_layout igb_rx = {
	.rows = { INTEL_INDEXES,
		  INTEL_Q_VECTOR, [ROW_COUNT] = "^num_rx_queues", [ROW_RING] = "^rx_ring[@]" },
	.stride = 16,
	.fields = INTEL_RX_FIELDS,
	.done = INTEL_RX_LENGTH,
	.flags = LIST(flag, COUNTER("rx_stats.alloc_failed rx_stats.alloc_rx_page_failed",
				    "alloc_failed")),
	.read = done_by_descriptor,
};

static const struct log_row igb_log[] = {
	{ "Detected Tx Unit Hang*Tx Queue*<#>", LOG_HANG },
	{ "Reset adapter", LOG_RESET },
	{ "PCIe link lost", LOG_DEVICE_ERROR },
	{ ": Hardware Error", LOG_RESET_FAILED },
	{ 0 },
};

static const struct driver igb = {
	.names = "igb",
	.log = igb_log,
	.reset_functions = "igb_reset_task igb_reinit_locked igb_reset igb_down igb_close "
			   "__igb_close",
	.module = "igb",
	.type = "igb_adapter",
	.netdev = "netdev",
	.pause_frames = "stats.xoffrxc",
	.rx_missed = "stats64.rx_missed_errors,stats64.rx_fifo_errors",
	.firmware = "fw_version",
	.flags = LIST(flag, STATE_BIT("state", "__IGB_RESETTING", RESETTING),
		      STATE_BIT("state", "__IGB_DOWN", NOTED),
		      COUNTER("tx_timeout_count", "tx_timeout_count")),
	.layouts = { &tx, &igb_rx },
};
DRIVER(igb);

static const struct driver igc = {
	.names = "igc",
	.log = igb_log,
	.reset_functions = "igc_reset_task igc_reinit_locked igc_reset igc_down igc_close "
			   "__igc_close",
	.module = "igc",
	.type = "igc_adapter",
	.netdev = "netdev",
	.pause_frames = "stats.xoffrxc",
	.rx_missed = "stats64.rx_missed_errors,stats64.rx_fifo_errors",
	.firmware = "?fw_version",
	.flags = LIST(flag, STATE_BIT("state", "__IGC_RESETTING", RESETTING),
		      STATE_BIT("state", "__IGC_DOWN", NOTED),
		      COUNTER("tx_timeout_count", "tx_timeout_count")),
	.layouts = { &tx, &igb_rx },
};
DRIVER(igc);

const struct ring_layout ixgbe_xdp = {
	.tx = true,
	.for_xdp = "xdp",
	.rows = { INTEL_INDEXES, INTEL_Q_VECTOR, [ROW_COUNT] = "^num_xdp_queues",
		  [ROW_RING] = "^xdp_ring[@]", [ROW_LAST] = "tx_buffer_info[#].next_to_watch" },
	.stride = 16,
	.fields = INTEL_TX_FIELDS,
	.done = INTEL_TX_DD,
	.read = done_by_packet,
};

static const struct ring_layout ixgbe_tx = {
	.tx = true,
	.rows = { INTEL_TX_ROWS },
	.stride = 16,
	.fields = INTEL_TX_FIELDS,
	.done = INTEL_TX_DD,
	.flags = LIST(flag, STATE_BIT("state", "__IXGBE_HANG_CHECK_ARMED", NOTED)),
	.read = done_by_packet,
};

static const struct driver ixgbe = {
	.names = "ixgbe",
	.log = LIST(log_row, { "Detected Tx Unit Hang (XDP)", LOG_HANG },
		    { "Detected Tx Unit Hang*Tx Queue*<#>", LOG_HANG },
		    { "tx hang * detected on queue #, resetting", LOG_HANG },
		    { "Fake Tx hang detected", LOG_ERROR },
		    /* "Reset adapter" follows these two when the reset begins. */
		    { "initiating reset due to tx timeout", LOG_HANG },
		    { "Received ECC Err", LOG_ERROR }, { "Reset adapter", LOG_RESET },
		    { "Adapter removed", LOG_DEVICE_ERROR },
		    { "Firmware recovery mode detected", LOG_DEVICE_ERROR },
		    { "firmware error detected", LOG_ERROR }),
	.reset_functions = "ixgbe_reinit_locked ixgbe_reset_subtask ixgbe_do_reset ixgbe_reset "
			   "ixgbe_down ixgbe_close",
	.module = "ixgbe",
	.type = "ixgbe_adapter",
	.outer_type = "ixgbe_netdevice_priv",
	.outer_path = "adapter",
	.netdev = "netdev",
	.pause_frames = "stats.lxoffrxc,stats.pxoffrxc",
	.rx_missed = "stats.mpc,hw_rx_no_dma_resources",
	.firmware = "eeprom_id",
	.flags = LIST(flag, STATE_BIT("state", "__IXGBE_RESETTING", RESETTING),
		      STATE_BIT("state", "__IXGBE_RESET_REQUESTED", NOTED),
		      STATE_BIT("state", "__IXGBE_DOWN", NOTED),
		      COUNTER("tx_timeout_count", "tx_timeout_count")),
	.layouts = { &ixgbe_tx, &igb_rx, &ixgbe_xdp },
};
DRIVER(ixgbe);
