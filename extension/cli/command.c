// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/command.h"

#include "cli/help.h"
#include "cli/mask_key.h"
#include "cli/options.h"
#include "cli/resolve.h"
#include "cli/show.h"
#include "diagnose/finding.h"

#define LIVE_LOOKS 4
#define PAUSE_BETWEEN_LOOKS_MS 200

const char *status_name(enum status status)
{
	static const char *const names[] = {
		"ok", "clear", "partial", "unknown", "fault", "error"
	};

	return names[status];
}

static struct request *answer(const struct invocation *invocation, size_t count,
			      const char *const *words, struct out *out)
{
	struct scope *scope = invocation->scope;
	struct request *request = scope_new(scope, struct request);
	struct warnings *warnings = scope_new(scope, struct warnings);
	struct options options;
	struct mask_key key = { 0 };
	const char *mistake = options_parse(scope, count, words, &options);

	*request = (struct request){ .settings = options.settings,
				     .target = invocation->target,
				     .scope = scope,
				     .out = out,
				     .host_version = invocation->host_version,
				     .folder = invocation->folder,
				     .dump_path = invocation->dump_path };
	request->settings.filter.met_unread_header = scope_new(scope, bool);
	warnings->scope = scope;
	target_init(request->target, scope, warnings);
	if (!mistake && options.wants_mask)
		mistake = mask_key_open(request, &options, &key);
	request->out = mask_text_open(request->target->mask, out);
	if (invocation->prepare)
		invocation->prepare(request);
	if (!mistake)
		mistake = resolve_options(request, &options);
	if (mistake) {
		out_printf(request->out, "netdev_times: %s\n", mistake);
		request->status = STATUS_ERROR;
	} else {
		show_views(request, options.views, options.view_count);
	}
	mask_text_close(request->out, out);
	request->out = out;
	if (request->target->mask)
		mask_key_close(request, &key);
	return request;
}

static uint64_t alarms_in(const struct request *request)
{
	const struct diagnosis *diagnosis = request->diagnosis;
	uint64_t alarms = warnings_count(request->target->warnings);

	return diagnosis ? ((uint64_t)diagnosis->findings.count << 32) + diagnosis->doubts.count +
				   alarms
			 : alarms;
}

/*
 * A running kernel is not read at one moment, so a structure may be caught while it changes. What
 * is really wrong is wrong at every look, and so the look with the fewest warnings is shown.
 */
static enum status answer_live(const struct invocation *invocation, size_t count,
			       const char *const *words)
{
	const struct request *chosen = NULL;
	uint64_t fewest = UINT64_MAX;

	for (unsigned look = 0; look < LIVE_LOOKS && fewest && !invocation->target->cancelled;
	     look++) {
		if (look)
			target_pause(invocation->target, PAUSE_BETWEEN_LOOKS_MS);

		const struct request *request =
			answer(invocation, count, words, out_open_memory(invocation->scope));

		if (alarms_in(request) <= fewest) {
			fewest = alarms_in(request);
			chosen = request;
		}
	}
	if (!chosen)
		return STATUS_ERROR;
	out_text(invocation->out, out_memory_text(chosen->out));
	return chosen->status;
}

static enum status run(const struct invocation *invocation, size_t count, const char *const *words)
{
	struct options options;
	bool is_valid = !options_parse(invocation->scope, count, words, &options);

	if (options.wants_help) {
		out_text(invocation->out, "netdev_times " HELP_SYNOPSIS "\n\n");
		help_write(invocation->out);
		return STATUS_OK;
	}

	/* The views of the trace are long, and judge nothing. */
	bool looks_again = invocation->target->live && is_valid && !options.settings.out_path &&
			   !(options_taken(&options) & TAKES_WINDOW);
	enum status status = looks_again
				     ? answer_live(invocation, count, words)
				     : answer(invocation, count, words, invocation->out)->status;

	return invocation->target->cancelled ? STATUS_ERROR : status;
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
