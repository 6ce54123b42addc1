// SPDX-License-Identifier: GPL-2.0-or-later
/* Byte queue limits wait for bytes that the driver no longer has. */
#include "diagnose/check.h"

static struct answer on_stall(struct context *context, const struct stall *stall)
{
	struct finding *finding = report_stall(context, stall, "stopped by bytes leaked in BQL");

	rule_out(context, finding, "the device, a lost interrupt, normal throttling",
		 negated(stall->causes[CAUSE_BQL_LEAK]));
	finding->next_step = "give this to the driver's maintainers: its counts of sent and "
			     "completed bytes differ, or a reset skipped netdev_tx_reset_queue()";
	return fault(finding, CONFIDENCE_HIGH, stall->causes[CAUSE_BQL_LEAK].why);
}

static const struct check bql_leak = { "bql-leak", LAYER_TX_RING, .on_stall = on_stall };
CHECK(bql_leak);
