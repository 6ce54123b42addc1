// SPDX-License-Identifier: GPL-2.0-or-later
/* The driver stopped a queue, finished its work, and never woke the queue again. */
#include "diagnose/check.h"

static struct answer on_stall(struct context *context, const struct stall *stall)
{
	struct finding *finding = report_stall(context, stall, "empty queue stopped and not woken");
	struct truth is_empty = stall->causes[CAUSE_QUEUE_NOT_WOKEN];

	rule_out(context, finding, "the device", negated(is_empty));
	rule_out(context, finding, "carrier loss",
		 yes_if(!device_should_work(stall->device->state)));
	finding->next_step = "give this to the driver's maintainers: look for a race between "
			     "stopping the queue and the last completion";
	if (stall->channel->queue->qdisc.packets.value)
		return fault(finding, CONFIDENCE_HIGH, is_empty.why);
	return fault(finding, CONFIDENCE_MEDIUM, "no packet is waiting for the queue");
}

static const struct check queue_not_woken = { "queue-not-woken", LAYER_TX_RING,
					      .on_stall = on_stall };
CHECK(queue_not_woken);
