// SPDX-License-Identifier: GPL-2.0-or-later
#include "evidence/coverage.h"
#include "evidence/log.h"
#include "evidence/parts.h"

/* A storm or a spin fills the buffer fast, so all that is left of it may be short. */
#define FEWEST_INTERRUPTS 1000
#define FEWEST_IN_A_BURST 50
/* Drivers refresh their counters as seldom as this. */
#define COUNTER_PERIOD (3 * NS_PER_SEC)

static void add_subject(struct evidence *evidence, struct subject subject)
{
	*vec_push(evidence->scope, &evidence->subjects) = subject;
}

/* Whether a poll or an interrupt that left no packet in the trace had none. XDP makes no skb. */
static bool receives_are_traced(const struct evidence *evidence, const struct net_device *device)
{
	return !device->has_xdp && sees(evidence, KIND(EV_RECEIVE), device->name);
}

static void take_polls(struct evidence *evidence, const struct device_evidence *device,
		       struct napi_evidence *napi)
{
	const struct napi_activity *traced = napi->activity;
	const struct device_activity *ambiguous = ambiguous_activity(evidence, device->state);

	napi->last_poll = recent_last(&traced->polls);
	if (evidence->coverage.current && sees(evidence, KIND(EV_POLL), device->state->name))
		napi->unpolled_for = silent_for(evidence, napi->last_poll);
	napi->work_is_traced = receives_are_traced(evidence, device->state) &&
			       sees(evidence, FREE_KINDS, NULL) &&
			       (evidence->activity->polls_tell_work || !traced->polls.total);
	vec_each(polls, &traced->idle_polls) {
		if (polls->count < FEWEST_IDLE_POLLS ||
		    !(is_long(evidence, streak_length(*polls)) ||
		      polls->count + 1 >= traced->covered_polls))
			continue;

		struct episode *episode = traced_episode(evidence, *polls);

		/* With RPS, a packet that may be a namesake's may also be this poll's. */
		if (ambiguous && ambiguous->received >= polls->count)
			napi->work_is_traced = false;
		if (episode->ending == END_UNKNOWN)
			episode->ending = napi->state->scheduled ? ONGOING : OVER;
		add_subject(evidence,
			    (struct subject){ ON_IDLE_POLLS, device, .napi = napi,
					      .episode = episode, .count = polls->count });
	}
}

static void take_interrupts(struct evidence *evidence, const struct device_evidence *device,
			    struct irq_evidence *irq)
{
	const struct net_device *state = device->state;
	const struct irq_activity *traced = irq->activity;
	const struct device_activity *ambiguous = ambiguous_activity(evidence, state);
	bool by_napi = irq->napi && device->napis.count > 1;

	irq->traced =
		sees(evidence, KIND(EV_IRQ_ENTRY), say_number(known(irq->state->number)).text);
	irq->last_interrupt = recent_last(&traced->interrupts);
	if (irq->traced)
		irq->silent_for = silent_for(evidence, irq->last_interrupt);
	irq->work_is_traced = !irq->state->serves_sibling && receives_are_traced(evidence, state) &&
			      (by_napi ? sees(evidence, FREE_KINDS, NULL) &&
						 sees(evidence, KIND(EV_POLL), state->name)
				       : !(ambiguous && (ambiguous->received || ambiguous->sent)) &&
						 (sees(evidence, KIND(EV_XMIT), state->name) ||
						  sees_sends(evidence, state)));
	vec_each(burst, &traced->bursts) {
		bool fills_the_trace =
			burst->from == traced->first && burst->count >= FEWEST_INTERRUPTS &&
			silent_for(evidence, NO_TIME) / 10 * 9 <= streak_length(*burst);

		if (is_long(evidence, streak_length(*burst)) || fills_the_trace)
			add_subject(evidence,
				    (struct subject){ ON_IRQ_BURST, device, .irq = irq,
						      .episode = traced_episode(evidence, *burst),
						      .count = burst->count });
	}
}

