// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/command.h"

#include "cli/help.h"
#include "cli/options.h"
#include "cli/resolve.h"
#include "cli/show.h"

const char *status_name(enum status status)
{
	static const char *const names[] = { "ok", "clear", "unknown", "fault", "error" };

	return names[status];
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
				     .host_version = invocation->host_version,
				     .folder = invocation->folder };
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
