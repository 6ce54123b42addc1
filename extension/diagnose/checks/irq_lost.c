// SPDX-License-Identifier: GPL-2.0-or-later
/* The device has work to report, and its interrupt does not get through. */
#include "analysis/coverage.h"
#include "diagnose/silence.h"
#include "diagnose/stall_cause.h"

THRESHOLD(
	unpolled_frames, 64, COUNT,
	"a device interrupts for its first frame, so a whole poll's budget of them beside an idle "
	"NAPI is no mere coalescing");

#define SUMMARY "interrupt not arriving"
#define CHECK_ROUTE "check the interrupt's mask and route: MSI-X table, IOMMU, affinity, hypervisor"

static void cite_disabled(struct context *context, struct finding *finding,
			  const struct irq_line *irq)
{
	cite(context, finding, FROM_STATE, "%s", format_irq(context->scope, irq));
	suggest(context, finding, "struct irq_desc.depth,irq_common_data %" PRIx64, irq->address);
	finding->next_step = "find the disable_irq() or mask that was never undone";
}

static struct answer on_stall(struct context *context, const struct stall *stall)
{
	struct finding *finding = report_stall(context, stall, SUMMARY);
	const struct irq_line *disabled = stall_disabled_irq(stall);
	bool is_done = stall_is_in_dump(stall) && ring_is_mostly_done(stall->channel->ring);

	finding->next_step = CHECK_ROUTE;
	if (disabled)
		cite_disabled(context, finding, disabled);
	rule_out(context, finding, "the device", yes_if(!is_done));
	rule_out(context, finding, "a stuck NAPI", stall->causes[CAUSE_NAPI_STUCK]);
	if (disabled || is_done || stall->logged_lost_irq)
		return fault(finding, CONFIDENCE_HIGH, stall->causes[CAUSE_IRQ_LOST].why);
	cite(context, finding, FROM_TRACE, "%s", stall->causes[CAUSE_IRQ_LOST].why);
	leave_open(context, finding, "deferred-interrupts",
		   "the driver may put off its interrupts on purpose");
	return fault(finding, CONFIDENCE_MEDIUM, "the trace cannot show when the device finished");
}

static struct answer on_irq(struct context *context, const struct host_device *device,
			    const struct host_irq *irq)
{
	const struct irq_line *state = irq->state;

	if (!state->depth.known)
		return not_checked("an interrupt's state is unreadable");
	if (!state->depth.value || !device_should_work(device->state))
		return ok("it is enabled, or its device is not in use");
	if (known_zero(state->count) && !all_irqs_are_off(device))
		return ok("it never fired, so it is a spare");
	if (state->by_bus_address && !irq->serves_napi)
		return ok("it belongs to the bus function, and no NAPI is known to need it");
	if (irq->napi && (irq->napi->state->scheduled || irq->napi->state->disabled))
		return ok("its NAPI is scheduled or disabled, and a driver may mask it then");
	if (!irq->napi && !(all_irqs_are_off(device) && surely(napi_is_idle(device, NULL))))
		return suspect(context,
			       "irq %d (%s) was in use and is disabled, and its NAPI is not known",
			       state->number, state->name);

	struct finding *finding = report(context, SUMMARY);

	cite_disabled(context, finding, state);
	leave_open(context, finding, "deferred-interrupts",
		   "the driver may poll by timer on purpose");
	return fault(finding, CONFIDENCE_MEDIUM, "the interrupt is disabled and the NAPI idle");
}

/* The frames may have come after the trace stopped, unless that was the shorter time. */
static struct age irq_silent_for(const struct host *host, const struct host_irq *irq)
{
	uint64_t last = irq && sees_interrupts(host, irq) ? recent_last(&irq->activity->interrupts)
							  : NO_TIME;
	struct age silence = silent_for(host, last);

	if (last != NO_TIME && (host->coverage.current ||
				(host->coverage.offset_known && surely(is_stall(host, silence)) &&
				 age_of(host, host->coverage.until).max < silence.min)))
		return silence;
	return unknown_age(NULL);
}