static void take_silence(struct evidence *evidence, struct device_evidence *device)
{
	const struct net_device *state = device->state;
	const struct device_activity *traced = device->activity;
	/* A poll is known by its NAPI, so it shows what the name on a packet may not. */
	bool by_polls =
		evidence->activity->polls_tell_work && sees(evidence, KIND(EV_POLL), state->name);
	uint64_t last = max_u64(traced->rx_burst.until, traced->last_polled_work);

	device->rx_is_traced = evidence->coverage.from != NO_TIME &&
			       (by_polls || (receives_are_traced(evidence, state) &&
					     !ambiguous_activity(evidence, state)));
	if (!device->rx_is_traced || traced->rx_burst.count < FEWEST_IN_A_BURST ||
	    !is_long(evidence, silent_for(evidence, last)))
		return;
	device->rx_burst = traced->rx_burst.count;
	device->rx_burst_span = streak_length(traced->rx_burst);
	device->rx_last = last;
	device->rx_silent_for = silent_for(evidence, last);

	uint64_t margin = evidence->thresholds.stall + evidence->coverage.slack;
	const struct logged *failure = log_first(&evidence->machine_log, LOGGED(LOG_NO_MEMORY),
						 elapsed(margin, last), last + margin);

	if (failure && evidence->coverage.anchored && log_shows_refill(evidence, failure, state))
		device->failed_refill = failure;
}

static void add_loss(struct evidence *evidence, const struct device_evidence *device,
		     struct streak steps, uint64_t missed, bool recovered)
{
	if (steps.count < 2 || !is_long(evidence, streak_length(steps) + NS_PER_SEC / 10))
		return;

	struct episode *episode = traced_episode(evidence, steps);

	episode->sources = SOURCE(FROM_RECORDER);
	episode->maybe_earlier = true;
	if (!recovered) {
		episode->until = NO_TIME;
		episode->ending =
			evidence->coverage.current &&
					elapsed(steps.until, evidence->end) < COUNTER_PERIOD
				? ONGOING
				: END_UNKNOWN;
	}
	add_subject(evidence,
		    (struct subject){ ON_RX_LOSS, device, .episode = episode, .count = missed });
}

/* The spans in which the recorder saw the device miss frames and receive none. */
static void take_counters(struct evidence *evidence, const struct device_evidence *device)
{
	struct streak steps = { 0 };
	uint64_t missed = 0;

	vec_each(step, &device->counters) {
		if (step->rx_packets ||
		    (step->rx_missed && elapsed(steps.until, step->time) > COUNTER_PERIOD)) {
			add_loss(evidence, device, steps, missed, step->rx_packets);
			steps.count = missed = 0;
		}
		if (step->rx_missed && !step->rx_packets) {
			streak_add(&steps, step->time);
			missed += step->rx_missed;
		}
	}
	add_loss(evidence, device, steps, missed, false);
}

static void add_rx_ring(struct evidence *evidence, const struct device_evidence *device,
			const struct ring *ring)
{
	struct subject subject = { ON_RX_RING, device, .ring = ring };

	vec_each(napi, &device->napis)
		if (napi->state->address == ring->napi || device->napis.count == 1)
			subject.napi = napi;
	vec_each(irq, &device->irqs)
		if (irq->state->number == ring->irq || device->irqs.count == 1)
			subject.irq = irq;
	if (!subject.irq && subject.napi)
		subject.irq = subject.napi->irq;
	add_subject(evidence, subject);
}

void receive_collect(struct evidence *evidence, struct device_evidence *device)
{
	const struct hardware *hardware = &device->state->hardware;

	vec_each(napi, &device->napis) {
		add_subject(evidence, (struct subject){ ON_NAPI, device, .napi = napi });
		if (evidence->activity)
			take_polls(evidence, device, napi);
	}
	vec_each(irq, &device->irqs) {
		add_subject(evidence, (struct subject){ ON_IRQ, device, .irq = irq });
		if (evidence->activity)
			take_interrupts(evidence, device, irq);
	}
	vec_each(ring, &hardware->rings) {
		if (ring->tx || ring->queue == NO_INDEX || !ring->outstanding.known ||
		    (hardware->traits & SOFTWARE_RINGS))
			continue;
		add_rx_ring(evidence, device, ring);
		device->has_rx_rings = true;
	}
	if (evidence->activity && device->napis.count)
		take_silence(evidence, device);
	take_counters(evidence, device);
}
