// SPDX-License-Identifier: GPL-2.0-or-later
#include "drivers/intel.h"

static const struct ring_layout tx = {
	.tx = true,
	.rows = { INTEL_TX_ROWS },
	.stride = 16,
	.fields = INTEL_TX_FIELDS,
	.done = INTEL_TX_DD,
	.flags = LIST(flag, STATE_BIT("state", "__IXGBEVF_HANG_CHECK_ARMED", NOTED)),
	.read = done_by_packet,
};

static const struct driver ixgbevf = {
	.names = "ixgbevf",
	.log = LIST(log_row, { "Detected Tx Unit Hang XDP", LOG_HANG },
		    { "Detected Tx Unit Hang*Tx Queue*<#>", LOG_HANG },
		    { "Adapter removed", LOG_DEVICE_ERROR },
		    { "PF still in reset state", LOG_REMARK }),
	.reset_functions = "ixgbevf_reinit_locked ixgbevf_reset_subtask ixgbevf_reset ixgbevf_down "
			   "ixgbevf_close",
	.traits = PROMPT_TX_CLEAN,
	.module = "ixgbevf",
	.type = "ixgbevf_adapter",
	.netdev = "netdev",
	.flags = LIST(flag, STATE_BIT("state", "__IXGBEVF_RESETTING", RESETTING),
		      STATE_BIT("state", "__IXGBEVF_RESET_REQUESTED", NOTED),
		      STATE_BIT("state", "__IXGBEVF_DOWN", NOTED),
		      COUNTER("tx_timeout_count", "tx_timeout_count")),
	.layouts = { &tx, &igb_rx, &ixgbe_xdp },
};
DRIVER(ixgbevf);
