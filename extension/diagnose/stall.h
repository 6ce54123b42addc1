// SPDX-License-Identifier: GPL-2.0-or-later
/* A transmit queue, and a span in which it had work and made no progress. */
#pragma once

#include "diagnose/episode.h"

/* In the order in which they are tried. The first two are only ever ruled out here. */
enum stall_cause {
	CAUSE_SOFTIRQ_STARVED,
	CAUSE_NAPI_STUCK,
	CAUSE_QDISC_NOT_RUN,
	CAUSE_IRQ_LOST,
	CAUSE_BQL_LEAK,
	CAUSE_QUEUE_NOT_WOKEN,
	CAUSE_DEVICE,
	CAUSE_COUNT
};

struct stall {
	const struct host_device *device;
	const struct channel *channel; /* NULL if only the device is known */
	struct episode episode;
	struct facts facts;
	/* Those that the trace saw wait in the driver, or NULL. */
	const struct outstanding *packets;
	struct streak traced_timeouts;
	VEC(uint64_t) resets;
	/* A stall that no source confirms is forgotten. */
	bool confirmed, reaches_dump, in_qdisc, timed_out;
	/* A reset followed, and the device has not worked since. */
	bool never_recovered;

	/* The trace shows packets that stayed in the driver, or that it completed every one. */
	bool packets_in_flight, all_completed, first_has_gso;
	/* What happened meanwhile, where the trace, the log or the recorder shows it. */
	struct maybe polls, interrupts;
	bool sends_cleaned_nothing, cleaned_without_irq, worked_without_irq;
	bool logged_lost_irq, logged_pause;
	uint64_t pause_frames;

	struct truth causes[CAUSE_COUNT];
	enum stall_cause cause;
};

struct txq {
	const struct channel *channel;
	const struct stall *ongoing;
	/* By the trace: how long packets have stayed in the driver, and in the device's qdiscs. */
	struct age in_driver_for, in_qdisc_for;
	uint64_t traced_in_driver, traced_in_qdisc;
	/* The trace runs to the dump, and shows a packet completed with none left long since. */
	bool seen_completing;
	/* The queue is awake and its qdisc has packets, and for how long it has sent none. */
	bool can_send;
	struct age unsent_for;
};

/* Whether the queue's state at the dump is still that of the stall. */
static inline bool stall_is_in_dump(const struct stall *stall)
{
	return stall->channel && stall->episode.ending != OVER && stall->channel->has_work;
}

static inline uint64_t stall_last_reset(const struct stall *stall)
{
	return stall->resets.count ? *vec_last(&stall->resets) : NO_TIME;
}
