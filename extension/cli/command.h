// SPDX-License-Identifier: GPL-2.0-or-later
/* Runs one command, from its words to its output, against any target. */
#pragma once

#include "report/request.h"

struct invocation {
	struct scope *scope;
	/* With only the backend's part filled in. */
	struct target *target;
	struct out *out;
	const char *host_version;
	/* What the name in out= is relative to; NULL for the working folder. */
	const char *folder;
	/* The dump, whose readers alone may read what is written. If NULL, only the user may. */
	const char *dump_path;
};

enum status command_run(const struct invocation *invocation, size_t count,
			const char *const *words);

const char *status_name(enum status status);
