// SPDX-License-Identifier: GPL-2.0-or-later
/* The state of a queue, a ring or a device, in words. */
#pragma once

#include "evidence/evidence.h"

/* "queue DRV_XOFF, 1452 bytes in flight, 90 packets in pfifo_fast" */
const char *say_queue(struct scope *scope, const struct tx_queue *queue);
/* "trans_start 1.1 s ago, 0 watchdog timeouts" */
const char *say_stamps(struct scope *scope, const struct tx_queue *queue);
const char *say_done(const struct ring *ring);
const char *say_ring(struct scope *scope, const struct ring *ring);
const char *say_irq(struct scope *scope, const struct irq_line *irq);
const char *say_napi(struct scope *scope, const struct napi *napi);
const char *say_backlog(const struct evidence *evidence, const struct channel *channel);
/* "2047 of 1000 pages (net.ipv4.tcp_mem)" */
const char *say_limit(struct scope *scope, const struct limit *limit);
/* Why a device that is up does not work: "no carrier". */
const char *say_out_of_order(struct scope *scope, const struct net_device *device);

/* Adds the first three as facts. */
void describe_queue(const struct evidence *evidence, struct facts *facts,
		    const struct channel *channel);
