// SPDX-License-Identifier: GPL-2.0-or-later
/* A device interrupts at a high rate and brings no work. */
#include "analysis/coverage.h"
#include "diagnose/check.h"

THRESHOLD(interrupts_per_packet, 20, COUNT,
	  "more interrupts than this for each packet bring no work");

/* A storm overwrites the buffer fast, so this many interrupts count however short the trace. */
#define FILLS_TRACE 1000

static struct finding *report_storm(struct context *context, const struct irq_line *irq,
				    const char *summary)
{
	struct finding *finding = report(context, "irq %d %s", irq->number, summary);

	cite(context, finding, FROM_STATE, "%s, %s unhandled", format_irq(context->scope, irq),
	     format_number(irq->unhandled).text);
	suggest(context, finding, "struct irq_desc.depth,irq_count,irqs_unhandled %" PRIx64,
		irq->address);
	finding->next_step = "find the cause that is never acknowledged; try MSI or MSI-X, or an "
			     "interrupt of its own";
	return finding;
}

static bool sees_work(const struct host *host, const struct host_device *device,
		      const struct host_irq *irq)
{
	const struct net_device *state = device->state;
	const struct device_activity *ambiguous = ambiguous_activity(host, state);

	if (irq->state->serves_sibling || !sees_receives(host, state))
		return false;
	if (irq->napi && device->napis.count > 1)
		return sees(host, FREE_KINDS, NULL) && sees(host, KIND(EV_POLL), state->name);
	return !(ambiguous && (ambiguous->received || ambiguous->sent)) &&
	       (sees(host, KIND(EV_XMIT), state->name) || sees_sends(host, state));
}

/* With no packet events, the recorder's counters, a second apart, tell how much work there was. */
static struct maybe counted_packets(const struct host_device *device, struct streak burst)
{
	uint64_t packets = 0;

	if (!device->counters.count || streak_length(burst) < 2 * NS_PER_SEC ||
	    device->state->has_xdp)
		return UNKNOWN;
	vec_each(step, &device->counters)
		if (step->time > burst.from + NS_PER_SEC && step->time <= burst.until)
			packets += step->rx_packets + step->tx_packets;
	return known(packets);
}

static struct answer on_burst(struct context *context, const struct host_device *device,
			      const struct host_irq *irq, struct streak burst)
{
	const struct host *host = context->host;
	uint64_t per_packet = threshold(host, interrupts_per_packet);
	struct maybe packets =
		sees_work(host, device, irq) ? known(0) : counted_packets(device, burst);
	bool fills_trace = burst.from == irq->activity->first && burst.count >= FILLS_TRACE &&
			   is_dated(silent_for(host, NO_TIME)) &&
			   silent_for(host, NO_TIME).min / 10 * 9 <= streak_length(burst);

	if (!fills_trace && !spans_stall(host, burst.from, burst.until))
		return ok("the burst was short");
	if (!packets.known) {
		note(context, "irq %d fires fast, and the trace cannot show what work it brings",
		     irq->state->number);
		return not_checked("needs a trace of the packets that the interrupts bring");
	}
	if (2 * packets.value * per_packet >= burst.count)
		return ok("the device's counters show packets");

	struct finding *finding = report_storm(context, irq->state, "firing with no work");

	finding->episode = episode_of_trace(host, burst);
	cite(context, finding, FROM_TRACE,
	     "%" PRIu64
	     " interrupts in %s, with under one packet sent or received for every %" PRIu64,
	     burst.count, format_duration(streak_length(burst)).text, per_packet);
	rule_out(context, finding, "another device that shares the interrupt",
		 yes_if(irq->state->shared && !sees(host, KIND(EV_IRQ_EXIT), NULL)));
	return fault(finding, CONFIDENCE_HIGH, "every send and receive was being counted");
}

static struct answer on_irq(struct context *context, const struct host_device *device,
			    const struct host_irq *irq)
{
	const struct host *host = context->host;
	const struct irq_line *state = irq->state;

	/* RDMA, storage and the firmware have vectors on the same function. */
	if (state->by_bus_address && !irq->serves_napi)
		return ok("it belongs to the bus function, and no NAPI is known to need it");
	if (irq->activity)
		vec_each(burst, &irq->activity->bursts)
			record(context, on_burst(context, device, irq, *burst));
	if (!state->spurious || !state->depth.value)
		return sees_interrupts(host, irq) && host->coverage.from != NO_TIME
			       ? ok("it is not disabled as spurious")
			       : not_checked("needs a trace of the interrupts");

	struct finding *finding = report_storm(context, state, "disabled after an unhandled storm");
	struct phrase number = format_number(known((uint64_t)state->number));

	vec_each(line, &host->machine_log)
		if ((*line)->kind == LOG_NOBODY_CARED && text_has_word((*line)->text, number.text))
			finding->episode = episode_of_age(host, age_of(host, (*line)->time));
	if (finding->episode.began != NO_TIME)
		cite_log(context, finding, &host->machine_log, LOGGED(LOG_NOBODY_CARED),
			 finding->episode.began);
	leave_open(context, finding, "another-device",
		   "another device that shares it may have raised it");
	return fault(finding, CONFIDENCE_HIGH, "the kernel marked the interrupt");
}

static const struct check irq_storm = { "irq-storm", LAYER_IRQ_STORM, .on_irq = on_irq };
CHECK(irq_storm);
