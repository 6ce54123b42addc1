// SPDX-License-Identifier: GPL-2.0-or-later
/* Taking a device down or resetting it never ends, or never helps. */
#include "diagnose/check.h"
#include "drivers/drivers.h"
#include "util/paste.h"

THRESHOLD(slow_close, 5, STALLS, "closing a NIC can take this long when its firmware is slow");
THRESHOLD(slow_reset, 60, STALLS, "a whole reset may take this long");
THRESHOLD(resets_in_loop, 3, COUNT, "this many hangs in a row show that a reset does not help");
THRESHOLD(loop_periods, 6, COUNT, "resets this many watchdog periods apart, or less, are in a row");

/* The core's ways to stop a device, and a driver's own by what they are usually called. */
static const char *stopping_function(const struct rtnl *rtnl)
{
	static const char *const parts[] = { "reset",	"reinit", "tx_timeout",
					     "recover", "_down",  "_close" };
	const struct net_device *device = rtnl->device;

	vec_each(function, &rtnl->functions) {
		if (device &&
		    (starts_with(*function, "napi_disable") ||
		     driver_is_reset_function(device, *function) ||
		     text_in_list(*function,
				  "dev_close dev_close_many __dev_close_many netif_close_many")))
			return *function;
		for (size_t i = 0; i < COUNT_OF(parts) && device && device->driver; i++)
			if (starts_with(*function, device->driver) && strstr(*function, parts[i]))
				return *function;
	}
	return NULL;
}

static struct finding *report_blocked(struct context *context, const struct host_device *device,
				      struct age age)
{
	const struct rtnl *rtnl = &context->state->rtnl;
	const char *function = stopping_function(rtnl);
	struct finding *finding = report(context, "reset or close not finishing");

	if (surely(is_stall(context->host, age)))
		finding->episode = episode_of_age(context->host, age);
	cite_log(context, finding, &device->log, HANG_LINES | RESET_LINES, NO_TIME);
	finding->next_step = "give the stack of the blocked task to the driver's maintainers";
	if (!rtnl->owner.address) {
		suggest(context, finding, "foreach UN bt");
		return finding;
	}
	finding->task = &rtnl->owner;
	cite(context, finding, FROM_STATE, "%s holds the RTNL%s%s; %zu task%s waiting for it",
	     format_task(context->scope, &rtnl->owner),
	     function ? ", with this on its stack: " : "", function ? function : "",
	     rtnl->waiters.count, rtnl->waiters.count == 1 ? " is" : "s are");
	suggest(context, finding, "bt %d", rtnl->owner.pid);
	return finding;
}

static struct answer on_disabling(struct context *context, const struct host_device *device,
				  const struct napi *napi)
{
	struct age held_for = rtnl_held_for(context->state);
	bool is_abandoned = napi_is_on_no_list(napi) && !context->softirqs->cpus_polling;

	if (!is_abandoned && !surely(is_stall(context->host, held_for)))
		return suspect(context, "a NAPI is being disabled, for an unknown time");

	struct finding *finding = report_blocked(context, device, held_for);

	cite(context, finding, FROM_STATE, "napi_disable() waits for a NAPI that is %s%s",
	     napi->state_names, is_abandoned ? " and that nothing will poll" : "");
	suggest(context, finding, "struct napi_struct.state,poll_list %" PRIx64, napi->address);
	return fault(finding, CONFIDENCE_HIGH, "the NAPI's state shows the wait");
}

static struct answer on_resetting(struct context *context, const struct host_device *device)
{
	const struct logged *last = log_last(&device->log, RESET_LINES | LINK_LINES, 0, NO_TIME);
	struct age age = age_of(
		context->host, last && (last->kind == LOG_RESET || last->kind == LOG_HANG_AND_RESET)
				       ? last->time
				       : NO_TIME);
	const char *state = format_out_of_order(context->scope, device->state);

	/* A reset that keeps the link logs no end, so the line may be that of an earlier one. */
	vec_each(channel, &device->channels)
		if (channel->idle_for.max < age.min)
			age = unknown_age(NULL);
	if (!surely(exceeds(context->host, age, slow_reset)))
		return suspect(context, "a reset is under way: %s", state);

	struct finding *finding = report_blocked(context, device, age);

