// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Transmit queues that stopped making progress, whatever the cause. The trace, the queue's own
 * stamps and the log are each a witness, because any one of them can be missing or misled.
 */
#pragma once

#include "diagnose/inquiry.h"

struct stall {
	const struct net_device *device;
	const struct tx_queue *queue;
	/* NULL where the trace has nothing that belongs to this stall. */
	const struct device_activity *traced_device;
	const struct queue_activity *traced;
	const struct hold *hold;

	uint64_t since, until, duration;
	bool maybe_earlier;
	struct maybe ongoing;
	bool witnessed[WITNESS_COUNT];
	/* The driver completed the last packet that it was given, and so all before it. */
	bool all_completed;
	/* Only the log tells of it, and not which queue it was. */
	bool queue_is_a_guess;
	/* Set by the rule that names its class. */
	bool explained;
};

void stalls_find(struct inquiry *inquiry);

static inline const struct stall *ongoing_stall_of(const struct inquiry *inquiry,
						   const struct net_device *device)
{
	return map_get(&inquiry->ongoing_stalls, device->address);
}

/* virtio_net also reaps on every send, so then the host had not finished, whatever else failed. */
static inline bool later_sends_reaped_nothing(const struct inquiry *inquiry,
					      const struct net_device *device,
					      const struct hold *hold)
{
	return hold && same_text(device->driver, "virtio_net") &&
	       is_long(inquiry, 4 * elapsed(hold_since(hold), hold->newest));
}

bool bql_counts_just_these(const struct tx_queue *queue, const struct hold *hold);

/* Gives a finding the times of a stall. */
void date_by_stall(struct finding *finding, const struct stall *stall);

/* Reports the stall as this class, with what all three witnesses say about it. */
struct finding *report_stall(struct inquiry *inquiry, struct stall *stall, enum hang_class class,
			     const char *summary);

void cite_queue(struct inquiry *inquiry, struct finding *finding, const struct tx_queue *queue);

/* Known only for a stall with held packets, and never above RECENT_TIMES. */
struct maybe polls_during(const struct inquiry *inquiry, const struct stall *stall);
struct maybe interrupts_during(const struct inquiry *inquiry, const struct stall *stall);
