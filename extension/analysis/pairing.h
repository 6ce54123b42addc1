// SPDX-License-Identifier: GPL-2.0-or-later
/* What the receive and transmit trackers both need to tell an skb from the next one at its address.
 */
#pragma once

#include "events/trace.h"

#define ETHERNET_HEADER_LENGTH 14
#define VLAN_TAG_LENGTH 4

/* Where and how an skb last entered the receive path. */
struct arrival {
	uint32_t cpu, epoch, receives, dev, len, flow;
};

static inline struct arrival arrival_of(const struct event *event)
{
	return (struct arrival){ event->cpu,  event->epoch, event->receives,
				 event->name, event->len,   event->flow };
}

static inline bool differs_by_tags(uint32_t a, uint32_t b)
{
	uint32_t difference = a > b ? a - b : b - a;

	return difference <= 2 * VLAN_TAG_LENGTH && difference % VLAN_TAG_LENGTH == 0;
}

/* Whether a queue or receive at the same address may be TCP's answer rather than the packet. */
bool may_be_an_answer(const struct trace *trace, struct arrival arrival, const struct event *event);

/* Whether a queue, receive or netif_rx at the same address is the same packet, passed on. */
bool arrival_continues(const struct trace *trace, struct arrival arrival,
		       const struct event *event);

/* Whether a read or free at the same address is this packet's, and not that of a later skb. */
bool arrival_ends_with(struct trace *trace, struct arrival arrival, const struct event *event);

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
