// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/resolve.h"

#include "analysis/log_clock.h"
#include "cli/options.h"
#include "cli/selectors.h"
#include "cli/values.h"
#include "cli/wall_clock.h"

/* The views cut a time short, so until= takes in all that would be printed as it. */
static const char *resolve_wall_time(struct request *request, const struct trace *trace,
				     const char *option, struct wall_time wall, struct maybe *time)
{
	const struct snapshot *snapshot = request_snapshot(request);
	const struct clock_offset *clock = clock_of_trace(snapshot, trace);

	if (!clock || !snapshot->wall_offset.known)
		return scope_printf(request->scope,
				    "%s= cannot be a wall-clock time, as this trace's clock (%s) "
				    "is not tied to one; give a time of the trace",
				    option, trace->buffer->clock);

	const uint64_t offset = snapshot->wall_offset.value + (uint64_t)clock->to_log;
	const uint64_t ns =
		wall_time_near(wall, offset + (trace->last_time == NO_TIME ? 0 : trace->last_time));

	request->settings.has_wall_time = true;
	*time = known(elapsed(offset, ns + (same_text(option, "until") ? wall.precision - 1 : 0)));
	return NULL;
}

static const char *resolve_point(struct request *request, const struct trace *trace,
				 const char *option, const char *text, struct maybe *time)
{
	struct wall_time wall;

	if (text && parse_wall_time(text, &wall))
		return resolve_wall_time(request, trace, option, wall, time);

	const char *expected =
		text ? parse_point(text, trace->buffer->clock_in_ns, &time->value) : NULL;

	time->known = text != NULL;
	return expected ? scope_printf(request->scope, "%s=%s: expected %s", option, text, expected)
			: NULL;
}

static const char *resolve_window(struct request *request, const struct options *options,
				  const struct trace *trace)
{
	struct filter *filter = &request->settings.filter;
	const char *mistake =
		resolve_point(request, trace, "since", options->since, &filter->since);

	if (!mistake)
		mistake = resolve_point(request, trace, "until", options->until, &filter->until);
	if (mistake)
		return mistake;
	if (!trace->buffer->clock_in_ns && (options->last.known || filter->slower.known))
		return scope_printf(
			request->scope,
			"the trace clock is %s, which counts ticks, so last= and slower= "
			"cannot be used; since= and until= take ticks",
			trace->buffer->clock);
	if (options->since && filter->until.known && filter->since.value > filter->until.value)
		return "since= is later than until=";
	if (options->last.known && trace->last_time != NO_TIME)
		filter->since = known(elapsed(options->last.value, trace->last_time));
	return NULL;
}

const char *resolve_options(struct request *request, const struct options *options)
{
	const struct filter *filter = &request->settings.filter;
	const struct choice none = { 0 };
	const struct choice *choice =
		options_taken(options) & TAKES_BUFFER ? request_choice(request) : &none;
	bool names_a_cpu = !filter->cpus.count;

	if (options_name(options, "case") && !request->settings.out_path)
		return "case needs out=FOLDER";
	if (choice->mistyped)
		return choice->problem;
	vec_each(range, &filter->cpus)
		names_a_cpu |= range->first < request->target->cpu_count;
	if (!names_a_cpu)
		return scope_printf(request->scope,
				    "cpu= names no CPU of this dump, which has 0-%u",
				    request->target->cpu_count - 1);

	const char *mistake = select_devices(request, options, choice->trace);

	if (!mistake && choice->trace)
		mistake = resolve_window(request, options, choice->trace);
	if (!mistake && !choice->problem && choice->trace && filter_has_addresses(filter) &&
	    ((options_taken(options) & TAKES_LOOSE) || options_name(options, "events")) &&
	    !(choice->trace->recorded & HEADER_KINDS))
		return "src=, dst= and port= need the recorder's address probes, which this trace "
		       "lacks; `netdev_times arm addresses` prints a script that records with them";
	return mistake;
}
