// SPDX-License-Identifier: GPL-2.0-or-later
/* What only a whole TCP socket has. For sockets.c. */
#pragma once

#include "netdev/tables.h"

struct tcp_reader {
	struct snapshot *snapshot;
	struct maybe last_received; /* the offset of icsk_ack.lrcvtime */
	struct object usec_stamps;  /* a tcp_sock, if its retrans_stamp may be in microseconds */
	uint64_t now;		    /* on TCP's clock, if that is not jiffies */
	struct map congestion_names;
};

/* False if the types lack a member that every kernel has. */
bool tcp_reader_init(struct tcp_reader *reader, struct snapshot *snapshot);
/* Fills in `tcp`, the queues and `is_full`. False if the socket is damaged. */
bool tcp_read(struct tcp_reader *reader, struct inet_socket *socket);
