// SPDX-License-Identifier: GPL-2.0-or-later
/* Groups each CPU's events into runs of the receive path. */
#pragma once

#include "analysis/filter.h"
#include "analysis/rx_ends.h"

#define RX_RUN_KINDS                                                                               \
	(IRQ_KINDS | SOFTIRQ_KINDS | KIND(EV_POLL) | KIND(EV_RECEIVE) | KIND(EV_NETIF_RX) |        \
	 GAP_KINDS)

struct rx_irq {
	uint64_t entry, raise, exit;
	int32_t number;
	uint32_t name;
	int32_t thread; /* the pid of the handler's thread, if it was that which raised NET_RX */
};

/* A packet that an interrupt handler put on the backlog. */
struct rx_handoff {
	uint64_t time, address;
	uint32_t dev, len;
	size_t irq_index;
};

/* A packet, or the end of a poll. */
struct rx_item {
	uint64_t time, address;
	uint32_t dev;
	bool is_poll;
	int32_t work, budget;
	uint32_t len, flow;
	struct segment segment;
	const struct rx_end *end;
	uint64_t end_delay;
};

enum rx_context {
	RX_SOFTIRQ,
	RX_THREADED,
	RX_BUSY_POLL,
	RX_TASK,	  /* with no poll, as tun does it */
	RX_OTHER_SOFTIRQ, /* a tasklet or a timer */
};

/* What raised a run that has no interrupt of its own. */
enum rx_origin {
	RX_RAISE_NOT_SEEN,
	RX_RAISED_AGAIN,
	RX_RAISED_BY_NETIF_RX,
	RX_RAISED_BY_UNTRACED_IRQ,
	RX_RAISED_BY_SOFTIRQ,
	RX_RAISED_BY_TASK,
};

enum rx_cut {
	RX_WHOLE,
	RX_CUT_BY_START,
	RX_CUT_BY_HOLE,
	RX_CUT_BY_END,
	RX_CUT_FOR_LENGTH,
};

struct rx_run {
	/* `time` is that of the first thing in the run. The others may be NO_TIME. */
	uint64_t time, raise, entry, exit;
	uint32_t cpu;
	int32_t pid;
	enum rx_context context;
	enum rx_origin origin;
	uint32_t origin_dev;
	enum rx_cut cut_start, cut_end;
	VEC(struct rx_irq) irqs;
	VEC(struct rx_handoff) handoffs;
	VEC(struct rx_item) items;
};

typedef void rx_sink(void *context, const struct rx_run *run);

/* Passes on every run of every CPU, in time order. */
void rx_each_run(struct trace *trace, const struct rx_ends *ends, rx_sink *sink, void *context);

/* The same, in the order that they ended. */
void rx_each_run_by_exit(struct trace *trace, const struct rx_ends *ends, rx_sink *sink,
			 void *context);

/* From the first interrupt that raised the run to the start of its softirq. */
static inline uint64_t rx_irq_delay(const struct rx_run *run)
{
	return run->irqs.count ? elapsed(run->irqs.items[0].entry, run->entry) : NO_TIME;
}

/* For views that count packets and polls one by one, where the chart shows their whole run. */
bool rx_packet_is_wanted(struct filter *filter, const struct trace *trace, const struct rx_run *run,
			 const struct rx_item *item);

/* A run is shown whole if anything in it matches; only address filters and skb= hide single
 * packets. */
bool rx_is_wanted(struct filter *filter, const struct trace *trace, const struct rx_run *run);

static inline bool rx_item_is_wanted(const struct filter *filter, const struct trace *trace,
				     const struct rx_item *item)
{
	return item->is_poll || (filter_skb(filter, item->address) &&
				 filter_flow(filter, trace_flow(trace, item->flow)));
}

/* Whether an application took the packet. */
static inline bool rx_was_read(const struct rx_item *packet)
{
	return packet->end->pid != ABSENT &&
	       (packet->end->kind == RX_END_READ || packet->end->kind == RX_END_CONSUMED);
}
