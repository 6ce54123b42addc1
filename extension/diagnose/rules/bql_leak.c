// SPDX-License-Identifier: GPL-2.0-or-later
/* Byte queue limits wait for bytes that the driver no longer has. */
#include "diagnose/rule.h"

static struct answer on_stall(struct context *context, const struct subject *subject)
{
	const struct stall *stall = subject->stall;
	const struct channel *channel = subject->channel;

	if (channel && channel->queue->state.known && !channel->queue->bytes_in_flight.known)
		return not_found("the driver does not use BQL");
	if (stall->packets_in_flight || stall->sends_cleaned_nothing)
		return not_found("the trace shows packets in flight");
	if (!channel || stall->episode.ending == OVER || !channel->waiting)
		return cannot_tell("BQL's count from that time is gone");
	if (!(channel->queue->state.value & QUEUE_STACK_XOFF) ||
	    !channel->queue->bytes_in_flight.value)
		return not_found("BQL has not stopped the queue");
	if (channel->ring && channel->ring->outstanding.value)
		return not_found("the ring has outstanding descriptors");
	if (!channel->ring && !stall->all_completed)
		return cannot_tell("BQL may count bytes that the driver no longer has");

	struct finding *finding = report(context, "stopped by bytes leaked in BQL");

	rule_out(context, finding, "the device, a lost interrupt, normal throttling");
	finding->next_step = "give this to the driver's maintainers: its counts of sent and "
			     "completed bytes differ, or a reset skipped netdev_tx_reset_queue()";
	return found(finding, CONFIDENCE_HIGH, "every packet finished, yet BQL still counts bytes");
}

const struct rule bql_leak_rule = { "bql-leak", NO_SENDS,
				    .on = { [ON_QUEUE] = needs_a_stall, [ON_STALL] = on_stall } };
