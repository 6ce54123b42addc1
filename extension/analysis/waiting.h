// SPDX-License-Identifier: GPL-2.0-or-later
/* The packets that were waiting at the dump: where, of which flow, and whose. */
#pragma once

#include "analysis/owners.h"
#include "analysis/tx_packet.h"

enum where {
	IN_RING,
	IN_QDISC,
	IN_NEIGHBOUR,
	IN_BACKLOG,
	IN_SOCKET
};

struct place {
	enum where where;
	enum frame_stage stage;
	/* "tx-0", "fq_codel 8001:", "192.0.2.9", "of CPU 3" or "port 53". */
	const char *name;
	uint64_t address;
	/* NULL for a backlog or a socket, where each packet has its own. */
	const struct net_device *device;
	const struct ring *ring;
	int32_t queue; /* in a qdisc each packet has its own */
	/* Its packets in the list, of those that the filter left. */
	size_t first, count;
	uint64_t bytes;
	size_t unreadable;
};

/* What packets have in common that are summed. Interned by its bytes, so it has no padding. */
struct stream_key {
	const struct place *place;
	const struct net_device *device;
	const struct owner *owner;
	const struct flow *inner;
	struct flow flow;
	int32_t queue;
	uint32_t ethertype;
};

struct waiting_packet {
	uint64_t skb, age;
	uint32_t len, stream;
};

/* A packet that the trace left unfinished. */
struct traced_skb {
	uint64_t skb, queued, handed;
	const struct net_device *device;
	uint32_t len, uncounted; /* see tx_most_uncounted() */
	int32_t sender, queue;
	bool in_driver, is_confirmed;
};

struct traced_skbs {
	struct trace *trace;
	VEC(struct traced_skb) all;
};

/* A tx_sink that keeps the unfinished packets. */
void traced_skbs_add(void *traced_skbs, const struct tx_packet *packet);

struct waiting {
	/* Set by the caller. The trace names senders that have exited; `sockets` are struct socks.
	 */
	struct snapshot *snapshot;
	const struct filter *filter;
	struct traced_skbs traced;
	struct addresses sockets;
	/* Leaves neighbours and backlogs out. */
	bool only_transmit_queues;

	VEC(struct place *) places;
	/* Place by place, and in each the next to go first, as far as it has one order. */
	VEC(struct waiting_packet) packets;
	struct intern_table streams, inner_flows;
	struct owners owners;
	struct map traced_by_skb;
	const struct clock_offset *trace_clock; /* set by waiting_date_by_trace() */
	/* What could not be read, in words. */
	struct lines gaps;
};

/* Lists every packet, unread and unfiltered. For waiting_collect(). */
void waiting_walk(struct waiting *waiting);
void waiting_collect(struct waiting *waiting);
/* Collects what one device has in its rings and qdiscs. */
struct waiting *waiting_on_device(struct snapshot *snapshot, const struct net_device *device,
				  struct traced_skbs traced);

static inline const struct stream_key *stream_of(const struct waiting *waiting,
						 const struct waiting_packet *packet)
{
	return intern_bytes(&waiting->streams, packet->stream);
}

static inline struct frame_text format_stream(const struct stream_key *stream)
{
	return format_flows(&stream->flow, stream->inner, (uint16_t)stream->ethertype);
}

/* Reads a listed packet again. False if its skb is not in the dump. */
bool waiting_frame(const struct waiting *waiting, const struct waiting_packet *packet,
		   struct frame *frame);

/* The packet that the trace left unfinished at this address, if the dump has it waiting still. */
const struct waiting_packet *waiting_find_traced(const struct waiting *waiting, uint64_t skb);

/* When the trace saw the packet queued, on the log's clock; NO_TIME if it did not. */
uint64_t waiting_queued_at(const struct waiting *waiting, const struct waiting_packet *packet);
/* Gives those packets an age by the trace that the dump itself does not date. */
void waiting_date_by_trace(struct waiting *waiting);

const char *where_name(enum where where);
