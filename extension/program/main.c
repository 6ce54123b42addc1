// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdio.h>

#include "program/compare.h"
#include "program/job.h"
#include "program/triage.h"

static enum exit_status run(const void *words)
{
	struct arguments arguments = arguments_parse((char **)words);

	switch (arguments.command) {
	case TRIAGE:
		return triage(&arguments);
	case COMPARE:
		return compare(&arguments);
	default:
		return job_run(&arguments.job);
	}
}

int main(int count, char **words)
{
	static jmp_buf out_of_memory;
	struct child child = { 0 };

	if (setjmp(out_of_memory)) {
		fputs("netdev-times: out of memory\n", stderr);
		return EXIT_ERROR;
	}
	program_scope.out_of_memory = &out_of_memory;
	catch_signals();
	child_start(&child, run, words + (count > 0));
	return (int)child_wait(&child, 1)->status;
}
