// SPDX-License-Identifier: GPL-2.0-or-later
/* Which events an instance records, and what their filters let through. */
#pragma once

#include "ftrace/buffer.h"

void switches_read(struct formats *formats, struct buffer *buffer);

/*
 * Whether every record whose `field` equals `value` passes the filter. Only a list of alternatives
 * such as `name == "eth0" || name ~ "ens*"` is understood; any other filter may hide anything.
 */
bool filter_text_admits(const char *filter, const char *field, const char *value);

/* Whether the filter is just `field == a || field == b`, with any number of values. */
bool filter_text_is_choice(const char *filter, const char *field);
