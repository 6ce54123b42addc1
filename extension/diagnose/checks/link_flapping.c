// SPDX-License-Identifier: GPL-2.0-or-later
/* A link lost its carrier again and again. */
#include "diagnose/check.h"
#include "util/paste.h"

THRESHOLD(losses_in_a_row, 4, COUNT,
	  "an administrator's changes take a link down fewer times than this");
THRESHOLD(flap_gap, 600, SECONDS, "losses this close together are in a row");
THRESHOLD(loss_after_hang, 30, SECONDS, "a loss this soon after a hang is the doing of its reset");

static struct answer on_losses(struct context *context, const struct host_device *device,
			       struct streak losses)
{
	const struct host *host = context->host;
	const struct net_device *state = device->state;
	enum source source = device->carrier.from_recorder ? FROM_RECORDER : FROM_LOG;

	if (losses.count < max_u64(threshold(host, losses_in_a_row), 2)) {
		if (is_recent(host, losses.until) && state->carrier.value)
			note(context,
			     "it lost its carrier %" PRIu64 " time%s up to %s, and has it again",
			     losses.count, plural(losses.count), format_time(losses.until).text);
		return ok("it lost its carrier seldom");
	}

	struct finding *finding =
		report(context, "carrier lost %" PRIu64 " times, on and off", losses.count);
	bool goes_on = age_of(host, losses.until).min <=
		       3 * streak_length(losses) / (losses.count - 1) + host->thresholds.stall;

	finding->stops = STOPS_LINK;
	finding->episode = episode_of_events(host, losses, source, goes_on ? ONGOING : OVER);
	finding->episode.maybe_earlier = false;
	finding->episode.until = goes_on ? NO_TIME : losses.until;
	cite(context, finding, source, "%" PRIu64 " losses from %s to %s", losses.count,
	     format_time(losses.from).text, format_time(losses.until).text);
	cite(context, finding, FROM_STATE, "it has %scarrier now, and has lost it %s times in all",
	     state->carrier.value ? "" : "no ", format_number(state->link.carrier_downs).text);
	cite_log(context, finding, &device->log, LOGGED(LOG_LINK_DOWN), losses.from);
	rule_out(context, finding, "resets for a hang", yes_if(!context->state->log_known));
	leave_open(context, finding, "reconfiguration", "a program may keep reconfiguring it");
	suggest(context, finding, "netdev_times timeline dev=%s all",
		paste_device(context->scope, state->name));
	finding->next_step = "check the cable, the optics, autonegotiation and EEE, and compare "
			     "these times with "
			     "the switch port's log";
	return fault(finding, CONFIDENCE_HIGH, "each loss is on record");
}

static struct answer on_device(struct context *context, const struct host_device *device)
{
	const struct host *host = context->host;
	const struct link *link = &device->state->link;
	uint64_t total = link->carrier_downs.known ? link->carrier_downs.value
						   : link->carrier_changes.value / 2;
	struct streak run = { 0 };

	vec_each(time, &device->carrier.losses) {
		if (log_first(&device->log, HANG_LINES,
			      elapsed(threshold(host, loss_after_hang), *time), *time))
			continue;
		if (run.count && *time - run.until > threshold(host, flap_gap)) {
			record(context, on_losses(context, device, run));
			run.count = 0;
		}
		streak_add(&run, *time);
	}
	if (run.count)
		return on_losses(context, device, run);
	/* Most drivers take the carrier down once before they start. */
	if (!device->state->bus_address || total <= threshold(host, losses_in_a_row) ||
	    log_last(&device->log, LINK_LINES, 0, NO_TIME) || stalls_of(context, device)->all.count)
		return ok("it has no link of its own, or seldom lost it");
	if (is_recent(host, 0) && device->state->up.value)
		return suspect(context,
			       "it lost its carrier %" PRIu64 " times in the %s since the boot",
			       total, format_duration(host->end).text);
	note(context, "it has lost its carrier %" PRIu64 " times, at unknown times", total);
	return not_checked("the log does not date its carrier losses");
}

static const struct check link_flapping = { "link-flapping", LAYER_LINK_FLAPPING,
					    .on_device = on_device };
CHECK(link_flapping);
