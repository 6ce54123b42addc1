// SPDX-License-Identifier: GPL-2.0-or-later
/* One task keeps the RTNL, and with it every change to the network, and most questions about it. */
#include "diagnose/check.h"

THRESHOLD(held_with_waiters, 3, STALLS, "slow firmware holds the RTNL for a second or two");
THRESHOLD(held_alone, 10, STALLS, "with nobody waiting for it, a holder harms nobody for longer");

#define MAX_NAMED 12
#define MAX_FUNCTIONS 24

static struct finding *report_holder(struct context *context, const struct rtnl *rtnl,
				     struct age held_for)
{
	const char *holder = format_task(context->scope, &rtnl->owner);
	struct finding *finding = report(context, "RTNL held by %s", holder);
	struct lines waiters = { 0 };

	finding->task = &rtnl->owner;
	finding->stops = STOPS_SERVICE;
	finding->service = "every program that configures or lists the network's devices";
	finding->explains_from = LAYER_NONE;
	finding->episode = episode_of_age(context->host, held_for);
	cite(context, finding, FROM_STATE, "%s is in state %c, and %s", holder, rtnl->owner.state,
	     rtnl->owner.on_cpu ? compose(context, "runs on CPU %d", rtnl->owner.cpu)
				: compose(context, "last ran %s ago",
					  format_duration(rtnl->owner.idle_for).text));
	if (rtnl->functions.count)
		cite(context, finding, FROM_STATE, "on its stack, where some may be left-overs: %s",
		     lines_join(context->scope, &rtnl->functions, MAX_FUNCTIONS));
	vec_each(waiter, &rtnl->waiters)
		lines_add(context->scope, &waiters, "%s (%s)", format_task(context->scope, waiter),
			  format_duration(waiter->idle_for).text);
	cite(context, finding, FROM_STATE, "%zu task%s waiting%s%s", waiters.count,
	     waiters.count == 1 ? " is" : "s are", waiters.count ? ": " : "",
	     lines_join(context->scope, &waiters, MAX_NAMED));
	suggest(context, finding, "bt %d", rtnl->owner.pid);
	suggest(context, finding, "p rtnl_mutex");
	finding->next_step = "find what the holder waits for; the waiters are only its victims";
	return finding;
}

static struct answer on_rtnl(struct context *context, const struct rtnl *rtnl)
{
	const struct host *host = context->host;
	struct age held_for = rtnl_held_for(context->state);

	if (!rtnl->locked.known)
		return not_checked("the RTNL is unreadable");
	if (!rtnl->owner.address || surely_not(is_stall(host, held_for)))
		return ok("it is free, or was taken a moment ago");

	struct truth is_stuck =
		exceeds(host, held_for, rtnl->waiters.count ? held_with_waiters : held_alone);

	if (!surely(is_stuck)) {
		const char *text =
			compose(context, "%s has held the RTNL for %s (bt %d)",
				format_task(context->scope, &rtnl->owner),
				is_dated(held_for) ? format_age(held_for).text : "an unknown time",
				rtnl->owner.pid);

		if (surely_not(is_stuck) && !rtnl->waiters.count) {
			note(context, "%s, and nobody waits for it", text);
			return ok("nobody waits for it");
		}

		struct answer doubt = suspect(context, "%s", text);

		doubt.finding->task = &rtnl->owner;
		return doubt;
	}

	struct finding *finding = report_holder(context, rtnl, held_for);

	if (surely(is_stall(host, sched_age(&context->state->dump, rtnl->owner.idle_for, NULL))))
		return fault(finding, CONFIDENCE_HIGH, "its holder has slept with it");
	leave_open(context, finding, "contention", "it may have changed hands among many takers");
	return fault(finding, CONFIDENCE_MEDIUM, "its holder runs, so only the waiters date it");
}

static void run(struct context *context)
{
	JUDGE(context, at_object(NULL, 0, "the RTNL"), on_rtnl(context, &context->state->rtnl));
}

static const struct check rtnl_stuck = { "rtnl-stuck", LAYER_RTNL, .holds_in_shutdown = true,
					 .run = run };
CHECK(rtnl_stuck);
