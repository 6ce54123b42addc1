// SPDX-License-Identifier: GPL-2.0-or-later
/* One task keeps the RTNL, and with it every change to the network, and most questions about it. */
#include "diagnose/rule.h"

/* Slow firmware holds it for a second or two. With nobody waiting, that harms nobody yet. */
#define STALLS_WITH_WAITERS 3
#define STALLS_ALONE 10
#define MOST_NAMED 12
#define MOST_FUNCTIONS 24

static bool is_in_napi_disable(const struct snapshot *snapshot)
{
	vec_each(device, &snapshot->devices->all)
		vec_each(napi, &device->napis)
			if (napi->being_disabled)
				return true;
	return false;
}

static struct finding *report_holder(struct context *context)
{
	const struct rtnl *rtnl = &context->snapshot->rtnl;
	struct scope *scope = context->scope;
	const char *holder = say_task(scope, &rtnl->owner);
	struct finding *finding = report(context, "RTNL held by %s", holder);
	struct lines waiters = { 0 };

	finding->task = &rtnl->owner;
	date_by_age(context, finding, context->evidence->rtnl_held_for);
	cite(context, finding, FROM_STATE, "%s is in state %c, and %s", holder, rtnl->owner.state,
	     rtnl->owner.on_cpu ? scope_printf(scope, "runs on CPU %d", rtnl->owner.cpu)
				: scope_printf(scope, "last ran %s ago",
					       say_duration(rtnl->owner.idle_for).text));
	if (rtnl->functions.count)
		cite(context, finding, FROM_STATE, "on its stack, where some may be left-overs: %s",
		     lines_join(scope, &rtnl->functions, MOST_FUNCTIONS));
	vec_each(waiter, &rtnl->waiters)
		lines_add(scope, &waiters, "%s (%s)", say_task(scope, waiter),
			  say_duration(waiter->idle_for).text);
	cite(context, finding, FROM_STATE, "%zu task%s waiting%s%s", waiters.count,
	     waiters.count == 1 ? " is" : "s are", waiters.count ? ": " : "",
	     lines_join(scope, &waiters, MOST_NAMED));
	suggest_check(context, finding, "bt %d", rtnl->owner.pid);
	suggest_check(context, finding, "p rtnl_mutex");
	finding->next_step = "find what the holder waits for; the waiters are only its victims";
	return finding;
}

static struct answer on_machine(struct context *context, const struct subject *subject)
{
	const struct evidence *evidence = context->evidence;
	const struct rtnl *rtnl = &context->snapshot->rtnl;
	uint64_t patience = evidence->thresholds.stall *
			    (rtnl->waiters.count ? STALLS_WITH_WAITERS : STALLS_ALONE);

	(void)subject;
	if (!rtnl->locked.known)
		return cannot_tell("the RTNL is unreadable");
	if (!rtnl->owner.address)
		return not_found("it is free");
	if (evidence->rtnl_held_for == NO_TIME)
		return suspect(context, "%s has held the RTNL for an unknown time (bt %d)",
			       say_task(context->scope, &rtnl->owner), rtnl->owner.pid);
	if (!is_long(evidence, evidence->rtnl_held_for))
		return not_found("it was taken a moment ago");
	if (is_in_napi_disable(context->snapshot) ||
	    (evidence->rtnl_stopping && is_slow_close(evidence)))
		return not_found("it is held to reset or close a device, which is judged instead");
	if (evidence->rtnl_held_for < patience)
		return suspect(context, "%s has held the RTNL for %s (bt %d)",
			       say_task(context->scope, &rtnl->owner),
			       say_duration(evidence->rtnl_held_for).text, rtnl->owner.pid);

	struct finding *finding = report_holder(context);

	if (is_long(evidence, age_before_panic(evidence, rtnl->owner.idle_for)))
		return found(finding, CONFIDENCE_HIGH, "its holder has slept with it");
	leave_open(context, finding, "contention", "it may have changed hands among many takers");
	return found(finding, CONFIDENCE_MEDIUM, "its holder runs, so only the waiters date it");
}

const struct rule rtnl_stuck_rule = { "rtnl-stuck", 0, .on[ON_MACHINE] = on_machine };
