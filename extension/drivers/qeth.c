// SPDX-License-Identifier: GPL-2.0-or-later
/* Only the log lines of qeth are known. */
#include "drivers/driver.h"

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
