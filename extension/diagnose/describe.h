// SPDX-License-Identifier: GPL-2.0-or-later
/* Kernel objects and lines of the log, in words. */
#pragma once

#include "analysis/log.h"
#include "diagnose/episode.h"

/* The least that it is known to be, or "unknown". */
struct phrase format_age(struct age age);
/* A time of the log's clock as `since=` and `until=` want it. */
struct phrase format_trace_time(const struct host *host, uint64_t time);
/* "123:name" */
const char *format_task(struct scope *scope, const struct task *task);
/* "eth0", or "eth0 (netns 4026532200)" if another device has the name too. */
const char *format_device(struct scope *scope, const struct net_device *device);
/* Why a device that is up does not work: "it has no carrier". */
const char *format_out_of_order(struct scope *scope, const struct net_device *device);
const char *format_done(const struct ring *ring);
const char *format_ring(struct scope *scope, const struct ring *ring);
const char *format_irq(struct scope *scope, const struct irq_line *irq);
const char *format_napi(struct scope *scope, const struct napi *napi);
/* With its time, and cut short if it is long. */
const char *format_logged(struct scope *scope, const struct logged *line);

/* Adds the queue's state, its trans_start and its ring as facts. */
void describe_queue(struct scope *scope, struct facts *facts, const struct channel *channel);
/* Quotes the first line of each kind that is not about another queue, and counts the rest. */
void describe_log(struct scope *scope, struct facts *facts, const struct logged_lines *lines,
		  unsigned kinds, int32_t queue, uint64_t from, uint64_t until);
