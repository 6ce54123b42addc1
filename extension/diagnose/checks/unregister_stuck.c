// SPDX-License-Identifier: GPL-2.0-or-later
/* A device or a namespace cannot go. */
#include "diagnose/check.h"

THRESHOLD(cleanup_takes, 30, STALLS,
	  "removing a namespace sleeps through several RCU grace periods");
THRESHOLD(wait_reported_within, 30, SECONDS,
	  "the kernel reports a device's wait every 10 s, so a longer silence ends it");

#define USAGE_COUNT "Usage count = "
/* The default of net.core.netdev_unregister_timeout_secs. */
#define FIRST_REPORT (10 * NS_PER_SEC)
#define MAX_RUNS 1024
#define MAX_FUNCTIONS 16

/* The lines of the log about one wait. */
struct run {
	const char *name;
	struct streak lines;
	const struct logged *last;
};

static struct finding *report_unregistering(struct context *context, const char *summary,
					    const char *key)
{
	struct finding *finding = report(context, "%s", summary);

	finding->key = key;
	finding->stops = STOPS_SERVICE;
	finding->service = "whatever removes devices or namespaces, such as a container runtime";
	finding->explains_from = LAYER_NONE;
	return finding;
}

static struct answer on_run(struct context *context, const struct run *run, struct map *reported)
{
	const struct host *host = context->host;
	const char *count = strstr(run->last->text, USAGE_COUNT);
	struct maybe references =
		count ? known(strtoul(count + strlen(USAGE_COUNT), NULL, 10)) : UNKNOWN;
	bool is_fresh = !surely(exceeds(host, age_of(host, run->last->time), wait_reported_within));
	const struct unregistering_device *state = NULL;
	struct net_device *named = scope_new(context->scope, struct net_device);

	*named = (struct net_device){ .name = run->name, .unregistered = true };
	vec_each(each, &context->state->unregistering.devices)
		if (is_fresh && !state && same_text(each->device.name, run->name) &&
		    map_mark(context->scope, reported, each->device.address))
			state = each;
	if (state && state->references.known)
		references = state->references;

	struct finding *finding = report_unregistering(
		context,
		compose(context, "cannot be unregistered, with a usage count of %s,",
			format_number(references).text),
		compose(context, "%p", (void *)named));

	finding->at.device = state ? &state->device : named;
	finding->episode = episode_of_events(host, run->lines, FROM_LOG,
					     state	? ONGOING
					     : is_fresh ? END_UNKNOWN
							: OVER);
	finding->episode.began = elapsed(FIRST_REPORT, run->lines.from);
	finding->episode.clock_error = NS_PER_SEC;
	cite(context, finding, FROM_LOG, "%s", format_logged(context->scope, run->last));
	suggest(context, finding, "log | grep unregister_netdevice");
	finding->next_step =
		same_text(run->name, "lo")
			? "a namespace cannot go: look for a leaked route or socket of it"
			: "find who holds the reference: a task, a route, a socket or a module. A "
			  "kernel with "
			  "CONFIG_NET_DEV_REFCNT_TRACKER names it";
	if (!state)
		return fault(finding, CONFIDENCE_HIGH, "the kernel reports the wait");
	finding->task = &state->waiter;
	cite(context, finding, FROM_STATE, "%s waits for net_device %" PRIx64 " in netdev_run_todo",
	     format_task(context->scope, &state->waiter), state->device.address);
	suggest(context, finding, "bt %d", state->waiter.pid);
	suggest(context, finding, "search -t %" PRIx64, state->device.address);
	return fault(finding, CONFIDENCE_HIGH, "the log and the waiting task agree");
}

static void judge_devices(struct context *context)
{
	VEC(struct run) runs = { 0 };
	struct map reported = { 0 };

	vec_each(line, &context->host->machine_log) {
		const char *name = log_unregistering_name(context->scope, (*line)->text);
		struct run *run = NULL;

		for (size_t i = runs.count; name && !run && i-- && runs.count - i <= MAX_RUNS;)
			if ((*line)->time - runs.items[i].lines.until <=
				    threshold(context->host, wait_reported_within) &&
			    same_text(runs.items[i].name, name))
				run = &runs.items[i];
		if (!name)
			continue;
		run = run ? run : vec_push(context->scope, &runs);
		run->name = name;
		run->last = *line;
		streak_add(&run->lines, (*line)->time);
	}
	for (size_t i = elapsed(MAX_RUNS, runs.count); i < runs.count; i++)
		JUDGE(context, at_object(NULL, 0, runs.items[i].name),
		      on_run(context, &runs.items[i], &reported));
	vec_each(each, &context->state->unregistering.devices)
		if (!map_get(&reported, each->device.address))
			note(context, "%s is being unregistered, and has a usage count of %s",
			     each->device.name, format_number(each->references).text);
}

static struct answer on_cleanup_net(struct context *context,
				    const struct unregistering *unregistering)
{
	const struct task *worker = &unregistering->cleanup_worker;
	bool spins = worker->state == 'R';
	struct age age = sched_age(&context->state->dump,
				   spins ? unregistering->cleanup_busy_for : worker->idle_for,
				   "nothing dates the work of cleanup_net");
	struct truth is_stuck = exceeds(context->host, age, cleanup_takes);

	if (!unregistering->known)
		return not_checked(
			"the tasks' stacks cannot be read, so only the log was searched");
	if (!worker->address || !surely(is_stuck))
		return ok_if_not(worker->address ? is_stuck : no(NULL),
				 "no namespace has long been on its way out");
	vec_each(waiter, &context->state->rtnl.waiters)
		if (waiter->address == worker->address)
			return ok("the removal of a namespace only waits for the RTNL");
	if (spins && !unregistering->cleanup_has_backlog)
		return suspect(
			context, "%s is running cleanup_net, and may have been for %s (bt %d)",
			format_task(context->scope, worker), format_age(age).text, worker->pid);

	struct finding *finding =
		report_unregistering(context, "namespace cannot be removed", "cleanup_net");

	finding->task = worker;
	finding->episode = episode_of_age(context->host, age);
	cite(context, finding, FROM_STATE, "%s %s in cleanup_net%s%s",
	     format_task(context->scope, worker), spins ? "spins" : "sleeps",
	     unregistering->cleanup_functions.count ? ", with this on its stack: " : "",
	     lines_join(context->scope, &unregistering->cleanup_functions, MAX_FUNCTIONS));
	suggest(context, finding, "bt %d", worker->pid);
	finding->next_step = "find what that worker waits for; no namespace can go until it ends";
	return fault(finding, CONFIDENCE_MEDIUM,
		     spins ? "the worker's time on a CPU since it was last idle dates it"
			   : "the function is taken from words on its stack");
}

static void run(struct context *context)
{
	judge_devices(context);
	JUDGE(context, at_object(NULL, 0, "cleanup_net"),
	      on_cleanup_net(context, &context->state->unregistering));
}

static const struct check unregister_stuck = { "unregister-stuck", LAYER_RTNL,
					       .holds_in_shutdown = true, .run = run };
CHECK(unregister_stuck);
