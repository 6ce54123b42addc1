// SPDX-License-Identifier: GPL-2.0-or-later
/* Runs one command, from its words to its output, against any target. */
#pragma once

#include "report/request.h"

/* By this, netdev-times(1) tells the extension that the dump is cut short. */
#define LACK_VARIABLE "NETDEV_TIMES_LACK"

struct invocation {
	struct scope *scope;
	/* With only the backend's part filled in. */
	struct target *target;
	struct out *out;
	/* Of crash; NULL outside it. */
	const char *host_version;
	/* What the name in out= is relative to; NULL for the working folder. */
	const char *folder;
	/* The dump, whose readers alone may read what is written. If NULL, only the user may. */
	const char *dump_path;
	/* For a target with no state: fills in the request's devices, snapshot and tracing. */
	void (*prepare)(struct request *request);
};

enum status command_run(const struct invocation *invocation, size_t count,
			const char *const *words);

const char *status_name(enum status status);
