// SPDX-License-Identifier: GPL-2.0-or-later
/* What the trace could have seen, and so which silences can be argued from. */
#pragma once

#include "evidence/activity.h"

/* Ties the trace's clock to the log's. False if the trace cannot time anything. */
bool coverage_collect(struct evidence *evidence, struct trace *trace);

static inline struct when traced_at(const struct evidence *evidence, uint64_t time)
{
	return (struct when){ time, evidence->coverage.slack };
}

/* Whether there is a trace, and it hides none of `kinds` about `key`: see trace_sees_all(). */
static inline bool sees(const struct evidence *evidence, uint32_t kinds, const char *key)
{
	return evidence->activity && trace_sees_all(evidence->activity->trace, kinds, key);
}

/* Whether every packet that reached the device's driver is in the trace, and known as its own. */
bool sees_sends(const struct evidence *evidence, const struct net_device *device);

/* The events with the device's name that could be its own or a namesake's. NULL if none. */
struct device_activity *ambiguous_activity(const struct evidence *evidence,
					   const struct net_device *device);

/*
 * For how long nothing can have happened unseen since `time`, which is NO_TIME for something that
 * the trace never saw. Counts only the time at the end in which every CPU is covered.
 */
uint64_t silent_for(const struct evidence *evidence, uint64_t time);

/* An episode that only the trace shows. It goes on if the trace does, and it lasted to the end. */
struct episode *traced_episode(const struct evidence *evidence, struct streak streak);
