// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A crash extension for the tests, which runs the real command and keeps what that asks of the
 * dump.
 *
 *   record_run GRAIN [hide=SYMBOL,...] WORDS...   as netdev_times WORDS...
 *   record_save FILE                              writes all that was asked so far
 */
#include "recording.h"

#include "crash/backend.h"
#include "crash/guard.h"

#include <defs.h>

static struct recording recording;

static void record_run(void)
{
	struct scope *scope = &recording.scope;

	recording.grain = argcnt > 2 ? strtoul(args[1], NULL, 10) : 0;
	if (!recording.grain || RECORDED_PAGE % recording.grain)
		error(FATAL, "the first word must be a power of two, up to %d\n", RECORDED_PAGE);
	if (!recording.source) {
		struct target *source = scope_new(scope, struct target);
		const char *refusal = backend_open(source, scope);

		if (refusal)
			error(FATAL, "%s\n", refusal);
		recording.source = source;
	}
	guard_begin();
	recording_run(&recording, (size_t)argcnt - 2, (const char *const *)args + 2, guard_write);
	guard_end();
}

static void record_save(void)
{
	if (argcnt != 2)
		error(FATAL, "usage: record_save FILE\n");
	recording_save(&recording, args[1]);
}

static struct command_table_entry commands[] = {
	{ "record_run", record_run, NULL, REFRESH_TASK_TABLE },
	{ "record_save", record_save, NULL, 0 },
	{ NULL, NULL, NULL, 0 },
};

static void __attribute__((constructor)) load(void)
{
	register_extension(commands);
}
