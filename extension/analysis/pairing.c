// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/pairing.h"

#include <netinet/in.h>

/* An IPv6 TCP acknowledgement with timestamps and SACK blocks. */
#define LONGEST_BARE_SEGMENT 100
#define SHORTEST_BARE_SEGMENT 40
/* What is left of the shortest Ethernet frame, whose padding counts. */
#define PADDED_LENGTH 46
#define IPV4_AND_UDP 28

/*
 * TCP frees a bare segment with no event, and at once allocates its answer at the same address
 * and of the same size. That looks just like forwarding, but for going back the way it came.
 */
bool may_be_an_answer(const struct trace *trace, struct arrival arrival, const struct event *event)
{
	return trace_may_be_same(trace, event->name, arrival.dev) &&
	       (event->kind != EV_QUEUE || arrival.len <= LONGEST_BARE_SEGMENT);
}

/* Whether the receive path may still be working on the packet. */
static bool is_being_received(const struct trace *trace, struct arrival arrival,
			      const struct event *event)
{
	const struct net_device *device = trace_device(trace, arrival.dev);
	/* A NIC logs a whole list of packets first. The backlog finishes one before the next. */
	bool one_by_one = device ? device->peer || device->is_loopback
				 : trace_is_ambiguous(trace, arrival.dev);

	return event->cpu == arrival.cpu && event->epoch == arrival.epoch &&
	       (!one_by_one || event->receives - (event->kind == EV_RECEIVE) == arrival.receives);
}

bool arrival_continues(const struct trace *trace, struct arrival arrival, const struct event *event)
{
	if (!is_being_received(trace, arrival, event) || may_be_an_answer(trace, arrival, event))
		return false;
	return differs_by_tags(event->len, arrival.len) ||
	       (event->kind == EV_QUEUE &&
		differs_by_tags(event->len, arrival.len + ETHERNET_HEADER_LENGTH));
}

static bool may_be_bare_segment(const struct trace *trace, struct arrival arrival)
{
	const struct flow *flow = trace_flow(trace, arrival.flow);

	if (flow && flow->has_protocol && flow->protocol != IPPROTO_TCP)
		return false;
	return arrival.len == PADDED_LENGTH ||
	       (arrival.len >= SHORTEST_BARE_SEGMENT && arrival.len <= LONGEST_BARE_SEGMENT &&
		arrival.len % 4 == 0);
}

/* Whether a read of `copied` bytes is all the payload of UDP or TCP, over IPv4 or IPv6. */
static bool is_whole_payload(uint32_t len, uint32_t copied)
{
	static const uint32_t headers[] = { IPV4_AND_UDP, 40, 48, 52, 60, 72 };

	for (size_t i = 0; i < COUNT_OF(headers); i++)
		if (copied && len > headers[i] && copied == len - headers[i])
			return true;
	return len == PADDED_LENGTH && copied <= PADDED_LENGTH - IPV4_AND_UDP;
}

static bool starts_with_any(const char *text, const char *const *prefixes)
{
	for (; text && *prefixes; prefixes++)
		if (starts_with(text, *prefixes))
			return true;
	return false;
}

/* A qdisc drops segments that it made itself, and no event shows those taking their address. */
static bool is_dropped_by_qdisc(struct trace *trace, const struct event *event)
{
	static const char *const places[] = {
		"__dev_queue_xmit", "__dev_xmit_skb", "qdisc_", "cake_", "tbf_", "netem_", "fq_",
		"codel_",	    "taprio_",	      NULL
	};

	return reason_is_of_qdisc(&trace->reasons, event->reason) ||
	       starts_with_any(target_symbolize(trace->target, event->location)->name, places);
}

/* Of the queues that hold received packets, few are emptied by a later softirq. */
static bool may_have_waited(struct trace *trace, const struct event *event)
{
	static const char *const reasons[] = { "NEIGH_", "FRAG_", "TCP_OFO", NULL };

	return !(event->flags & (IN_SOFTIRQ | IN_HARDIRQ)) ||
	       starts_with_any(reason_name(&trace->reasons, event->reason), reasons);
}

bool arrival_ends_with(struct trace *trace, struct arrival arrival, const struct event *event)
{
	if (event->kind == EV_KFREE && is_dropped_by_qdisc(trace, event))
		return false;
	if (event->kind != EV_COPY && is_being_received(trace, arrival, event))
		return true;
	/* TCP frees these unseen, and netlink, unix sockets and unrecorded devices reuse them. */
	if (may_be_bare_segment(trace, arrival))
		return event->kind == EV_COPY && is_whole_payload(arrival.len, event->len);
	return event->kind != EV_KFREE || may_have_waited(trace, event);
}
