// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Finds how each received packet ended. The end may come much later, on another CPU or never, so
 * this takes a pass of its own and keeps 8 bytes a packet, and the runs need not be held.
 */
#pragma once

#include "analysis/pairing.h"

#define RX_END_KINDS                                                                               \
	(KIND(EV_RECEIVE) | KIND(EV_NETIF_RX) | KIND(EV_COPY) | KIND(EV_QUEUE) | FREE_KINDS |      \
	 GAP_KINDS)

enum rx_end_kind {
	RX_END_NOT_SEEN,
	RX_END_READ,
	RX_END_CONSUMED,
	RX_END_DROPPED,
	RX_END_FORWARDED,
};

/* Interned by its bytes, so it has no padding. */
struct rx_end {
	uint64_t location;
	uint32_t kind;
	int32_t pid; /* ABSENT in an interrupt, where the task is a bystander */
	int32_t reason;
	uint32_t to_dev;
	uint64_t delay_high_bits;
};

/* A packet that has arrived and not ended. */
struct rx_open {
	uint64_t address;
	struct arrival arrival;
	uint64_t time;
	size_t ordinal;
	bool forwarded;
};

struct rx_ends;

/* With `keep` false it only tracks what is open, for rx_ends_find(). */
struct rx_ends *rx_ends_open(struct trace *trace, bool keep);
void rx_ends_feed(struct rx_ends *ends, const struct event *event);
/* The packet that a free, which is yet to be fed, ends. Valid until the next event is fed. */
const struct rx_open *rx_ends_find(struct rx_ends *ends, const struct event *event);
/* Frees the packets that have not ended, whose ends are then never seen. */
void rx_ends_forget_open(struct rx_ends *ends);

/* One whole pass over the trace. */
struct rx_ends *rx_ends_collect(struct trace *trace);

/* The end of the CPU's `ordinal`th packet, and how long after its arrival that came. */
const struct rx_end *rx_ends_get(const struct rx_ends *ends, uint32_t cpu, size_t ordinal,
				 uint64_t *delay);
