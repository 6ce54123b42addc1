// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/stall_cause.h"

#define STATE_IS_GONE "the state from that time is gone"

const char *stall_class(enum stall_cause cause)
{
	static const char *const classes[CAUSE_COUNT] = {
		"softirq-starved", "napi-stuck",      "qdisc-not-run",	   "irq-lost",
		"bql-leak",	   "queue-not-woken", "tx-not-completing",
	};

	return classes[cause];
}

static bool goes_on(const struct stall *stall)
{
	return stall->episode.ending == ONGOING && !stall->never_recovered;
}

static struct truth softirq_starved(const struct host *host, const struct softirqs *softirqs,
				    const struct stall *stall)
{
	if (stall->polls.value)
		return no("it was polled meanwhile");
	if (!goes_on(stall))
		return unsure(NULL);
	vec_each(cpu, &softirqs->cpus)
		if (!cpu->state->pending.known || possibly(is_stall(host, cpu->irqs_off_for)) ||
		    possibly(is_stall(host, cpu->starved_for)))
			return unsure("some CPU may not be running its softirqs");
	return no("every CPU runs its softirqs");
}

static struct truth napi_stuck(const struct stall *stall)
{
	if (stall->polls.value)
		return no("it was polled meanwhile");
	if (!goes_on(stall) || !stall->channel)
		return unsure(NULL);
	return surely(napi_is_idle(stall->device, stall->channel->napi))
		       ? no("the NAPI is idle")
		       : unsure("the NAPI is scheduled, and may not be running");
}

const struct irq_line *stall_disabled_irq(const struct stall *stall)
{
	const struct host_irq *irq = stall->channel ? stall->channel->irq : NULL;

	if (!irq && all_irqs_are_off(stall->device))
		irq = stall->device->irqs.items;
	return irq && goes_on(stall) && irq_is_off(irq->state) ? irq->state : NULL;
}

static bool has_unread_frames(const struct net_device *device)
{
	vec_each(ring, &device->hardware.rings)
		if (!ring->tx && ring->queue != NO_INDEX && ring->done.value)
			return true;
	return false;
}

/* A device that was stuck does not finish after the panic, unless taking the dump makes it. */
static bool was_done_before_dump(const struct stall *stall)
{
	const struct net_device *device = stall->device->state;

	if (device->hardware.traits & LAZY_TX_CLEAN)
		return false;
	return !(device->hardware.traits & RESET_COMPLETES) || stall->worked_without_irq ||
	       (known_zero(stall->interrupts) && has_unread_frames(device));
}

static struct truth irq_lost(const struct host *host, const struct stall *stall)
{
	if (stall_is_in_dump(stall) && goes_on(stall)) {
		const struct ring *ring = stall->channel->ring;
		bool idle = surely(napi_is_idle(stall->device, stall->channel->napi));

		if (surely_not(stall->channel->in_flight))
			return no("nothing is in flight that an interrupt could report");
		if (idle && stall_disabled_irq(stall) && !(ring && known_zero(ring->done)))
			return yes("the kernel has the queue's interrupt disabled");
		if ((ring && known_zero(ring->done)) || stall->sends_cleaned_nothing)
			return no("the device has not finished, so it has nothing to report");
		if (idle && ring_is_mostly_done(ring) && was_done_before_dump(stall))
			return yes("the ring holds finished work of a stalled queue, and the NAPI "
				   "is idle");
		if (idle && ring_is_mostly_done(ring))
			return unsure(
				host->state->dump.kind == DUMP_KDUMP
					? "the ring is done, but kdump's reset may have finished it"
					: "the ring is done, but stopping the guest may have "
					  "finished it");
	}
	if (stall->logged_lost_irq)
		return yes("the driver found work that no interrupt told of");
	if (stall->cleaned_without_irq)
		return yes("a poll that no interrupt had asked for cleaned it");
	if (stall->polls.value && stall->packets_in_flight)
		return no("polls ran and cleaned nothing");
	return unsure(known_zero(stall->interrupts)
			      ? "no interrupt came, so one may be lost or masked"
			      : "an interrupt may have been lost or masked");
}

static struct truth bql_leak(const struct stall *stall)
{
	const struct channel *channel = stall->channel;

	if (channel && channel->queue->state.known && !channel->queue->bytes_in_flight.known)
		return no("the driver does not use BQL");
	if (stall->packets_in_flight || stall->sends_cleaned_nothing)
		return no("the trace shows packets in flight");
	if (!channel || !stall_is_in_dump(stall))
		return unsure(STATE_IS_GONE);
	if (!(channel->queue->state.value & QUEUE_STACK_XOFF) ||
	    !channel->queue->bytes_in_flight.value)
		return no("BQL has not stopped the queue");
	if (channel->ring && channel->ring->outstanding.value)
		return no("the ring has outstanding descriptors");
	if (!channel->ring && !stall->all_completed)
		return unsure("BQL may count bytes that the driver no longer has");
	return yes("every packet finished, yet BQL still counts bytes");
}

static struct truth queue_not_woken(const struct stall *stall)
{
	if (stall->packets_in_flight || stall->sends_cleaned_nothing)
		return no("the trace shows packets in flight");
	if (!stall_is_in_dump(stall))
		return unsure(STATE_IS_GONE);
	if (!(stall->channel->queue->state.value & QUEUE_DRV_XOFF))
		return no("the driver has not stopped the queue");
	if (stall->all_completed || surely_not(stall->channel->in_flight))
		return yes("no completion is left that could wake it");
	return surely(stall->channel->in_flight)
		       ? no("packets are in flight")
		       : unsure("nothing shows whether the stopped queue has packets in flight");
}

void stall_find_cause(const struct host *host, const struct softirqs *softirqs, struct stall *stall)
{
	stall->causes[CAUSE_SOFTIRQ_STARVED] = softirq_starved(host, softirqs, stall);
	stall->causes[CAUSE_NAPI_STUCK] = napi_stuck(stall);
	stall->causes[CAUSE_QDISC_NOT_RUN] =
		stall->in_qdisc ? yes("the queue is awake, and nothing will run its qdisc")
				: no("the packets wait for the driver");
	stall->causes[CAUSE_IRQ_LOST] = irq_lost(host, stall);
	stall->causes[CAUSE_BQL_LEAK] = bql_leak(stall);
	stall->causes[CAUSE_QUEUE_NOT_WOKEN] = queue_not_woken(stall);
	stall->causes[CAUSE_DEVICE] = yes("it stalled, but the dump does not show why");
	for (stall->cause = 0; !surely(stall->causes[stall->cause]);)
		stall->cause++;
}
