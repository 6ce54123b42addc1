// SPDX-License-Identifier: GPL-2.0-or-later
/* The device has work to report, and its interrupt does not get through. */
#include "diagnose/polling.h"
#include "diagnose/rule.h"

#define SUMMARY "interrupt not arriving"
#define CHECK_ROUTE "check the interrupt's mask and route: MSI-X table, IOMMU, affinity, hypervisor"

static struct finding *report_disabled(struct context *context, const struct irq_line *irq)
{
	struct finding *finding = report(context, SUMMARY);

	cite(context, finding, FROM_STATE, "%s", say_irq(context->scope, irq));
	suggest_check(context, finding, "struct irq_desc.depth,irq_common_data %" PRIx64,
		      irq->address);
	finding->next_step = "find the disable_irq() or mask that was never undone";
	return finding;
}

static bool is_off(const struct irq_line *irq)
{
	return irq->depth.value || (irq->masked && !irq->in_progress);
}

static bool all_are_off(const struct device_evidence *device)
{
	vec_each(irq, &device->irqs)
		if (!is_off(irq->state))
			return false;
	return device->irqs.count;
}

static bool is_mostly_done(const struct ring *ring)
{
	return ring && 2 * ring->done.value > ring->outstanding.value;
}

static bool has_unread_frames(const struct net_device *device)
{
	vec_each(ring, &device->hardware.rings)
		if (!ring->tx && ring->queue != NO_INDEX && ring->done.value)
			return true;
	return false;
}

/* Whether the device had finished before the panic. One that was stuck does not finish after it. */
static bool device_was_done(const struct subject *subject)
{
	const struct net_device *device = subject->device->state;
	const struct stall *stall = subject->stall;

	if (!is_mostly_done(subject->channel->ring) || (device->hardware.traits & LAZY_TX_CLEAN) ||
	    stall->sends_cleaned_nothing)
		return false;
	if (!(device->hardware.traits & RESET_COMPLETES))
		return true;
	return stall->worked_without_irq ||
	       (known_zero(stall->interrupts) && has_unread_frames(device));
}

static struct answer on_past_stall(struct context *context, const struct stall *stall)
{
	if (!stall->cleaned_without_irq && !stall->logged_lost_irq)
		return stall->polls.value && stall->packets_in_flight
			       ? not_found("polls ran and cleaned nothing")
			       : cannot_tell(
					 known_zero(stall->interrupts)
						 ? "no interrupt came, so one may be lost or masked"
						 : "an interrupt may have been lost or masked");

	struct finding *finding = report(context, SUMMARY);

	finding->next_step = CHECK_ROUTE;
	if (stall->logged_lost_irq)
		return found(finding, CONFIDENCE_HIGH,
			     "the driver found work that no interrupt told of");
	cite(context, finding, FROM_TRACE, "a poll that no interrupt had asked for cleaned it");
	leave_open(context, finding, "deferred-interrupts",
		   "the driver may put off its interrupts on purpose");
	return found(finding, CONFIDENCE_MEDIUM, "the trace cannot show when the device finished");
}

static struct answer on_stall(struct context *context, const struct subject *subject)
{
	const struct stall *stall = subject->stall;
	const struct channel *channel = subject->channel;

	if (!channel || stall->episode.ending != ONGOING || !channel->waiting)
		return on_past_stall(context, stall);
	if (known_zero(channel->in_flight))
		return not_found("nothing is in flight that an interrupt could report");

	const struct irq_evidence *irq = channel->irq ? channel->irq
					 : all_are_off(subject->device)
						 ? subject->device->irqs.items
						 : NULL;
	bool idle = napi_is_idle(subject->device, channel->napi);
	bool not_done = channel->ring && known_zero(channel->ring->done);

	if (idle && irq && is_off(irq->state) && !not_done) {
		struct finding *finding = report_disabled(context, irq->state);

		rule_out(context, finding, "a stuck NAPI, carrier loss");
		return found(finding, CONFIDENCE_HIGH,
			     "the kernel has the queue's interrupt disabled");
	}
	if (idle && device_was_done(subject)) {
		struct finding *finding = report(context, SUMMARY);

		rule_out(context, finding, "the device, a stuck NAPI");
		finding->next_step = CHECK_ROUTE;
		return found(
			finding, CONFIDENCE_HIGH,
			"the ring holds finished work of a stalled queue, and the NAPI is idle");
	}
	if (not_done || stall->sends_cleaned_nothing)
		return not_found("the device has not finished, so it has nothing to report");
	if (is_mostly_done(channel->ring) && idle)
		return cannot_tell(
			context->snapshot->saved_by_kdump
				? "the ring is done, but kdump's reset may have finished it"
				: "the ring is done, but stopping the guest may have finished it");
	return on_past_stall(context, stall);
}

