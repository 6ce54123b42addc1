// SPDX-License-Identifier: GPL-2.0-or-later
/* Byte queue limits wait for bytes that the driver no longer has. */
#include "diagnose/rules.h"

void check_bql_leak(struct inquiry *inquiry)
{
	vec_each(entry, &inquiry->stalls) {
		struct stall *stall = *entry;
		const struct tx_queue *queue = stall->queue;

		if (stall->explained || known_zero(stall->ongoing) ||
		    !(queue->state.value & QUEUE_STACK_XOFF) || !queue->bytes_in_flight.value ||
		    !(stall->all_completed || ring_is_empty(queue)))
			continue;

		struct finding *finding = report_stall(inquiry, stall, CLASS_BQL_LEAK,
						       "stopped by bytes leaked in BQL");

		rule_out(inquiry, finding, "the device, a lost interrupt, normal throttling");
		rate(finding, CONFIDENCE_HIGH, "every packet finished, yet BQL still counts bytes");
		finding->next_step =
			"give this to the driver's maintainers: its counts of sent and "
			"completed bytes differ, or a reset skipped netdev_tx_reset_queue()";
	}
}
