// SPDX-License-Identifier: GPL-2.0-or-later
/* The one place that says which device a line of the log is about, and what it reports. */
#pragma once

#include "evidence/evidence.h"

void log_collect(struct evidence *evidence);

/* The first and the last line of one of `kinds` from `from` to `until`, or NULL. */
const struct logged *log_first(const struct logged_lines *lines, unsigned kinds, uint64_t from,
			       uint64_t until);
const struct logged *log_last(const struct logged_lines *lines, unsigned kinds, uint64_t from,
			      uint64_t until);

/* With its time, and cut short if it is long. */
const char *say_logged(struct scope *scope, const struct logged *line);
/* Quotes the first line of each kind that is not about another queue, and counts the rest. */
void log_quote(struct scope *scope, struct facts *facts, const struct logged_lines *lines,
	       unsigned kinds, int32_t queue, uint64_t from, uint64_t until);

/* The device that a line says cannot be unregistered, or NULL for any other line. */
const char *log_departing_name(struct scope *scope, const char *text);

/* Whether the stack that follows an allocation failure is that of the device's refill. */
bool log_shows_refill(const struct evidence *evidence, const struct logged *failure,
		      const struct net_device *device);
