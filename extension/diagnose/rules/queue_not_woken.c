// SPDX-License-Identifier: GPL-2.0-or-later
/* The driver stopped a queue, finished its work, and never woke the queue again. */
#include "diagnose/rule.h"

static struct answer on_stall(struct context *context, const struct subject *subject)
{
	const struct stall *stall = subject->stall;
	const struct channel *channel = subject->channel;

	if (stall->packets_in_flight || stall->sends_cleaned_nothing)
		return not_found("the trace shows packets in flight");
	if (!channel || stall->episode.ending == OVER || !channel->waiting)
		return cannot_tell("the queue's state from that time is gone");
	if (!(channel->queue->state.value & QUEUE_DRV_XOFF))
		return not_found("the driver has not stopped the queue");
	if (channel->in_flight.value && !stall->all_completed)
		return not_found("packets are in flight");
	if (!channel->in_flight.known && !stall->all_completed)
		return cannot_tell("nothing shows whether the stopped queue has packets in flight");

	struct finding *finding = report(context, "empty queue stopped and not woken");

	rule_out(context, finding, "the device, carrier loss, a device that is down or detached");
	finding->next_step = "give this to the driver's maintainers: look for a race between "
			     "stopping the queue and the last completion";
	if (channel->queue->qdisc.packets.value)
		return found(finding, CONFIDENCE_HIGH, "no completion is left that could wake it");
	return found(finding, CONFIDENCE_MEDIUM, "no packet is waiting for the queue");
}

const struct rule queue_not_woken_rule = {
	"queue-not-woken", NO_SENDS, .on = { [ON_QUEUE] = needs_a_stall, [ON_STALL] = on_stall }
};
