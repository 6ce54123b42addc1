// SPDX-License-Identifier: GPL-2.0-or-later
/* The values of options, as people type them. Each returns NULL, or what it expected instead. */
#pragma once

#include "analysis/filter.h"

const char *parse_number(const char *text, uint64_t most, struct maybe *number);
const char *parse_duration(const char *text, struct maybe *ns);
/* Seconds as the views print them, or with `in_ns` false a count of ticks. */
const char *parse_point(const char *text, bool in_ns, uint64_t *time);
/* An address or a prefix, with or without a port. */
const char *parse_endpoint(const char *text, struct prefix *prefix);
const char *parse_queue(const char *text, struct maybe *queue);
const char *parse_pid(const char *text, struct maybe *pid);
/* These two add to what there is, so that the option can be repeated. */
const char *parse_devices(struct scope *scope, const char *text, struct lines *lists);
const char *parse_cpus(struct scope *scope, const char *text, struct filter *filter);
const char *parse_netns(const char *text, struct maybe *inode, bool *is_host);
const char *parse_address(const char *text, struct maybe *address);
