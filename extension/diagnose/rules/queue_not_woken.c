// SPDX-License-Identifier: GPL-2.0-or-later
/* The driver stopped a queue, finished its work, and never woke the queue again. */
#include "diagnose/rules.h"

void check_queue_not_woken(struct inquiry *inquiry)
{
	vec_each(entry, &inquiry->stalls) {
		struct stall *stall = *entry;
		const struct tx_queue *queue = stall->queue;

		if (stall->explained || known_zero(stall->ongoing) ||
		    !(queue->state.value & QUEUE_DRV_XOFF) ||
		    !(known_zero(queue->bytes_in_flight) || ring_is_empty(queue) ||
		      stall->all_completed))
			continue;

		struct finding *finding = report_stall(inquiry, stall, CLASS_QUEUE_NOT_WOKEN,
						       "empty queue stopped and not woken");

		rule_out(inquiry, finding,
			 "the device, carrier loss, a device that is down or detached");
		if (queue->qdisc.packets.value)
			rate(finding, CONFIDENCE_HIGH, "no completion is left that could wake it");
		else
			rate(finding, CONFIDENCE_MEDIUM, "no packet is waiting for the queue");
		finding->next_step =
			"give this to the driver's maintainers: look for a race between "
			"stopping the queue and the last completion";
	}
}
