// SPDX-License-Identifier: GPL-2.0-or-later
/* The skbs that a device's qdiscs hold, at any depth. */
#pragma once

#include "netdev/snapshot.h"

struct qdisc_store {
	uint64_t qdisc;
	/* "fq_codel 8001:", or "gso_skb of pfifo_fast". */
	const char *name;
	int32_t queue; /* NO_INDEX unless the device has several, each with its own qdisc */
	struct addresses skbs;
	/* What the qdisc wrote into each skb's control buffer. */
	enum qdisc_stamp {
		NO_STAMP,
		ENQUEUE_TIME,
		EARLIEST_DEPARTURE,
		DUE_TIME
	} stamp;
};

/* `store` is gone after the call. */
typedef void store_sink(void *context, const struct qdisc_store *store);

/* Returns a line for each root qdisc whose count is not what was found under it. */
struct lines qdiscs_walk(struct snapshot *snapshot, const struct net_device *device,
			 store_sink *sink, void *context);

/* For how long the qdisc's own stamp says that the skb has waited; NO_TIME if it has none. */
uint64_t qdisc_skb_age(const struct snapshot *snapshot, enum qdisc_stamp stamp, uint64_t skb);
