// SPDX-License-Identifier: GPL-2.0-or-later
/* Taking a device down or resetting it never ends, or never helps. */
#include "diagnose/rules.h"

/* Closing a NIC can take seconds when its firmware is slow. */
#define SLOW_CLOSE_STALLS 5
/* Resets this many watchdog periods apart, or less, belong to one loop. */
#define LOOP_PERIODS 6

static uint64_t rtnl_held_for(const struct inquiry *inquiry)
{
	const struct rtnl *rtnl = &inquiry->snapshot->rtnl;
	uint64_t held = rtnl->owner.address ? rtnl->owner.idle_for : NO_TIME;

	vec_each(waiter, &rtnl->waiters)
		held = known_max(held, waiter->idle_for);
	return age_before_panic(inquiry, held);
}

static const char *recovery_function(const struct rtnl *rtnl)
{
	static const char *const parts[] = { "napi_disable", "reset", "reinit", "tx_timeout",
					     "recover",	     "_down", "_close" };

	for (size_t i = 0; i < COUNT_OF(parts); i++)
		vec_each(function, &rtnl->functions)
			if (strstr(*function, parts[i]))
				return *function;
	return NULL;
}

static struct finding *report_blocked(struct inquiry *inquiry, const struct net_device *device,
				      bool holds_rtnl)
{
	const struct rtnl *rtnl = &inquiry->snapshot->rtnl;
	const char *function = recovery_function(rtnl);
	struct finding *finding =
		report(inquiry, CLASS_RESET_STUCK, device, "reset or close not finishing");

	cite_log(inquiry, finding, LOGGED(LOG_WATCHDOG) | LOGGED(LOG_HANG) | LOGGED(LOG_RESET),
		 NO_TIME);
	finding->next_step = "give the stack of the blocked task to the driver's maintainers";
	if (!holds_rtnl) {
		suggest_check(inquiry, finding, "foreach UN bt");
		return finding;
	}
	if (is_long(inquiry, rtnl_held_for(inquiry)))
		date_by_age(inquiry, finding, rtnl_held_for(inquiry));
	cite(inquiry, finding, FROM_STATE, "%s holds the RTNL%s%s; %zu task%s waiting for it",
	     say_task(inquiry, &rtnl->owner), function ? ", with this on its stack: " : "",
	     function ? function : "", rtnl->waiters.count,
	     rtnl->waiters.count == 1 ? " is" : "s are");
	suggest_check(inquiry, finding, "bt %d", rtnl->owner.pid);
	return finding;
}

static bool any_cpu_may_be_polling(const struct snapshot *snapshot)
{
	vec_each(cpu, &snapshot->cpus)
		if (!known_zero(cpu->in_softirq))
			return true;
	return false;
}

static bool check_disabling(struct inquiry *inquiry, const struct net_device *device)
{
	vec_each(napi, &device->napis) {
		if (!napi->being_disabled)
			continue;

		bool abandoned =
			napi_is_unowned(napi) && !any_cpu_may_be_polling(inquiry->snapshot);

		if (!abandoned && !is_long(inquiry, rtnl_held_for(inquiry))) {
			doubt(inquiry, device, "a NAPI is being disabled, for an unknown time");
			return false;
		}

		struct finding *finding =
			report_blocked(inquiry, device, inquiry->snapshot->rtnl.owner.address);

		cite(inquiry, finding, FROM_STATE, "napi_disable() waits for a NAPI that is %s%s",
		     napi->state_names, abandoned ? " and that nothing will poll" : "");
		suggest_check(inquiry, finding, "struct napi_struct.state,poll_list %" PRIx64,
			      napi->address);
		rule_out(inquiry, finding, "a normal ifdown");
		rate(finding, CONFIDENCE_HIGH, "the NAPI's state shows the wait");
		return true;
	}
	return false;
}

