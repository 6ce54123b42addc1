// SPDX-License-Identifier: GPL-2.0-or-later
/* Drivers of which only the log lines are known. */
#include "drivers/driver.h"

static const struct driver bnx2x = {
	.names = "bnx2x",
	.log = LIST(log_row, { "Indicating link is down due to Tx-timeout", LOG_HANG_AND_RESET },
		    { "timeout waiting for queue[#]: txdata", LOG_HANG },
		    { "begin crash dump", LOG_ERROR }, { "MC assert!", LOG_DEVICE_ERROR },
		    { "Recovery has failed", LOG_RESET_FAILED }),
	.reset_functions = "bnx2x_sp_rtnl_task bnx2x_nic_unload bnx2x_parity_recover bnx2x_close",
};
DRIVER(bnx2x);

static const struct driver ibmvnic = {
	.names = "ibmvnic",
	.log = LIST(log_row, { "Adapter is resetting, skip timeout reset", LOG_HANG },
		    { "Reset failed", LOG_RESET_FAILED },
		    { "Reset couldn't initialize crq", LOG_RESET_FAILED },
		    { "Backing device failover detected", LOG_RESET },
		    { "Migrated, re-enabling adapter", LOG_RESET }),
	.reset_functions = "__ibmvnic_reset do_reset do_hard_reset __ibmvnic_close ibmvnic_close",
	.traits = HAS_BACKEND,
};
DRIVER(ibmvnic);

static const struct driver qeth = {
	.names = "qeth",
	.log = LIST(log_row, { "A recovery process has been started", LOG_RESET },
		    { "Device successfully recovered", LOG_RESET_DONE },
		    { "failed to recover an error", LOG_RESET_FAILED },
		    { "The link for interface * failed", LOG_LINK_DOWN },
		    { "The link for * has been restored", LOG_LINK_UP }),
	.reset_functions = "qeth_do_reset qeth_set_offline qeth_stop",
};
DRIVER(qeth);

static const struct driver sfc = {
	.names = "sfc sfc_siena sfc_falcon",
	.log = LIST(log_row, { "TX stuck with port_enabled", LOG_HANG },
		    /* This one follows, and has the reason in brackets. */
		    { ": resetting (", LOG_RESET },
		    { "failed to reset hardware", LOG_RESET_FAILED },
		    { "has been disabled", LOG_RESET_FAILED }),
	.reset_functions = "efx_reset_work efx_reset efx_reset_down efx_stop_all efx_net_stop",
};
DRIVER(sfc);

static const struct driver gve = {
	.names = "gve gvnic",
	.log = LIST(log_row, { "Timeout on tx queue, #", LOG_HANG },
		    { "Performing reset", LOG_RESET }, { "Reset failed", LOG_RESET_FAILED }),
	.reset_functions = "gve_reset gve_reset_and_teardown gve_reset_recovery gve_close",
	.traits = HAS_BACKEND,
};
DRIVER(gve);
