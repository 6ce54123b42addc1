// SPDX-License-Identifier: GPL-2.0-or-later
/* What the trace could have seen, and so which silences can be argued from. */
#pragma once

#include "analysis/activity.h"

/* Ties the trace's clock to the log's. False if the trace cannot time anything. */
bool coverage_collect(struct host *host, struct trace *trace);

/* Whether there is a trace, and it hides none of `kinds` about `key`: see trace_sees_all(). */
static inline bool sees(const struct host *host, uint32_t kinds, const char *key)
{
	return host->activity && trace_sees_all(host->activity->trace, kinds, key);
}

/* Whether every packet that reached the device's driver is in the trace, and known as its own. */
bool sees_sends(const struct host *host, const struct net_device *device);

/* The same for the packets that it received, of which XDP makes no skb, and for an interrupt. */
bool sees_receives(const struct host *host, const struct net_device *device);
bool sees_interrupts(const struct host *host, const struct host_irq *irq);
/* The events with the device's name that may be another namespace's. NULL if none. */
struct device_activity *ambiguous_activity(const struct host *host,
					   const struct net_device *device);

/*
 * For how long nothing can have happened unseen since `time`, which is NO_TIME for something that
 * the trace never saw. Counts only the time at the end in which every CPU is covered.
 */
struct age silent_for(const struct host *host, uint64_t time);