	cite(context, finding, FROM_STATE, "%s", state);
	return fault(finding, CONFIDENCE_HIGH, "the driver's flags and the log agree");
}

static struct answer on_loop(struct context *context, const struct host_device *device,
			     struct streak resets)
{
	const struct host *host = context->host;
	const struct device_stalls *stalls = stalls_of(context, device);
	bool goes_on = resets.count > 1 && age_of(host, resets.until).min <=
						   2 * streak_length(resets) / (resets.count - 1);
	bool hangs_again = goes_on && stalls->ongoing && !stalls->ongoing->never_recovered;

	if (resets.count + hangs_again < threshold(host, resets_in_loop))
		return ok("it was reset too seldom for a loop");

	struct finding *finding =
		report(context, "hanging again despite %" PRIu64 " resets", resets.count);
	enum source source =
		log_first(&device->log, RESET_LINES, 0, resets.until) ? FROM_LOG : FROM_TRACE;

	finding->episode = episode_of_events(host, resets, source, goes_on ? ONGOING : OVER);
	finding->episode.until = goes_on ? NO_TIME : resets.until;
	vec_each(stall, &stalls->all)
		if ((*stall)->resets.count && (*stall)->resets.items[0] == resets.from)
			finding->episode.began =
				min_u64(finding->episode.began, (*stall)->episode.began);
	cite(context, finding, source, "%" PRIu64 " resets from %s to %s", resets.count,
	     format_time(resets.from).text, format_time(resets.until).text);
	cite_log(context, finding, &device->log, HANG_LINES | RESET_LINES, finding->episode.began);
	suggest(context, finding, "log | %s", paste_grep(context->scope, device->state->name));
	finding->next_step = "look for what survives a reset: firmware, the interrupt's route, the "
			     "switch port, or "
			     "a packet that is sent again";
	return fault(finding, CONFIDENCE_HIGH, "each reset is on record");
}

static int by_value(const void *a, const void *b)
{
	return compare_u64(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void judge_loops(struct context *context, const struct host_device *device)
{
	const struct host *host = context->host;
	uint64_t period = known_max(device->state->watchdog_period, host->thresholds.stall),
		 timeouts = 0;
	VEC(uint64_t) resets = { 0 };
	struct streak run = { 0 };

	vec_each(channel, &device->channels)
		timeouts += channel->queue->timeouts.value;
	vec_each(stall, &stalls_of(context, device)->all)
		vec_each(time, &(*stall)->resets)
			*vec_push(context->scope, &resets) = *time;
	/* An older watchdog logs only its first timeout, so the resets must stand for the rest. */
	for (size_t i = device->log.count, left = timeouts > 1 ? timeouts : 0; i-- && left;)
		if (device->log.items[i]->kind == LOG_RESET && left--)
			*vec_push(context->scope, &resets) = device->log.items[i]->time;
	vec_sort(&resets, by_value);
	vec_each(time, &resets) {
		if (run.count && *time - run.until > threshold(host, loop_periods) * period) {
			record(context, on_loop(context, device, run));
			run.count = 0;
		}
		if (!run.count || spans_stall(host, run.until, *time))
			streak_add(&run, *time);
	}
	if (run.count)
		record(context, on_loop(context, device, run));
}

static struct answer on_device(struct context *context, const struct host_device *device)
{
	const struct rtnl *rtnl = &context->state->rtnl;

	judge_loops(context, device);
	vec_each(napi, &device->state->napis)
		if (napi->being_disabled)
			return on_disabling(context, device, napi);
	if (rtnl->device == device->state && stopping_function(rtnl) &&
	    surely(exceeds(context->host, rtnl_held_for(context->state), slow_close)))
		return fault(
			report_blocked(context, device, rtnl_held_for(context->state)),
			CONFIDENCE_MEDIUM,
			"the device and the function are taken from words on the owner's stack");
	if (device->state->hardware.resetting && device->state->up.value &&
	    !surely(context->state->dump.shutting_down))
		return on_resetting(context, device);
	return rtnl->locked.known ? ok("it is not being reset or closed")
				  : not_checked("the RTNL is unreadable");
}

static const struct check reset_stuck = { "reset-stuck", LAYER_RESET, .holds_in_shutdown = true,
					  .on_device = on_device };
CHECK(reset_stuck);
