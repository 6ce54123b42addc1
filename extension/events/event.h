// SPDX-License-Identifier: GPL-2.0-or-later
/* A decoded record: the few fields that the analysis needs, in a fixed size. */
#pragma once

#include "util/base.h"

enum event_kind {
	EV_OTHER,
	EV_IRQ_ENTRY,
	EV_IRQ_EXIT,
	EV_SOFTIRQ_RAISE,
	EV_SOFTIRQ_ENTRY,
	EV_SOFTIRQ_EXIT,
	EV_POLL,
	EV_RECEIVE,
	EV_NETIF_RX,
	EV_COPY,
	EV_QUEUE,
	EV_START_XMIT,
	EV_XMIT,
	EV_TIMEOUT,
	EV_CONSUME,
	EV_KFREE,
	EV_TX_HEADER,
	EV_RX_HEADER,
	/* Not records: this CPU's events are missing between the two. */
	EV_GAP_BEGIN,
	EV_GAP_END,
	EV_KIND_COUNT
};

/* Sets of kinds. */
#define KIND(kind) (UINT32_C(1) << (kind))
#define ALL_KINDS (KIND(EV_KIND_COUNT) - 1)
#define IRQ_KINDS (KIND(EV_IRQ_ENTRY) | KIND(EV_IRQ_EXIT))
#define SOFTIRQ_KINDS (KIND(EV_SOFTIRQ_RAISE) | KIND(EV_SOFTIRQ_ENTRY) | KIND(EV_SOFTIRQ_EXIT))
#define FREE_KINDS (KIND(EV_CONSUME) | KIND(EV_KFREE))
#define SEND_KINDS (KIND(EV_QUEUE) | KIND(EV_START_XMIT) | KIND(EV_XMIT))
#define HEADER_KINDS (KIND(EV_TX_HEADER) | KIND(EV_RX_HEADER))
#define GAP_KINDS (KIND(EV_GAP_BEGIN) | KIND(EV_GAP_END))
#define DEVICE_KINDS                                                                               \
	(KIND(EV_POLL) | KIND(EV_RECEIVE) | KIND(EV_NETIF_RX) | SEND_KINDS | KIND(EV_TIMEOUT))
#define NETWORK_KINDS (DEVICE_KINDS | KIND(EV_COPY) | FREE_KINDS)

/* common_flags */
#define IN_HARDIRQ 0x08
#define IN_SOFTIRQ 0x10

#define SOFTIRQ_NET_TX 2
#define SOFTIRQ_NET_RX 3

/* What an optional field reads as when this kernel's event lacks it. */
#define ABSENT (-1)

/* What net_dev_start_xmit tells about a packet. */
struct offload {
	uint16_t protocol, gso_size, gso_segs, vlan_tci;
	uint8_t vlan_tagged, ip_summed;
};

/* What a recorded header tells about a TCP segment: see segment.h. */
struct segment {
	uint32_t seq, ack, length;
	uint8_t flags;
	bool is_tcp;
	uint8_t repeat; /* an enum repeat */
};

enum repeat {
	NOT_REPEATED,
	SEEN_BEFORE,
	/* It lies behind bytes that were seen, but was not seen itself. */
	BEHIND_OTHERS
};

struct event {
	uint64_t time;
	uint64_t address; /* of the skb, or of the NAPI */
	uint32_t cpu;
	int32_t pid;
	uint32_t name; /* of the device or interrupt: see trace_name() */
	uint32_t len;
	uint32_t flow; /* 0 if not known: see trace_flow() */
	/* Events of one CPU with the same epoch have no poll or softirq boundary between them. */
	uint32_t epoch;
	/* How many packets this CPU has received so far; it may wrap. */
	uint32_t receives;
	uint8_t kind, flags;
	union {
		struct {
			int32_t irq, handled;
		};
		int32_t vec;
		struct {
			int32_t work, budget;
		};
		int32_t rc;
		/* Of an event that has a flow. */
		struct segment segment;
		struct {
			int32_t queue;
			struct offload offload;
		};
		struct {
			int32_t reason;
			uint64_t location;
		};
	};
};