static struct answer on_rx_ring(struct context *context, const struct host_device *device,
				const struct ring *ring)
{
	const struct host *host = context->host;
	const struct host_napi *napi = context->at.napi;
	struct truth came_late = dump_allows_late_dma(&context->state->dump, device->state);
	struct truth is_silent = is_stall(host, irq_silent_for(host, context->at.irq));
	bool is_many =
		ring_is_mostly_done(ring) || ring->done.value >= threshold(host, unpolled_frames);
	struct tally tally = EMPTY_TALLY;

	if (!ring->done.known)
		return not_checked("a receive ring's descriptors are unreadable");
	/* Where none can have come after the CPUs stopped, any frame shows that the wire is alive.
	 */
	is_many |= ring->done.value > 1 && surely_not(came_late) &&
		   silence_over(context, device->state)->missed_for;
	if (!is_many && ring->done.value && device_should_work(device->state) &&
	    surely(napi_is_idle(device, napi)) && !surely_not(is_silent) &&
	    !was_answered_over(context, device->state))
		return not_checked("a few frames lie unpolled, and nothing dates them");
	if (!is_many || !device_should_work(device->state) || surely_not(is_silent) ||
	    surely_not(napi_is_idle(device, napi)) || (napi && napi->state->disabled))
		return ok("few frames wait in it, or its NAPI is on the way");
	tally_add(&tally, connections_over(context->connections, device->state),
		  long_wait(&host->thresholds));
	if (tally.answered && device->napis.count == 1)
		return ok("its connections were answered a moment ago");
	/* A quiet queue of a fast NIC may fill after the panic, so silence alone dates no frame. */
	if (surely(is_silent) && possibly(came_late) && !device_is_emulated(device->state) &&
	    !tally.waiting && !device->state->hardware.rx_missed.value &&
	    !stalls_of(context, device)->ongoing)
		return suspect(context,
			       "%" PRIu64 " frames lie unpolled in %s, whose interrupt had been "
			       "silent, but %s",
			       ring->done.value, ring->name, came_late.why);
	if (!surely(is_silent) && is_unsure(came_late) && rx_ring_is_full(ring))
		return suspect(context, "%s is full beside an idle NAPI, but %s", ring->name,
			       came_late.why);
	if (!surely(is_silent) && possibly(came_late)) {
		note_once(context,
			  "%" PRIu64 " received frames lie unpolled in %s and cannot be dated: %s",
			  ring->done.value, ring->name, came_late.why);
		return not_checked(
			"unread frames in a receive ring may all have come after the CPUs stopped");
	}

	struct finding *finding = report(context, SUMMARY);

	if (surely(is_silent)) {
		uint64_t last = recent_last(&context->at.irq->activity->interrupts);

		finding->episode = episode_of_age(host, age_of(host, last));
		finding->episode.maybe_earlier = false;
		cite(context, finding, FROM_TRACE, "its last interrupt came at %s",
		     format_time(last).text);
	}
	cite(context, finding, FROM_RING, "%s", format_ring(context->scope, ring));
	cite(context, finding, FROM_STATE,
	     "the NAPI is idle beside %" PRIu64 " received packets that nobody took",
	     ring->done.value);
	suggest_ring(context, finding, ring);
	leave_open(context, finding, possibly(came_late) ? "after-the-panic" : "burst",
		   "they may all have arrived in the last moment");
	finding->next_step = CHECK_ROUTE;
	return fault(finding, CONFIDENCE_MEDIUM, "the ring does not say when they arrived");
}

static void run(struct context *context)
{
	if (!context->state->irqs_known)
		JUDGE(context, AT_MACHINE, not_checked("the interrupts' state was not read"));
}

static const struct check irq_lost = { "irq-lost",	     LAYER_IRQ,
				       .on_irq = on_irq,     .on_rx_ring = on_rx_ring,
				       .on_stall = on_stall, .run = run };
CHECK(irq_lost);
