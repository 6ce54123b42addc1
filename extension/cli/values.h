// SPDX-License-Identifier: GPL-2.0-or-later
/* The values of options, as people type them. Each returns NULL, or what it expected instead. */
#pragma once

#include "analysis/filter.h"

const char *parse_number(const char *text, uint64_t most, struct maybe *number);
const char *parse_duration(const char *text, struct maybe *ns);
/* Seconds as the views print them, or with `in_ns` false a count of ticks. */
const char *parse_point(const char *text, bool in_ns, uint64_t *time);
const char *parse_prefix(const char *text, struct prefix *prefix);
/* These two add to what the filter has, so that the option can be repeated. */
const char *parse_devices(struct scope *scope, const char *text, struct filter *filter);
const char *parse_cpus(struct scope *scope, const char *text, struct filter *filter);
const char *parse_netns(const char *text, struct maybe *inode, bool *is_host);
const char *parse_address(const char *text, struct maybe *address);
