// SPDX-License-Identifier: GPL-2.0-or-later
#include "program/job.h"

#include <stdio.h>

#include "cli/command.h"
#include "program/in_crash.h"
#include "program/kernel.h"
#include "program/output.h"
#include "program/saved.h"

static enum exit_status run_here(const struct job *job, struct invocation invocation)
{
	struct output *output = output_open();
	jmp_buf *out_of_memory = program_scope.out_of_memory;

	invocation.scope = &program_scope;
	invocation.out = out_open(&program_scope, output_write, output);
	invocation.dump_path = invocation.target->live ? NULL : job->inputs.named_path;

	enum status status = command_run(&invocation, job->words.count, job->words.items);

	program_scope.out_of_memory = out_of_memory;
	return output_close(output, status);
}

static enum exit_status run_on_log(const struct job *job)
{
	const struct inputs *inputs = &job->inputs;

	return run_here(job, saved_open((struct file){ inputs->log, FILE_LOG, NULL }, inputs->name,
					inputs->lack));
}

enum exit_status job_run(const void *argument)
{
	struct job job = *(const struct job *)argument;
	struct inputs *inputs = &job.inputs;
	struct invocation invocation = { .target = scope_new(&program_scope, struct target) };
	enum exit_status status = EXIT_ERROR;
	const char *why_crash = NULL;

	inputs_resolve(inputs);

	struct file file = *inputs->evidence.items;

	if (file.kind >= FILE_TRACE_DAT && file.kind <= FILE_LOG)
		return run_here(&job, saved_open(file, inputs->name, NULL));
	if (!job.crash_options.count && !job.module_folder && !job.source_folder) {
		why_crash = file.kind == FILE_CORE || file.kind == FILE_LIVE
				    ? kernel_open(inputs, invocation.target)
				    : "only that reads its format";
		/* A whole log says more than a dump that has lost its devices. */
		if (!why_crash && inputs->lack && inputs->log &&
		    !devices_list(invocation.target)->complete)
			return run_on_log(&job);
		if (!why_crash)
			return run_here(&job, invocation);
	}

	struct crash_failure failure = run_in_crash(&job, why_crash, &status);

	if (!failure.text)
		return status;
	if (inputs->lack && inputs->log)
		return run_on_log(&job);
	if (!inputs->lack || failure.names_lack)
		die("%s", failure.text);
	if (why_crash == inputs->lack)
		die("%s: %s, and what is left cannot be read. Ask for it again, or for the "
		    "vmcore-dmesg.txt beside it",
		    inputs->name, inputs->lack);
	die("%s. Also, %s", failure.text, inputs->lack);
}
