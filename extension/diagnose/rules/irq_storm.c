// SPDX-License-Identifier: GPL-2.0-or-later
/* A device interrupts at a high rate and brings no work. */
#include "diagnose/rule.h"

#define PACKET_FOR_EVERY 20

static struct finding *report_storm(struct context *context, const struct irq_line *irq,
				    const char *summary)
{
	struct finding *finding = report(context, "irq %d %s", irq->number, summary);

	cite(context, finding, FROM_STATE, "%s, %s unhandled", say_irq(context->scope, irq),
	     say_number(irq->unhandled).text);
	suggest_check(context, finding, "struct irq_desc.depth,irq_count,irqs_unhandled %" PRIx64,
		      irq->address);
	finding->next_step = "find the cause that is never acknowledged; try MSI or MSI-X, or an "
			     "interrupt of its own";
	return finding;
}

/* RDMA, storage and the firmware have vectors on the same function. */
static bool is_the_functions(const struct irq_evidence *irq)
{
	return irq->state->by_bus_address && !irq->serves_napi;
}

static struct answer on_irq(struct context *context, const struct subject *subject)
{
	const struct evidence *evidence = context->evidence;
	const struct irq_line *irq = subject->irq->state;

	if (is_the_functions(subject->irq))
		return not_found("it belongs to the bus function, and no NAPI is known to need it");
	if (!irq->spurious || !irq->depth.value) {
		if (!subject->irq->traced || evidence->coverage.from == NO_TIME)
			return cannot_tell("needs a trace of the interrupts");
		return not_found("it is not disabled as spurious; any burst is judged on its own");
	}

	struct finding *finding = report_storm(context, irq, "disabled after an unhandled storm");
	struct phrase number = say_number(known((uint64_t)irq->number));

	vec_each(line, &evidence->machine_log)
		if ((*line)->kind == LOG_NOBODY_CARED && text_has_word((*line)->text, number.text))
			date_by_age(context, finding, elapsed((*line)->time, evidence->end));
	if (finding->episode.began.time != NO_TIME)
		cite_log(context, finding, &evidence->machine_log, LOGGED(LOG_NOBODY_CARED),
			 finding->episode.began.time);
	leave_open(context, finding, "another-device",
		   "another device that shares it may have raised it");
	return found(finding, CONFIDENCE_HIGH, "the kernel marked the interrupt");
}

/* With no packet events, the recorder's counters tell how much work there was. */
static struct maybe counted_packets(const struct subject *subject)
{
	const struct episode *episode = subject->episode;
	uint64_t packets = 0;

	if (!subject->device->counters.count || episode->duration < 2 * NS_PER_SEC)
		return UNKNOWN;
	vec_each(step, &subject->device->counters)
		if (step->time > episode->began.time + NS_PER_SEC && step->time <= episode->last)
			packets += step->rx_packets + step->tx_packets;
	return known(packets);
}

static struct answer on_burst(struct context *context, const struct subject *subject)
{
	const struct irq_evidence *irq = subject->irq;
	struct maybe packets = irq->work_is_traced ? known(0) : counted_packets(subject);

	if (is_the_functions(irq))
		return not_found("it belongs to the bus function, and no NAPI is known to need it");
	if (!packets.known || subject->device->state->has_xdp) {
		note(context, "irq %d fires fast, and the trace cannot show what work it brings",
		     irq->state->number);
		return cannot_tell("needs a trace of the packets that the interrupts bring");
	}
	if (packets.value * 2 * PACKET_FOR_EVERY >= subject->count)
		return not_found("the device's counters show packets");

	struct finding *finding = report_storm(context, irq->state, "firing with no work");

	cite(context, finding, FROM_TRACE,
	     "%" PRIu64 " interrupts in %s, with under one packet sent or received for every %d",
	     subject->count, say_duration(subject->episode->duration).text, PACKET_FOR_EVERY);
	rule_out(context, finding, "real load, another device that shares the interrupt");
	return found(finding, CONFIDENCE_HIGH, "every send and receive was being counted");
}

const struct rule irq_storm_rule = { "irq-storm", NO_POLLS | CLASS(CLASS_IRQ_LOST),
				     .on = { [ON_IRQ] = on_irq, [ON_IRQ_BURST] = on_burst } };
