// SPDX-License-Identifier: GPL-2.0-or-later
/* Packets wait in a qdisc whose queue is awake, and nothing is going to dequeue them. */
#include "diagnose/rules.h"

/* A shared qdisc waits for whichever queue its first packet needs. */
static bool can_send(const struct net_device *device, const struct tx_queue *queue)
{
	if (!queue->qdisc.shared)
		return known_zero(queue->state);
	vec_each(other, &device->queues)
		if (!known_zero(other->state))
			return false;
	return true;
}

static void check_queue(struct inquiry *inquiry, const struct net_device *device,
			const struct tx_queue *queue)
{
	const struct device_activity *traced = traced_device(inquiry, device);
	const struct qdisc *qdisc = &queue->qdisc;
	uint64_t age = age_before_panic(inquiry, queue->trans_start_age);
	bool traced_wait = traced && traced->unsent.count && traced->waiting.count &&
			   sees_sends(inquiry, device) &&
			   is_long(inquiry, silent_for(inquiry, traced->unsent.from));

	for (size_t i = 0; qdisc->shared && i < device->queues.count; i++)
		age = min_u64(age,
			      age_before_panic(inquiry, device->queues.items[i].trans_start_age));
	/* A new qdisc clears the stamp, so an unknown age means that it has never sent. */
	if (age < inquiry->thresholds.stall && !(traced_wait && inquiry->trace_is_current))
		return;
	if (!qdisc_conserves_work(qdisc)) {
		note(inquiry, device, "%s holds %" PRIu64 " packets, which it may do on purpose",
		     qdisc->kind, qdisc->packets.value);
		return;
	}
	if (!known_zero(qdisc->running) || !known_zero(qdisc->scheduled)) {
		/* After a long idle time, that is what the first packets look like. */
		if (traced_wait)
			doubt(inquiry, device,
			      "txq %d's qdisc seems to be running, yet sends nothing",
			      queue->index);
		return;
	}

	struct finding *finding =
		report(inquiry, CLASS_QDISC_NOT_RUN, device, "qdisc with packets not run");

	finding->queue = qdisc->shared ? NO_INDEX : queue->index;
	cite_queue(inquiry, finding, queue);
	cite(inquiry, finding, FROM_STATE, "the qdisc is neither running nor scheduled");
	if (traced_wait) {
		finding->since = traced->unsent.from;
		finding->duration = silent_for(inquiry, finding->since);
		cite(inquiry, finding, FROM_TRACE,
		     "%" PRIu64 " packets queued from %s on never reached the driver",
		     traced->unsent.count, say_time(traced->unsent.from).text);
	}
	if (traced_wait || qdisc->packets.value > 1)
		rate(finding, CONFIDENCE_HIGH, "this kind of qdisc never holds packets back");
	else
		rate(finding, CONFIDENCE_MEDIUM, "its one packet may have been queued just then");
	rule_out(inquiry, finding, "a stopped queue, shaping");
	suggest_check(inquiry, finding, "struct Qdisc.state,flags,q %" PRIx64, qdisc->address);
	finding->next_step = "look for a queue restarted with netif_tx_start_queue() instead of a "
			     "wake, or a lost reschedule in a lockless qdisc";
}

void check_qdisc_not_run(struct inquiry *inquiry)
{
	vec_each(device, &inquiry->snapshot->devices->all) {
		if (!device_should_work(device))
			continue;
		vec_each(queue, &device->queues)
			if (queue->qdisc.packets.value && !(queue->qdisc.shared && queue->index) &&
			    can_send(device, queue))
				check_queue(inquiry, device, queue);
	}
}
