// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/request.h"

#include "analysis/drops.h"
#include "analysis/log_clock.h"
#include "drivers/drivers.h"
#include "report/units.h"
#include "util/advice.h"

#define MAX_DEVICES_NAMED 10

struct tracing *request_tracing(struct request *request)
{
	if (!request->tracing)
		request->tracing = tracing_open(request->target);
	return request->tracing;
}

const struct choice *request_choice(struct request *request)
{
	const struct settings *settings = &request->settings;

	if (!request->chosen) {
		request->chosen = true;
		request->choice = choose_trace(request_tracing(request), settings->instance,
					       settings->snapshot);
		if (request->choice.trace) {
			request->choice.trace->loose = settings->loose;
			trace_set_devices(request->choice.trace, request_devices(request));
		}
	}
	return &request->choice;
}

struct devices *request_devices(struct request *request)
{
	if (!request->devices)
		request->devices = devices_list(request->target);
	return request->devices;
}

struct snapshot *request_snapshot(struct request *request)
{
	if (!request->snapshot) {
		request->snapshot = snapshot_take(request->target, request_devices(request));
		drivers_read(request->snapshot);
		snapshot_deal_irqs(request->snapshot);
		vec_each(device, &request->devices->all)
			mask_keep_version(request->target->mask, device->hardware.firmware);
	}
	return request->snapshot;
}

/* Without this, a flow that a firewall drops would look like one that was never sent. */
static void warn_of_unmatched_drops(struct request *request, struct trace *trace)
{
	struct filter *filter = &request->settings.filter;

	if (!filter_has_addresses(filter) || !trace_records(trace, EV_KFREE))
		return;
	trace_plan_passes(trace, 1);
	drops_warn_of_unmatched(drops_collect(trace, request_devices(request), filter, NULL));
}

/* The recorder's choice of devices is no news, until the user asks about another. */
static void warn_of_unrecorded_devices(struct request *request, const struct trace *trace)
{
	const struct filter *filter = &request->settings.filter;
	struct lines names = { 0 };

	if (!filter_has_devices(filter))
		return;
	vec_each(device, &request_devices(request)->all)
		if (filter_wants(filter, device) && recorder_left_out(trace, device->name) &&
		    !lines_contain(&names, device->name))
			*vec_push(request->scope, &names) = device->name;
	if (names.count)
		warn(request->target->warnings, "the recorder's --dev left out the packets of: %s",
		     lines_join(request->scope, &names, MAX_DEVICES_NAMED));
}

struct trace *request_trace(struct request *request, uint32_t kinds)
{
	const struct choice *choice = request_choice(request);

	if (choice->problem) {
		request_fail(request, scope_printf(request->scope,
						   "%s; `netdev_times summary` and `netdev_times "
						   "diagnose` work without a trace",
						   choice->problem));
		return NULL;
	}
	warn_about_coverage(choice->trace);
	warn_about_events(choice->trace, kinds);
	warn_of_unrecorded_devices(request, choice->trace);
	warn_of_unmatched_drops(request, choice->trace);
	request_print_warnings(request);
	return choice->trace;
}

void request_fail(struct request *request, const char *problem)
{
	request->status = STATUS_ERROR;
	if (same_text(request->problem, problem))
		return;
	request->problem = problem;
	request_print_warnings(request);
	if (request->json)
		warn(request->target->warnings, "%s", problem);
	else
		out_printf(request->out, "netdev_times: %s\n", advice_for(request->out, problem));
}

void request_print_warnings(struct request *request)
{
	const struct warnings *warnings = request->target->warnings;

	while (!request->json && request->warnings_printed < warnings_count(warnings))
		out_printf(request->out, "warning: %s\n",
			   advice_for(request->out,
				      warnings_text(warnings, request->warnings_printed++)));
}

/* One who gives local time for UTC finds nothing. */
static const char *format_end_in_utc(struct request *request, const struct trace *trace)
{
	const struct snapshot *snapshot = request->snapshot;
	const char *end = request->settings.has_wall_time
				  ? format_utc(request->scope, snapshot,
					       to_log_clock(clock_of_trace(snapshot, trace),
							    trace->last_time))
				  : NULL;

	return end ? scope_printf(request->scope, ", which is %s", end) : "";
}

void request_explain_empty(struct request *request, const char *what)
{
	const struct trace *trace = request->choice.trace;
	const char *text;

	if (filter_is_set(&request->settings.filter))
		text = scope_printf(request->scope,
				    "no %s matches these filters; the trace runs from %s to %s%s. "
				    "Widen the filters, or leave them out.",
				    what, format_point(trace, trace->first_time).text,
				    format_point(trace, trace->last_time).text,
				    format_end_in_utc(request, trace));
	else
		text = scope_printf(request->scope,
				    "no %s in this trace: there was none, or its events were off. "
				    "`netdev_times info` shows what was recorded.",
				    what);
	if (request->json)
		warn(request->target->warnings, "%s", text);
	else
		out_printf(request->out, "%s\n", text);
}
