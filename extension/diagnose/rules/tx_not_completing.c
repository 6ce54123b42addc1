// SPDX-License-Identifier: GPL-2.0-or-later
/* The stalls that no other rule could explain. A dump holds no device registers to go further. */
#include "diagnose/rules.h"

static bool any_cpu_is_in_doubt(const struct inquiry *inquiry)
{
	vec_each(cpu, &inquiry->snapshot->cpus)
		if (!cpu->pending.known || is_long(inquiry, cpu_held_for(inquiry, cpu)))
			return true;
	return false;
}

static void weigh(struct inquiry *inquiry, struct finding *finding, enum hang_class class,
		  bool ruled_out, const char *text)
{
	if (ruled_out)
		rule_out(inquiry, finding, class_name(class));
	else
		leave_open(inquiry, finding, class_name(class), text);
}

static void weigh_candidates(struct inquiry *inquiry, struct finding *finding,
			     const struct stall *stall)
{
	const struct tx_queue *queue = stall->queue;
	bool ongoing = stall->ongoing.value;
	bool host_has_work =
		(ongoing && queue->ring && queue->ring->offered != queue->ring->used) ||
		later_sends_reaped_nothing(inquiry, stall->device, stall->hold);
	/* Packets that are done, and whose free is deferred, look held beside bytes that BQL
	 * leaked. */
	bool surely_held = stall->hold && (!inquiry->frees_are_deferred || !ongoing ||
					   bql_counts_just_these(queue, stall->hold));
	bool polled = surely_held && polls_during(inquiry, stall).value;
	bool packets_held = surely_held || host_has_work;
	bool uses_bql = queue->bytes_in_flight.known || !queue->state.known;

	if (ongoing)
		rule_out(inquiry, finding, "carrier loss");
	if (polled || (ongoing && !any_cpu_is_in_doubt(inquiry)))
		rule_out(inquiry, finding, class_name(CLASS_SOFTIRQ_STARVED));
	weigh(inquiry, finding, CLASS_IRQ_LOST, polled || host_has_work,
	      known_zero(interrupts_during(inquiry, stall))
		      ? "a lost or masked interrupt (irq-lost): none came"
		      : "a lost or masked interrupt (irq-lost)");
	if (ongoing && !polled && !napis_are_idle(stall->device))
		leave_open(inquiry, finding, class_name(CLASS_NAPI_STUCK),
			   "a NAPI that is scheduled and may not be running (napi-stuck)");
	if (uses_bql)
		weigh(inquiry, finding, CLASS_BQL_LEAK, packets_held,
		      "bytes that BQL counts in error (bql-leak)");
	weigh(inquiry, finding, CLASS_QUEUE_NOT_WOKEN,
	      packets_held || (ongoing && queue->bytes_in_flight.value),
	      "a missed wake (queue-not-woken)");
	if (same_text(stall->device->driver, "virtio_net")) {
		leave_open(inquiry, finding, "backend", "the host's backend, or a lost kick");
		finding->next_step =
			queue->ring || host_has_work
				? "look at the backend on the host: vhost, tap or switch"
				: "`mod -s virtio_ring`, then diagnose again: the "
				  "ring tells the host from a lost interrupt";
	} else {
		leave_open(inquiry, finding, "pause-frames",
			   "pause frames from the switch, which no dump shows");
		finding->next_step =
			"check the pause counters in ethtool -S and the firmware version";
	}
	if (stall->hold && stall->hold->first.offload.gso_size)
		finding->next_step =
			scope_printf(inquiry->scope, "%s; retry with TSO off", finding->next_step);
	if (polled || host_has_work)
		rate(finding, CONFIDENCE_HIGH, "the device did not finish what it was given");
	else if (stall->witnessed[FROM_TRACE] || stall->witnessed[FROM_LOG] ||
		 queue->timeouts.value)
		rate(finding, CONFIDENCE_HIGH, "it stalled, but the dump does not show why");
	else
		rate(finding, CONFIDENCE_MEDIUM, "only the age of trans_start dates the stall");
}

void check_tx_not_completing(struct inquiry *inquiry)
{
	vec_each(stall, &inquiry->stalls)
		if (!(*stall)->explained)
			weigh_candidates(inquiry,
					 report_stall(inquiry, *stall, CLASS_TX_NOT_COMPLETING,
						      "transmit not completing"),
					 *stall);
}
