// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/command.h"
#include "cli/help.h"
#include "crash/backend.h"
#include "crash/guard.h"

#include <defs.h>

#define STATUS_VARIABLE "NETDEV_TIMES_STATUS"
#define BATCH_COMMAND "netdev_times_batch"

/* Static, so that what a longjmp out of crash leaves behind can still be freed. */
static struct scope command_scope;
static struct scope help_scope;

static void clean_up(void)
{
	scope_release(&command_scope);
	guard_end();
}

/* crash's own exit status says nothing about a command, so scripts can ask for ours in a file. */
static void report_status(enum status status)
{
	const char *path = getenv(STATUS_VARIABLE);
	FILE *file = path && *path ? fopen(path, "we") : NULL;

	if (file) {
		fprintf(file, "%s\n", status_name(status));
		fclose(file);
	}
}

static void close_file(void *file)
{
	fclose(file);
}

/*
 * crash would split netdev-times(1)'s words, and hand some to the shell. So they come in a file,
 * each with a NUL after it, and the first is the user's folder.
 */
static enum status run_batch(struct invocation *invocation)
{
	FILE *file = argcnt == 2 ? fopen(args[1], "re") : NULL;
	struct lines words = { 0 };
	char *word = NULL;
	size_t size = 0;

	if (file)
		scope_defer(&command_scope, close_file, file);
	for (; file && getdelim(&word, &size, '\0', file) > 0; word = NULL) {
		scope_defer(&command_scope, free, word);
		*vec_push(&command_scope, &words) = word;
	}
	free(word);
	if (!words.count) {
		fprintf(fp, "netdev_times: %s is only for netdev-times(1) to call\n", args[0]);
		return STATUS_ERROR;
	}
	invocation->folder = words.items[0];
	invocation->target->lack = getenv(LACK_VARIABLE);
	backend_load_modules(invocation->target, &command_scope);
	return command_run(invocation, words.count - 1, words.items + 1);
}

static enum status open_and_run(void)
{
	struct invocation invocation = {
		.scope = &command_scope,
		.target = scope_new(&command_scope, struct target),
		.out = out_open(&command_scope, guard_write, NULL),
		.host_version = build_version,
		.dump_path = ACTIVE() ? NULL : pc->dumpfile,
	};
	const char *refusal = backend_open(invocation.target, &command_scope);

	if (refusal) {
		fprintf(fp, "netdev_times: %s\n", refusal);
		return STATUS_ERROR;
	}

	enum status status = same_text(args[0], BATCH_COMMAND)
				     ? run_batch(&invocation)
				     : command_run(&invocation, (size_t)argcnt - 1,
						   (const char *const *)args + 1);

	if (invocation.target->cancelled)
		backend_forget();
	return status;
}

static void run_command(void)
{
	volatile enum status status = STATUS_ERROR;
	jmp_buf out_of_memory;

	/* crash does not call the CLEANUP entry between the lines of a script. */
	clean_up();
	guard_begin();
	command_scope.out_of_memory = &out_of_memory;
	if (!setjmp(out_of_memory)) {
		status = open_and_run();
	} else {
		backend_forget();
		fprintf(fp, "netdev_times: out of memory\n");
	}
	command_scope.out_of_memory = NULL;
	report_status(status);
	clean_up();
}

static char *help_page[] = { "netdev_times", HELP_SUMMARY, HELP_SYNOPSIS, NULL, NULL };

static struct command_table_entry commands[] = {
	{ "netdev_times", run_command, help_page, REFRESH_TASK_TABLE },
	{ BATCH_COMMAND, run_command, NULL, REFRESH_TASK_TABLE | HIDDEN_COMMAND },
	{ "netdev_times_cleanup", clean_up, NULL, CLEANUP },
	{ NULL, NULL, NULL, 0 },
};

static void __attribute__((constructor)) load(void)
{
	struct out *help = out_open_memory(&help_scope);

	/* crash uses the text as a printf format, so it must hold no percent sign. */
	help_write(help);
	help_page[3] = (char *)out_memory_text(help);
	register_extension(commands);
}

static void __attribute__((destructor)) unload(void)
{
	clean_up();
	backend_forget();
	scope_release(&help_scope);
}
