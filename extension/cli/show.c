// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/show.h"

#include "report/perf_style.h"
#include "report/views.h"

#define VIEWS_OF_STATE "why routes state sockets counters rings stuck arm"

static void begin_document(struct request *request, const struct view *const *views, size_t count)
{
	const char *names = views[0]->name;

	for (size_t i = 1; i < count; i++)
		names = scope_printf(request->scope, "%s %s", names, views[i]->name);
	request->json = scope_new(request->scope, struct json);
	request->json->out = request->out;
	json_object(request->json, NULL);
	json_uint(request->json, "schema", JSON_SCHEMA);
	json_string(request->json, "view", names);
}

/* Warnings come last, because damage is only found on the way. */
static void end_document(struct request *request)
{
	const struct warnings *warnings = request->target->warnings;

	json_string(request->json, "error", request->problem);
	json_array(request->json, "warnings");
	for (size_t i = 0; i < warnings_count(warnings); i++)
		json_string(request->json, NULL, warnings_text(warnings, i));
	json_end_array(request->json);
	json_end_object(request->json);
}

void show_views(struct request *request, const struct view *const *views, size_t count)
{
	if (request->settings.json)
		begin_document(request, views, count);
	for (size_t i = 0; i < count && !request->target->cancelled; i++) {
		/* An rx chart ends in an empty line of its own. */
		if (i && !request->json && !request->problem && !request->settings.perf_style &&
		    views[i - 1]->show != view_rx)
			out_char(request->out, '\n');
		if (request->target->has_no_state && text_in_list(views[i]->name, VIEWS_OF_STATE))
			request_fail(request, scope_printf(request->scope,
							   "%s needs a dump, for it reads the "
							   "kernel's memory",
							   views[i]->name));
		else
			views[i]->show(request);
		if (*request->settings.filter.met_unread_header)
			warn(request->target->warnings,
			     "packets whose addresses or ports are not known were left out: not "
			     "IP, fragments, or headers that could not be reached");
		request_print_warnings(request);
	}
	if (request->settings.debug && !request->target->cancelled)
		perf_style_debug(request);
	if (request->json)
		end_document(request);
}
