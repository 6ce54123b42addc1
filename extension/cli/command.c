// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/command.h"

#include "cli/help.h"
#include "cli/options.h"
#include "cli/resolve.h"
#include "report/perf_style.h"
#include "report/views.h"

#define JSON_SCHEMA 1

const char *status_name(enum status status)
{
	static const char *const names[] = { "ok", "clear", "unknown", "fault", "error" };

	return names[status];
}

static void begin_document(struct request *request, const struct options *options)
{
	const char *names = options->views[0]->name;

	for (size_t i = 1; i < options->view_count; i++)
		names = scope_printf(request->scope, "%s %s", names, options->views[i]->name);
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

static void show_views(struct request *request, const struct options *options)
{
	if (request->settings.json)
		begin_document(request, options);
	for (size_t i = 0; i < options->view_count && !request->target->cancelled; i++) {
		/* An rx chart ends in an empty line of its own. */
		if (i && !request->json && !request->problem && !request->settings.perf_style &&
		    options->views[i - 1] != &all_views[0])
			out_char(request->out, '\n');
		options->views[i]->show(request);
		if (*request->settings.filter.met_unread_header)
			warn(request->target->warnings,
			     "packets whose addresses or ports are not known were left out: not "
			     "IP, fragments, or headers that the probes could not reach");
		request_print_warnings(request);
	}
	if (request->settings.debug && !request->target->cancelled)
		perf_style_debug(request);
	if (request->json)
		end_document(request);
}

static enum status run(const struct invocation *invocation, size_t count, const char *const *words)
{
	struct scope *scope = invocation->scope;
	struct request *request = scope_new(scope, struct request);
	struct warnings *warnings = scope_new(scope, struct warnings);
	struct options options;
	const char *mistake = options_parse(scope, count, words, &options);

	if (options.wants_help) {
		out_text(invocation->out, "netdev_times " HELP_SYNOPSIS "\n\n");
		help_write(invocation->out);
		return STATUS_OK;
	}
	*request = (struct request){ .settings = options.settings,
				     .target = invocation->target,
				     .scope = scope,
				     .out = invocation->out,
				     .host_version = invocation->host_version };
	request->settings.filter.met_unread_header = scope_new(scope, bool);
	warnings->scope = scope;
	target_init(request->target, scope, warnings);
	if (!mistake)
		mistake = resolve_options(request, &options);
	if (mistake) {
		out_printf(request->out, "netdev_times: %s\n", mistake);
		return STATUS_ERROR;
	}
	show_views(request, &options);
	return request->target->cancelled ? STATUS_ERROR : request->status;
}

enum status command_run(const struct invocation *invocation, size_t count, const char *const *words)
{
	volatile enum status status = STATUS_ERROR;
	jmp_buf out_of_memory;

	invocation->scope->out_of_memory = &out_of_memory;
	if (!setjmp(out_of_memory))
		status = run(invocation, count, words);
	else
		out_text(invocation->out,
			 "\nnetdev_times: out of memory; the output is incomplete\n");
	invocation->scope->out_of_memory = NULL;
	/* What is left after a cancel was drawn from part of the dump, and could mislead. */
	if (!invocation->target->cancelled)
		out_flush(invocation->out);
	return invocation->out->failed ? STATUS_ERROR : status;
}
