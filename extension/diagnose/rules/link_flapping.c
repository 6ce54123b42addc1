// SPDX-License-Identifier: GPL-2.0-or-later
/* A link fell again and again. */
#include "diagnose/rule.h"
#include "util/paste.h"

/* Bringing a host up, or one change of its MTU or rings, takes the link down once or twice. */
#define PLANNED_FALLS 2

static struct answer on_flapping(struct context *context, const struct subject *subject)
{
	const struct device_evidence *device = subject->device;
	const struct net_device *state = device->state;

	if (!device->link.is_needed && state->link.addresses_known) {
		note(context, "its link fell %" PRIu64 " times up to %s, but nothing depends on it",
		     subject->count, say_time(subject->episode->last).text);
		return not_found("it is not in use");
	}

	struct finding *finding =
		report(context, "link fell %" PRIu64 " times, on and off", subject->count);

	cite(context, finding, FROM_STATE, "it has %scarrier now, and has lost it %s times in all",
	     state->carrier.value ? "" : "no ", say_number(state->link.carrier_downs).text);
	cite_log(context, finding, &device->log, LOGGED(LOG_LINK_DOWN),
		 subject->episode->began.time);
	rule_out(context, finding, "resets for a hang, a single planned change");
	leave_open(context, finding, "reconfiguration", "a program may keep reconfiguring it");
	suggest_check(context, finding, "netdev_times timeline dev=%s all",
		      paste_device(context->scope, state->name));
	finding->next_step = "check the cable, the optics, autonegotiation and EEE, and compare "
			     "these times with the switch port's log";
	return found(finding, CONFIDENCE_HIGH, "each fall is on record");
}

static struct answer on_device(struct context *context, const struct subject *subject)
{
	const struct evidence *evidence = context->evidence;
	const struct device_evidence *device = subject->device;
	const struct link *link = &device->state->link;
	uint64_t falls = link->carrier_downs.known ? link->carrier_downs.value
						   : link->carrier_changes.value / 2;

	if (!device->state->bus_address || !device->link.is_needed)
		return not_found("it has no link of its own, or is not in use");
	if (device->link.recent_falls > PLANNED_FALLS && !device->has_flapped)
		return suspect(
			context, "its link fell %" PRIu64 " times in the last %s",
			device->link.recent_falls,
			say_duration(min_u64(evidence->thresholds.recent, evidence->end)).text);
	if (device->link.recent_falls && device->state->carrier.value && !device->has_flapped)
		note(context, "its link fell %" PRIu64 " time%s of late, and came back",
		     device->link.recent_falls, plural(device->link.recent_falls));
	/* Most drivers take the carrier down once before they start. */
	if (falls <= PLANNED_FALLS + 1 || log_last(&device->log, LINK_LINES, 0, NO_TIME) ||
	    device->link.recent_falls || device->stalls.count)
		return not_found("it fell seldom, or each fall is on record");
	if (is_recent(evidence, 0))
		return suspect(context, "its link fell %" PRIu64 " times in the %s since the boot",
			       falls, say_duration(evidence->end).text);
	note(context, "its link has fallen %" PRIu64 " times, at unknown times", falls);
	return cannot_tell("the log does not date the falls of its link");
}

const struct rule link_flapping_rule = {
	"link-flapping", NO_SENDS | CLASS(CLASS_LINK_DOWN),
	.on = { [ON_DEVICE] = on_device, [ON_FLAPPING] = on_flapping }
};
