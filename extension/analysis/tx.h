// SPDX-License-Identifier: GPL-2.0-or-later
/* Follows each packet from net_dev_queue to its one outcome. */
#pragma once

#include "analysis/filter.h"
#include "analysis/tx_packet.h"
#include "netdev/snapshot.h"

#define TX_KINDS                                                                                   \
	(SEND_KINDS | FREE_KINDS | GAP_KINDS | KIND(EV_TIMEOUT) | KIND(EV_RECEIVE) |               \
	 KIND(EV_NETIF_RX) | KIND(EV_COPY))

struct tx_tracker;

struct tx_tracker *tx_open(struct trace *trace, const struct devices *devices, tx_sink *sink,
			   void *context);
/*
 * Goes on following packets while some CPU's events are missing. Those come out `uncovered`, and
 * as unfinished if no end was seen, although the end may be among what is missing.
 */
void tx_keep_while_blind(struct tx_tracker *tracker);
void tx_feed(struct tx_tracker *tracker, const struct event *event);
/* Passes on the packets that are left, and ends its use. */
void tx_finish(struct tx_tracker *tracker);

/* The same for a sent packet as rx_ends_find(), on its lowest device. */
const struct tx_packet *tx_find(struct tx_tracker *tracker, const struct event *event);

/* One whole pass over the trace. */
void tx_each(struct trace *trace, const struct devices *devices, tx_sink *sink, void *context);
