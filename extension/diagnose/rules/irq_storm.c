// SPDX-License-Identifier: GPL-2.0-or-later
/* A device interrupts at a high rate and brings no work. */
#include "diagnose/rules.h"

/* A storm fills the buffer fast; this many make one even if they are all that the trace holds. */
#define FEWEST_INTERRUPTS 1000

static struct finding *report_storm(struct inquiry *inquiry, const struct net_device *device,
				    const struct irq_line *line, const char *summary)
{
	struct finding *finding =
		report(inquiry, CLASS_IRQ_STORM, device, "irq %d %s", line->number, summary);

	cite(inquiry, finding, FROM_STATE, "irq %d (%s): count %s, %s unhandled%s%s", line->number,
	     line->name, say_number(line->count).text, say_number(line->unhandled).text,
	     line->spurious ? ", disabled as spurious" : "", line->shared ? ", shared" : "");
	suggest_check(inquiry, finding, "struct irq_desc.depth,irq_count,irqs_unhandled %" PRIx64,
		      line->address);
	finding->next_step = "find the cause that is never acknowledged; try MSI or MSI-X, or a "
			     "line of its own";
	return finding;
}

static void check_spurious(struct inquiry *inquiry, const struct net_device *device,
			   const struct irq_line *line)
{
	struct finding *finding =
		report_storm(inquiry, device, line, "disabled after an unhandled storm");
	struct phrase number = say_number(known(line->number));

	vec_each(logged, &inquiry->snapshot->log) {
		if (logged->kind == LOG_NOBODY_CARED && text_has_word(logged->text, number.text))
			date_by_age(inquiry, finding, elapsed(logged->time, inquiry->end));
	}
	cite_log(inquiry, finding, LOGGED(LOG_NOBODY_CARED), finding->since);
	leave_open(inquiry, finding, "another-device",
		   "another device on the line may have raised it");
	rate(finding, CONFIDENCE_HIGH, "the kernel marked the line");
}

static void check_rate(struct inquiry *inquiry, const struct net_device *device,
		       const struct irq_line *line)
{
	const struct irq_activity *irq = activity_of_irq(inquiry->activity, line);
	struct episode storm =
		is_long(inquiry, episode_length(irq->storm)) ? irq->storm : irq->longest_storm;
	bool fills_the_trace = storm.from == irq->first && storm.count >= FEWEST_INTERRUPTS &&
			       10 * episode_length(storm) >= 9 * silent_for(inquiry, NO_TIME);

	if (!storm.count || !(is_long(inquiry, episode_length(storm)) || fills_the_trace))
		return;
	if (device->has_xdp || !sees(inquiry, KIND(EV_RECEIVE), device->name) ||
	    !(sees(inquiry, KIND(EV_XMIT), device->name) || sees_sends(inquiry, device))) {
		note(inquiry, device,
		     "irq %d fires fast, and the trace cannot show what work it brings",
		     line->number);
		return;
	}

	struct finding *finding = report_storm(inquiry, device, line, "firing with no work");

	date_by_episode(inquiry, finding, storm);
	cite(inquiry, finding, FROM_TRACE,
	     "%" PRIu64 " interrupts in %s, with under one packet sent or received for every 20",
	     storm.count, say_duration(episode_length(storm)).text);
	rule_out(inquiry, finding, "real load, another device on a shared line");
	rate(finding, CONFIDENCE_HIGH, "every send and receive was being recorded");
}

void check_irq_storm(struct inquiry *inquiry)
{
	vec_each(device, &inquiry->snapshot->devices->all) {
		vec_each(line, &device->irqs) {
			if (line->spurious && line->depth.value)
				check_spurious(inquiry, device, line);
			else if (inquiry->trace)
				check_rate(inquiry, device, line);
		}
	}
}
