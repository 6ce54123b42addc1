// SPDX-License-Identifier: GPL-2.0-or-later
/* Running crash with the extension, for a dump that cannot be read without it. */
#pragma once

#include "program/inputs.h"
#include "program/process.h"

/* The crash program, or NULL if it is not installed. */
const char *crash_program(void);
/* Whether crash takes the file for a dump. */
bool crash_knows(const char *path);

struct crash_failure {
	const char *text; /* NULL if crash did its work */
	/* Crash tried the dump, and the text blames what that lacks. */
	bool names_lack;
};

/*
 * Prints the command's output. If crash cannot open the dump, it returns why, and has printed only
 * crash's last lines. `why_needed` may be NULL.
 */
struct crash_failure run_in_crash(const struct job *job, const char *why_needed,
				  enum exit_status *status);
