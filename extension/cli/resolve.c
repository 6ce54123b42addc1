// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/resolve.h"

#include "cli/options.h"
#include "cli/selectors.h"
#include "cli/values.h"

static const char *resolve_point(struct request *request, const struct trace *trace,
				 const char *option, const char *text, struct maybe *time)
{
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
	    (options_taken(options) & TAKES_LOOSE) && !(choice->trace->recorded & HEADER_KINDS))
		return "src=, dst= and port= need the recorder's address probes, which this trace "
		       "lacks; `netdev_times arm addresses` prints a script that records with them";
	return mistake;
}
