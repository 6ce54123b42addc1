// SPDX-License-Identifier: GPL-2.0-or-later
/* The input of a transmit queue's state machine. */
#pragma once

#include "diagnose/stall.h"

struct txq_input {
	/* Inputs of one moment are taken in this order. */
	enum txq_event {
		TX_COMPLETED, /* a packet that the driver got at `from` was completed */
		TX_WAITING,   /* work waited from `from` to `last` */
		TX_TIMEOUT,   /* the watchdog or the driver reported a hang at `last` */
		TX_RESET,
		TX_RESTART, /* a reset ended, or the link changed */
	} event;
	enum source source;
	uint64_t from, last, clock_error;
	/* `from` is the very moment at which the queue stopped or started, and no mere bound. */
	bool is_exact;
	/* It counts only if another source agrees. */
	bool unconfirmed;
	bool reaches_dump, in_qdisc, by_watchdog;
	const struct outstanding *packets;
	const char *fact;
};

struct txq_inputs {
	struct txq_input *items;
	size_t count, capacity;
};

/* A timeout says that the queue had been stopped for the watchdog's period. */
static inline struct txq_input watchdog_timeout(const struct net_device *device, enum source source,
						uint64_t time)
{
	uint64_t period = device->watchdog_period == NO_TIME ? 0 : device->watchdog_period;

	return (struct txq_input){ TX_TIMEOUT, source, elapsed(period, time), time,
				   .by_watchdog = true };
}
