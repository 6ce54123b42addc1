// SPDX-License-Identifier: GPL-2.0-or-later
/* A device or a namespace cannot go. */
#include "diagnose/rule.h"

/* Removing a namespace sleeps through several RCU grace periods. */
#define CLEANUP_STALLS 30
#define MOST_FUNCTIONS 16

static struct answer on_departure(struct context *context, const struct subject *subject)
{
	const struct departure *departure = subject->departure;
	const struct net_device *device = departure->device;
	struct phrase references = say_number(departure->references);

	if (!subject->episode) {
		note(context, "%s is being unregistered, and has a usage count of %s", device->name,
		     references.text);
		return not_found("the kernel has not yet complained of the wait");
	}

	struct finding *finding = report(
		context, "cannot be unregistered, with a usage count of %s,", references.text);

	finding->device = device;
	finding->task = departure->waiter;
	finding->next_step =
		device->address && same_text(device->name, "lo")
			? "a namespace cannot go: look for a leaked route or socket of it"
			: "find who holds the reference: a task, a route, a socket or a module. A "
			  "kernel with CONFIG_NET_DEV_REFCNT_TRACKER names it";
	suggest_check(context, finding, "log | grep unregister_netdevice");
	if (!departure->waiter)
		return found(finding, CONFIDENCE_HIGH, "the kernel reports the wait");
	cite(context, finding, FROM_STATE, "%s waits for net_device %" PRIx64 " in netdev_run_todo",
	     say_task(context->scope, departure->waiter), device->address);
	suggest_check(context, finding, "bt %d", departure->waiter->pid);
	suggest_check(context, finding, "search -t %" PRIx64, device->address);
	return found(finding, CONFIDENCE_HIGH, "the log and the waiting task agree");
}

static struct answer on_machine(struct context *context, const struct subject *subject)
{
	const struct evidence *evidence = context->evidence;
	const struct leaving *leaving = &context->snapshot->leaving;
	const struct task *cleaner = &leaving->namespace_cleaner;
	uint64_t asleep = age_before_panic(evidence, cleaner->idle_for);

	(void)subject;
	if (!leaving->known)
		return cannot_tell(
			"the tasks' stacks cannot be read, so only the log was searched");
	if (!cleaner->address || !at_least(asleep, CLEANUP_STALLS * evidence->thresholds.stall))
		return not_found("no namespace has long been on its way out");
	vec_each(waiter, &context->snapshot->rtnl.waiters)
		if (waiter->address == cleaner->address)
			return not_found("the removal of a namespace waits for the RTNL");

	struct finding *finding = report(context, "namespace cannot be removed");

	finding->task = cleaner;
	date_by_age(context, finding, asleep);
	cite(context, finding, FROM_STATE, "%s sleeps in cleanup_net, with this on its stack: %s",
	     say_task(context->scope, cleaner),
	     lines_join(context->scope, &leaving->cleaner_functions, MOST_FUNCTIONS));
	suggest_check(context, finding, "bt %d", cleaner->pid);
	finding->next_step = "find what that worker waits for; no namespace can go until it ends";
	return found(finding, CONFIDENCE_MEDIUM, "the function is taken from words on its stack");
}

const struct rule unregister_stuck_rule = {
	"unregister-stuck", .stands_alone = true,
	.on = { [ON_MACHINE] = on_machine, [ON_DEPARTURE] = on_departure }
};