static void check_rtnl(struct inquiry *inquiry)
{
	const struct rtnl *rtnl = &inquiry->snapshot->rtnl;
	uint64_t held = rtnl_held_for(inquiry);

	if (!at_least(held, SLOW_CLOSE_STALLS * inquiry->thresholds.stall))
		return;
	if (!rtnl->device || !recovery_function(rtnl)) {
		doubt(inquiry, NULL,
		      "the RTNL has been wanted or held for %s, which holds up every reset; "
		      "%s has it (bt %d)",
		      say_duration(held).text, say_task(inquiry, &rtnl->owner), rtnl->owner.pid);
		return;
	}
	rate(report_blocked(inquiry, rtnl->device, true), CONFIDENCE_MEDIUM,
	     "the device and the function are taken from words on the owner's stack");
}

/* The latest run of resets that each followed a hang, with no long pause between them. */
static struct episode logged_resets(const struct inquiry *inquiry, const struct net_device *device,
				    bool has_timeouts, uint64_t longest_pause)
{
	struct episode resets = { 0 };
	bool hung = false;

	vec_each(line, &inquiry->snapshot->log) {
		if (line->kind > LOG_LINK_UP || !log_line_names(line, device))
			continue;
		if (line->kind == LOG_WATCHDOG || line->kind == LOG_HANG) {
			hung = true;
			continue;
		}
		/* An older watchdog logs only its first timeout. */
		if ((!hung && !(has_timeouts && line->kind == LOG_RESET)) ||
		    (resets.count && !is_long(inquiry, elapsed(resets.until, line->time))))
			continue;
		if (elapsed(resets.until, line->time) > longest_pause)
			resets.count = 0;
		episode_add(&resets, line->time);
		hung = false;
	}
	return resets;
}

static void check_loop(struct inquiry *inquiry, const struct net_device *device)
{
	struct device_activity *traced = traced_device(inquiry, device);
	uint64_t period = known_max(device->watchdog_period, inquiry->thresholds.stall);
	bool stuck_again = ongoing_stall_of(inquiry, device);
	uint64_t timeouts = 0;

	vec_each(queue, &device->queues)
		timeouts += queue->timeouts.value;

	struct episode resets = logged_resets(inquiry, device, timeouts > 1, LOOP_PERIODS * period);
	enum witness witness = FROM_LOG;

	for (size_t i = 0; traced && i < traced->queues.count; i++) {
		const struct queue_activity *queue = traced->queues.items[i];

		if (queue && queue->recoveries > resets.count && inquiry->diagnosis->same_clock &&
		    episode_length(queue->timeouts) <= queue->recoveries * LOOP_PERIODS * period) {
			resets = queue->timeouts;
			resets.count = queue->recoveries;
			witness = FROM_TRACE;
		}
	}

	bool recent = elapsed(resets.until, inquiry->end) <=
		      (resets.count > 1 ? 2 * episode_length(resets) / (resets.count - 1) : 0);

	if (resets.count + (stuck_again && recent) < 3)
		return;

	struct finding *finding = report(inquiry, CLASS_RESET_STUCK, device,
					 "hanging again despite %" PRIu64 " resets", resets.count);

	finding->since = resets.from;
	finding->maybe_earlier = true;
	finding->ongoing = known(recent);
	finding->until = recent ? NO_TIME : resets.until;
	finding->duration = elapsed(resets.from, recent ? inquiry->end : resets.until);
	cite(inquiry, finding, witness, "%" PRIu64 " resets from %s to %s", resets.count,
	     say_time(resets.from).text, say_time(resets.until).text);
	cite_log(inquiry, finding, LOGGED(LOG_WATCHDOG) | LOGGED(LOG_HANG) | LOGGED(LOG_RESET),
		 elapsed(period, resets.from));
	rule_out(inquiry, finding, "one reset that worked");
	rate(finding, CONFIDENCE_HIGH, "each reset is on record");
	suggest_check(inquiry, finding, "log | grep -F %s", device->name);
	finding->next_step = "look for what survives a reset: firmware, the interrupt's route, the "
			     "switch port, or a packet that is sent again";
}

void check_reset_stuck(struct inquiry *inquiry)
{
	bool blocked = false;

	vec_each(device, &inquiry->snapshot->devices->all) {
		if (check_disabling(inquiry, device))
			blocked = true;
		else if (device->watchdog_period)
			check_loop(inquiry, device);
	}
	if (!blocked)
		check_rtnl(inquiry);
}
