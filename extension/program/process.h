// SPDX-License-Identifier: GPL-2.0-or-later
/* What the program's processes share: how one ends, its temporary folder, and its children. */
#pragma once

#include <sys/types.h>

#include "report/request.h"

enum exit_status {
	EXIT_CLEAR,
	EXIT_FAULT,
	EXIT_ERROR,
	EXIT_UNKNOWN,
	EXIT_PARTIAL
};

enum exit_status exit_status_of(enum status status);

/* All memory of a process. Running out of it ends the process. */
extern struct scope program_scope;
#define text_of(...) scope_printf(&program_scope, __VA_ARGS__)
/* A name as it is safe to print. */
const char *shown(const char *name);

_Noreturn void die(const char *format, ...) PRINTF_LIKE(1);

void catch_signals(void);
/* Whether a signal has asked the program to end. */
bool interrupted(void);

/* A path in this child's temporary folder. */
const char *work_path(const char *name);

/* The whole of a file with a NUL after it, or NULL. */
char *read_whole_file(const char *path);

/*
 * All work is done in children. The parent removes a child's temporary folder however it ends, and
 * a file that kills one of the libraries costs no more than a message.
 */
struct child {
	pid_t pid;
	const char *folder;
	/* Where its standard output and error go; NULL for this process's own. */
	const char *output, *errors;
	enum exit_status status;
};

void child_start(struct child *child, enum exit_status (*work)(const void *), const void *argument);
/* Waits until one of them has ended, and returns it with its `pid` cleared. */
struct child *child_wait(struct child *children, size_t count);
