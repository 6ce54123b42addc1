// SPDX-License-Identifier: GPL-2.0-or-later
/* One sent packet, and the times that follow from it. */
#pragma once

#include "analysis/filter.h"

enum tx_outcome {
	TX_FREED,
	TX_DROPPED,
	TX_SEGMENTED,
	TX_IN_QDISC,
	TX_IN_DRIVER,
	TX_END_NOT_SEEN,
	TX_OUTCOME_COUNT
};

/* One skb on one device. Any of its times may be NO_TIME. */
struct tx_packet {
	uint64_t address;
	/* No `queued` for a GSO segment, or a packet queued before the trace began. */
	uint64_t queued, started, sent, ended;
	uint64_t drop_location;
	uint32_t dev, len, flow, cpu, requeues;
	uint32_t lower_dev; /* the device that this one passed it down to */
	int32_t pid, queue, drop_reason;
	struct offload offload;
	struct segment segment;
	enum tx_outcome outcome;
	bool sent_by_task;	/* `pid` sent it, and was not merely interrupted */
	bool looped_back;	/* as on lo and veth: the receiver frees it */
	bool outlived_timeout;	/* so its free may be a reset's doing */
	bool free_was_deferred; /* so the driver was done with it before `ended` */
	bool uncovered;		/* in flight while some CPU's events are missing */
};

/* Ended packets come in the order they were freed; those that never did come last, oldest first. */
typedef void tx_sink(void *context, const struct tx_packet *packet);

const char *tx_outcome_name(enum tx_outcome outcome);
bool tx_is_wanted(struct filter *filter, const struct trace *trace, const struct tx_packet *packet);

/* Without either event, time in the qdisc cannot be told from time in the driver. */
static inline bool tx_sees_handing(const struct trace *trace)
{
	return trace_records(trace, EV_XMIT) || trace_records(trace, EV_START_XMIT);
}

/* When the driver got it: net_dev_xmit, or failing that net_dev_start_xmit. */
static inline uint64_t tx_handed_at(const struct tx_packet *packet)
{
	return packet->sent != NO_TIME ? packet->sent : packet->started;
}

/* When it was first seen. */
static inline uint64_t tx_time(const struct tx_packet *packet)
{
	return packet->queued != NO_TIME ? packet->queued : tx_handed_at(packet);
}

static inline uint64_t tx_qdisc_time(const struct tx_packet *packet)
{
	return elapsed(packet->queued, tx_handed_at(packet));
}

static inline uint64_t tx_driver_time(const struct tx_packet *packet)
{
	return elapsed(tx_handed_at(packet), packet->ended);
}

/* BQL also counts padding, and the headers that segmentation will repeat. */
static inline uint32_t tx_most_uncounted(const struct tx_packet *packet)
{
	return 64 + (packet->offload.gso_size ? packet->len / 8 : 0);
}

static inline bool tx_is_unfinished(const struct tx_packet *packet)
{
	return packet->outcome == TX_IN_QDISC || packet->outcome == TX_IN_DRIVER;
}

/* How long an unfinished packet had been where it was, at the end of the trace. */
static inline uint64_t tx_age(const struct trace *trace, const struct tx_packet *packet)
{
	if (!tx_is_unfinished(packet))
		return NO_TIME;
	return elapsed(packet->outcome == TX_IN_QDISC ? packet->queued : tx_handed_at(packet),
		       trace->last_time);
}
