// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/resolve.h"

#include "cli/options.h"
#include "cli/values.h"
#include "evidence/log.h"
#include "util/text.h"

#define MOST_DEVICES_NAMED 20

static bool matches_any(struct device_pattern pattern, const struct lines *names)
{
	vec_each(name, names)
		if (pattern_matches(pattern, *name))
			return true;
	return false;
}

/* The trace may know devices that were gone or renamed by the time of the dump. */
static void add_traced_names(struct request *request, struct trace *trace, struct lines *names)
{
	trace_survey(trace);
	vec_each(name, &trace->devices_seen)
		if (!devices_named(request->devices, *name))
			*vec_push(request->scope, names) = *name;
}

/* One that cannot be unregistered is on no list, and is just what the user may ask about. */
static void add_leaving_names(struct request *request, struct device_pattern wanted,
			      struct lines *names)
{
	struct snapshot *snapshot = request_snapshot(request);

	leaving_read(snapshot);
	vec_each(leaving, &snapshot->leaving.devices)
		if (!lines_contain(names, leaving->device.name))
			*vec_push(request->scope, names) = leaving->device.name;
	/* Only the log has it if the wait is over, or the task that waits was on a CPU. */
	vec_each(line, &snapshot->log) {
		const char *name = log_departing_name(request->scope, line->text);

		if (name && pattern_matches(wanted, name)) {
			*vec_push(request->scope, names) = name;
			return;
		}
	}
}

static const char *resolve_devices(struct request *request, struct trace *trace)
{
	struct lines names = { 0 };

	vec_each(device, &request_devices(request)->by_name)
		*vec_push(request->scope, &names) = (*device)->name;
	vec_each(pattern, &request->settings.filter.devices) {
		if (trace && !matches_any(*pattern, &names)) {
			add_traced_names(request, trace, &names);
			trace = NULL;
		}
		if (!matches_any(*pattern, &names))
			add_leaving_names(request, *pattern, &names);
		pattern->as_substring = !matches_any(*pattern, &names);
		if (matches_any(*pattern, &names))
			continue;
		return scope_printf(request->scope, "dev=%s matches no device; this dump has: %s",
				    text_escape(request->scope, pattern->text, 64),
				    names.count
					    ? lines_join(request->scope, &names, MOST_DEVICES_NAMED)
					    : "none that can be read");
	}
	return NULL;
}

static const char *resolve_namespace(struct request *request, const struct options *options)
{
	const struct devices *devices = request_devices(request);
	struct maybe *wanted = &request->settings.filter.netns;
	struct lines inodes = { 0 };
	uint64_t net = 0;

	if (options->wants_host)
		*wanted = devices->host_netns;
	if (!wanted->known)
		return "netns=host cannot be used: init_net cannot be read from this dump";
	vec_each(device, &devices->all) {
		if (device->namespace.known && device->namespace.value == wanted->value)
			return NULL;
		if (device->net != net)
			lines_add(request->scope, &inodes, "%s",
				  say_number(device->namespace).text);
		net = device->net;
	}
	return scope_printf(request->scope,
			    "netns=%" PRIu64 " matches no namespace; this dump has: %s",
			    wanted->value, lines_join(request->scope, &inodes, MOST_DEVICES_NAMED));
}

static const char *select_devices(struct request *request, const struct options *options,
				  struct trace *trace)
{
	struct filter *filter = &request->settings.filter;
	const char *mistake = filter->devices.count ? resolve_devices(request, trace) : NULL;

	if (!mistake && (filter->netns.known || options->wants_host))
		mistake = resolve_namespace(request, options);
	if (mistake || !filter_has_devices(filter))
		return mistake;
	filter_select_devices(request->scope, filter, request_devices(request));
	if (!filter->netns.known)
		return NULL;
	if (!filter->selected.count)
		return "dev= matches no device in that namespace; `state` with netns= alone lists "
		       "them";
	/* The recorder knows devices by name only. */
	for (size_t i = 0; i < options->view_count; i++)
		if (same_text(options->views[i]->name, "arm"))
			return "netns= does not apply to arm: events carry no namespace, so give "
			       "dev=";
	return NULL;
}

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

static const char *resolve_bare_words(struct request *request, const struct options *options)
{
	vec_each(word, &options->bare_words) {
		const char *name = text_escape(request->scope, *word, strlen(*word));

		if (!devices_named(request_devices(request), name))
			return options_unknown_word(request->scope, *word);
		*vec_push(request->scope, &request->settings.filter.devices) =
			(struct device_pattern){ name, false };
	}
	return NULL;
}

const char *resolve_options(struct request *request, const struct options *options)
{
	const char *mistake = resolve_bare_words(request, options);

	if (mistake)
		return mistake;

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
	mistake = select_devices(request, options, choice->trace);
	if (!mistake && choice->trace)
		mistake = resolve_window(request, options, choice->trace);
	if (!mistake && !choice->problem && choice->trace && filter_has_addresses(filter) &&
	    (options_taken(options) & TAKES_LOOSE) && !(choice->trace->recorded & HEADER_KINDS))
		return "src=, dst= and port= need the recorder's address probes, which this trace "
		       "lacks; `netdev_times arm addresses` prints a script that records with them";
	return mistake;
}
