// SPDX-License-Identifier: GPL-2.0-or-later
/* What the receive and transmit trackers both need to tell one skb's life from the next. */
#pragma once

#include "events/trace.h"

#define ETHERNET_HEADER_LENGTH 14
#define VLAN_TAG_LENGTH 4
/* An IPv6 TCP acknowledgement with timestamps and SACK blocks. */
#define LONGEST_BARE_SEGMENT 100

/* Where and how an skb last entered the receive path. */
struct arrival {
	uint32_t cpu, epoch, dev, len;
};

static inline struct arrival arrival_of(const struct event *event)
{
	return (struct arrival){ event->cpu, event->epoch, event->name, event->len };
}

static inline bool differs_by_tags(uint32_t a, uint32_t b)
{
	uint32_t difference = a > b ? a - b : b - a;

	return difference <= 2 * VLAN_TAG_LENGTH && difference % VLAN_TAG_LENGTH == 0;
}

/*
 * TCP frees a bare segment with no event, and at once allocates its answer at the same address
 * and of the same size. That looks just like forwarding, but for going back the way it came.
 */
static inline bool may_be_an_answer(const struct trace *trace, struct arrival arrival,
				    const struct event *event)
{
	return trace_may_be_same(trace, event->name, arrival.dev) &&
	       (event->kind != EV_QUEUE || arrival.len <= LONGEST_BARE_SEGMENT);
}

/* Whether a queue, receive or netif_rx at the same address is the same packet, passed on. */
static inline bool arrival_continues(const struct trace *trace, struct arrival arrival,
				     const struct event *event)
{
	if (event->cpu != arrival.cpu || event->epoch != arrival.epoch ||
	    may_be_an_answer(trace, arrival, event))
		return false;
	return differs_by_tags(event->len, arrival.len) ||
	       (event->kind == EV_QUEUE &&
		differs_by_tags(event->len, arrival.len + ETHERNET_HEADER_LENGTH));
}

/* Counts the CPUs whose events are missing. While any are, an address may change hands unseen. */
struct blindness {
	uint32_t cpus;
};

/* Returns true when everything in flight must be given up. */
static inline bool blindness_update(struct blindness *blind, const struct trace *trace,
				    const struct event *gap)
{
	if (trace->loose)
		return false;
	blind->cpus += gap->kind == EV_GAP_BEGIN ? 1 : -1;
	return gap->kind == EV_GAP_BEGIN;
}
