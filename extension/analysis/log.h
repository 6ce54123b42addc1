// SPDX-License-Identifier: GPL-2.0-or-later
/* The one place that says which device a line of the log is about, and what it reports. */
#pragma once

#include "analysis/host.h"

#define LOGGED(kind) (1U << (kind))
#define HANG_LINES (LOGGED(LOG_WATCHDOG) | LOGGED(LOG_HANG) | LOGGED(LOG_HANG_AND_RESET))
#define RESET_LINES                                                                                \
	(LOGGED(LOG_HANG_AND_RESET) | LOGGED(LOG_RESET) | LOGGED(LOG_RESET_DONE) |                 \
	 LOGGED(LOG_RESET_FAILED))
#define LINK_LINES (LOGGED(LOG_LINK_UP) | LOGGED(LOG_LINK_DOWN))
#define NFS_SERVER "nfs: server "

void log_collect(struct host *host);

size_t log_count_before(const struct logged_lines *lines, uint64_t time);
/* The first and the last line of one of `kinds` from `from` to `until`, or NULL. */
const struct logged *log_first(const struct logged_lines *lines, unsigned kinds, uint64_t from,
			       uint64_t until);
const struct logged *log_last(const struct logged_lines *lines, unsigned kinds, uint64_t from,
			      uint64_t until);

/* The device that a line says cannot be unregistered, or NULL for any other line. */
const char *log_unregistering_name(struct scope *scope, const char *text);