static struct answer on_irq(struct context *context, const struct subject *subject)
{
	const struct device_evidence *device = subject->device;
	const struct irq_evidence *irq = subject->irq;
	const struct irq_line *state = irq->state;

	if (!state->depth.known)
		return cannot_tell("an interrupt's state is unreadable");
	if (!state->depth.value || !device_should_work(device->state))
		return not_found("it is enabled, or its device is not in use");
	if (known_zero(state->count) && !all_are_off(device))
		return not_found("it never fired, so it is a spare");
	if (state->by_bus_address && !irq->serves_napi)
		return not_found("it belongs to the bus function, and no NAPI is known to need it");
	if (irq->napi && (irq->napi->state->scheduled || irq->napi->state->disabled))
		return not_found(
			"its NAPI is scheduled or disabled, and a driver may mask it then");
	if (!irq->napi && !(all_are_off(device) && napi_is_idle(device, NULL)))
		return suspect(context,
			       "irq %d (%s) was in use and is disabled, and its NAPI is not known",
			       state->number, state->name);
	vec_each(channel, &device->channels)
		if (channel->ongoing && channel->in_flight.value &&
		    (!channel->irq || channel->irq == irq) &&
		    !(channel->ring && known_zero(channel->ring->done)))
			return not_found("the stall of its queue is judged on its own");

	struct finding *finding = report_disabled(context, state);

	leave_open(context, finding, "deferred-interrupts",
		   "the driver may poll by timer on purpose");
	return found(finding, CONFIDENCE_MEDIUM,
		     "the interrupt is disabled and the NAPI idle, but no work is seen waiting");
}

/* A device goes on filling its ring after the panic, so something must date the frames. */
static struct answer on_rx_ring(struct context *context, const struct subject *subject)
{
	const struct evidence *evidence = context->evidence;
	const struct irq_evidence *irq = subject->irq;
	const struct ring *ring = subject->ring;
	bool is_full = ring->done.value == ring->outstanding.value;
	uint64_t silent_for = irq && irq->last_interrupt != NO_TIME ? irq->silent_for : NO_TIME;

	/* The frames may have come after the trace stopped, unless that was the shorter time. */
	if (!evidence->coverage.current &&
	    !(evidence->coverage.anchored && is_long(evidence, silent_for) &&
	      elapsed(evidence->coverage.until, evidence->end) < silent_for))
		silent_for = NO_TIME;
	if (!ring->done.known)
		return cannot_tell("a receive ring's descriptors are unreadable");
	if (!is_mostly_done(ring) || !device_should_work(subject->device->state) ||
	    !napi_is_idle(subject->device, subject->napi) ||
	    (subject->napi && subject->napi->state->disabled))
		return not_found("few frames wait in it, or its NAPI is on the way");
	if (silent_for < evidence->thresholds.stall)
		return not_found("its interrupt came a moment ago");
	if (silent_for == NO_TIME && (context->snapshot->panicked || !is_full))
		return cannot_tell(
			"unread frames in a receive ring may all have come after the panic");

	struct finding *finding = report(context, SUMMARY);

	cite_ring(context, finding, ring);
	finding->next_step = CHECK_ROUTE;
	if (silent_for != NO_TIME) {
		date_by_age(context, finding,
			    known_max(silent_for, elapsed(irq->last_interrupt, evidence->end)));
		finding->episode.maybe_earlier = false;
		cite(context, finding, FROM_TRACE, "its last interrupt came at %s",
		     say_time(irq->last_interrupt).text);
	}
	cite(context, finding, FROM_STATE,
	     "the NAPI is idle beside %" PRIu64 " received packets that nobody took",
	     ring->done.value);
	leave_open(context, finding, context->snapshot->panicked ? "after-the-panic" : "burst",
		   "they may all have arrived in the last moment");
	return found(finding, CONFIDENCE_MEDIUM, "the ring does not say when they arrived");
}

static struct answer on_machine(struct context *context, const struct subject *subject)
{
	(void)subject;
	return context->snapshot->irqs_known ? not_found("each interrupt is judged on its own")
					     : cannot_tell("the interrupts' state was not read");
}

const struct rule irq_lost_rule = { "irq-lost", NO_POLLS,
				    .on = { [ON_MACHINE] = on_machine,
					    [ON_IRQ] = on_irq,
					    [ON_RX_RING] = on_rx_ring,
					    [ON_STALL] = on_stall } };
