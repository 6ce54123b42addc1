// SPDX-License-Identifier: GPL-2.0-or-later
/* The TCP and UDP sockets of every namespace, as the kernel's hash tables have them. */
#pragma once

#include "netdev/address.h"
#include "netdev/files.h"

/* The kernel's numbers. A UDP socket is established if it is connected, and else closed. */
enum socket_state {
	SOCKET_ESTABLISHED = 1,
	SOCKET_SYN_SENT,
	SOCKET_SYN_RECV,
	SOCKET_FIN_WAIT1,
	SOCKET_FIN_WAIT2,
	SOCKET_TIME_WAIT,
	SOCKET_CLOSE,
	SOCKET_CLOSE_WAIT,
	SOCKET_LAST_ACK,
	SOCKET_LISTEN,
	SOCKET_CLOSING,
	SOCKET_STATE_COUNT
};

enum socket_kind {
	SOCKET_OPEN,	   /* it has a file, though no task need hold that */
	SOCKET_KERNEL,	   /* NFS, iSCSI, a tunnel and the like */
	SOCKET_UNACCEPTED, /* in a listener's accept queue */
	SOCKET_ORPHAN,	   /* closed, with the connection still to end */
	/* These two are not a whole struct sock, and have only addresses and a state. */
	SOCKET_WAITING, /* an inet_timewait_sock, in TIME_WAIT or FIN_WAIT2 */
	SOCKET_REQUEST, /* a request_sock, in SYN_RECV */
};

/* TCP backs off up to this. */
#define TCP_RTO_MAX (120 * NS_PER_SEC)

/* icsk_pending */
enum tcp_timer {
	TIMER_NONE,
	TIMER_RETRANSMIT,
	TIMER_ZERO_WINDOW_PROBE = 3,
	TIMER_EARLY_RETRANSMIT,
	TIMER_LOSS_PROBE,
	TIMER_REORDERING,
};

/* Times are in nanoseconds, and NO_TIME if unknown or never. */
struct tcp_details {
	/* Timeouts in a row, the doublings of the RTO, and unanswered probes. */
	uint8_t retransmits, backoff, probes;
	enum tcp_timer timer;
	/* In segments. `unacked` is packets_out: sent, and not yet acknowledged in order. */
	uint32_t unacked, sacked, lost, retrans_out, total_retrans, cwnd, ssthresh;
	/* In bytes. */
	uint32_t mss, pmtu, snd_wnd, rcv_wnd, notsent;
	/* What a qdisc, a driver or an NFQUEUE still holds of its packets, in bytes of memory. */
	uint32_t in_host_queues;
	uint64_t rto, rtt, rtt_variance;
	/* Since the first retransmission that is still unanswered; in SYN_SENT, since the SYN. */
	uint64_t retransmitting_for;
	/* Since the first probe that is still unanswered. */
	uint64_t probing_for;
	/* Since data was last sent, since data last came, and since the last ACK. */
	uint64_t last_sent, last_received, last_ack;
	struct maybe bytes_acked, bytes_received, segs_in, segs_out;
	const char *congestion_control;
	/* Of a listener: how long the first in its accept queue has waited. */
	uint64_t oldest_unaccepted;
};

struct inet_socket {
	uint64_t address, net;
	struct maybe netns;
	bool is_tcp;
	enum socket_state state;
	enum socket_kind kind;
	/* As ss has them: an IPv6 socket that speaks IPv4 has mapped addresses. */
	struct ip_address src, dst;
	uint16_t sport, dport;
	/* As ss has them: bytes, or a listener's accept queue and its limit. */
	uint32_t recv_q, send_q;
	/* `memory` is all that it is charged, in bytes: both queues and its reserve. */
	uint32_t rmem, rcvbuf, sndbuf, memory;
	struct maybe drops;
	/* It can take no more: no room for a datagram, a shut window, or a full accept queue. */
	bool is_full;
	/* TCP probes into an open window: its sends fail on this host, as with no route. */
	bool is_blocked_here;
	/*
	 * By its cached route, which TCP drops after a few timeouts in a row. The next hop is a
	 * gateway or else the peer, and never mapped.
	 */
	const struct net_device *device;
	struct ip_address next_hop;
	bool has_gateway;
	/* Of one that is full: the device by which its oldest packet came in, or NULL. */
	const struct net_device *ingress;
	/* In TIME_WAIT: since the peer's last segment, else NO_TIME; and whether it had timestamps.
	 */
	uint64_t closed_for;
	bool has_timestamps;
	uint64_t memcg;
	struct holders holders;
	/* NULL for UDP, SOCKET_WAITING and SOCKET_REQUEST. */
	struct tcp_details *tcp;
};

struct inet_sockets {
	struct table table;
	VEC(struct inet_socket) all;
};

void sockets_read(struct snapshot *snapshot);

/* "ESTAB", "UNCONN" and so on, as ss has them. */
const char *socket_state_name(const struct inet_socket *socket);
