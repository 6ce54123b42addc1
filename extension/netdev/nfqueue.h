// SPDX-License-Identifier: GPL-2.0-or-later
/* The queues in which netfilter holds packets for a program's verdict. */
#pragma once

#include "netdev/files.h"

struct nfqueue {
	uint64_t address, net;
	struct maybe netns;
	uint32_t number, portid;
	/* queue_total and queue_maxlen. */
	uint32_t queued, most;
	/* Because the queue was full, and because the program's netlink socket was. */
	uint32_t dropped, user_dropped;
	/* Packets pass when it is full. */
	bool fails_open;
	/* Of the netlink socket with that portid: its address, unread bytes and buffer size. */
	uint64_t socket;
	struct maybe unread, rcvbuf;
	struct holders holders;
};

struct nfqueues {
	struct table table;
	VEC(struct nfqueue) all;
};

void nfqueues_read(struct snapshot *snapshot);
