// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/tcp.h"

#include "netdev/parts.h"

/* A window smaller than this takes no full segment, so the sender waits. */
#define SMALLEST_USEFUL_WINDOW 536
#define NS_PER_US UINT64_C(1000)

bool tcp_reader_init(struct tcp_reader *reader, struct snapshot *snapshot)
{
	static const enum field needed[] = {
		ICSK_RETRANSMITS,  ICSK_BACKOFF,      ICSK_PROBES,	  ICSK_PENDING,
		ICSK_PMTU,	   TCP_RCV_WND,	      TCP_RCV_WUP,	  TCP_RCV_NXT,
		TCP_COPIED_SEQ,	   TCP_WRITE_SEQ,     TCP_SND_UNA,	  TCP_SND_NXT,
		TCP_SND_WND,	   TCP_SND_CWND,      TCP_SND_SSTHRESH,	  TCP_MSS_CACHE,
		TCP_PACKETS_OUT,   TCP_SACKED_OUT,    TCP_LOST_OUT,	  TCP_RETRANS_OUT,
		TCP_TOTAL_RETRANS, SOCK_ACCEPT_LIMIT, SOCK_ACCEPT_QUEUED,
	};
	struct target *target = snapshot->target;

	*reader = (struct tcp_reader){ .snapshot = snapshot };
	reader->now =
		field_exists(target, TCP_WSTAMP) ? clock_now(snapshot, "mono") : snapshot->now;
	for (size_t i = 0; i < COUNT_OF(needed); i++)
		if (!field_exists(target, needed[i]))
			return false;
	reader->last_received = object_offset(object_at(target, NULL, "inet_connection_sock", 0),
					      "icsk_ack.lrcvtime");
	reader->usec_stamps = object_at(target, NULL, "tcp_sock", 0);
	if (!object_get(reader->usec_stamps, "tcp_usec_ts").type)
		reader->usec_stamps.type = NULL;
	return true;
}

/* TCP keeps only the low half of jiffies. A stamp a little ahead was made during the panic. */
static uint64_t jiffies_age(const struct snapshot *snapshot, struct maybe stamp)
{
	uint32_t age = (uint32_t)(snapshot->jiffies.value - stamp.value);

	if (!stamp.value || !snapshot->jiffies.known)
		return NO_TIME;
	return clock_jiffies_to_ns(snapshot, known(0U - age <= snapshot->hz.value ? 0 : age));
}

static uint64_t retransmitting_for(struct tcp_reader *reader, uint64_t sock)
{
	struct target *target = reader->snapshot->target;
	struct maybe stamp = field_read(target, sock, TCP_RETRANS_STAMP);

	if (!field_exists(target, TCP_MSTAMP))
		return jiffies_age(reader->snapshot, stamp);
	if (!stamp.value || reader->now == NO_TIME)
		return NO_TIME;
	reader->usec_stamps.address = sock;

	uint64_t unit =
		object_read(reader->usec_stamps, "tcp_usec_ts").value ? NS_PER_US : NS_PER_MS;
	int32_t age = (int32_t)(reader->now / unit - stamp.value);

	/* Our reading of the clock is a tick old, so a fresh stamp may lie ahead of it. */
	if (age < 0)
		return (uint64_t) - (int64_t)age * unit < NS_PER_SEC ? 0 : NO_TIME;
	return (uint64_t)age * unit;
}

static uint64_t scaled_microseconds(struct maybe number, unsigned shift)
{
	return number.value ? (number.value >> shift) * NS_PER_US : NO_TIME;
}

static const char *congestion_control(struct tcp_reader *reader, uint64_t sock)
{
	struct target *target = reader->snapshot->target;
	uint64_t ops = field_pointer(target, sock, ICSK_CONGESTION_OPS);
	const char *name = map_get(&reader->congestion_names, ops);

	if (!name && (name = field_chars(target, ops, CONGESTION_NAME)))
		map_put(target->scope, &reader->congestion_names, ops, (void *)name);
	return name;
}

static void read_times(struct tcp_reader *reader, uint64_t sock, struct tcp_details *tcp)
{
	const struct snapshot *snapshot = reader->snapshot;
	struct target *target = snapshot->target;
	uint64_t received = reader->last_received.known ? sock + reader->last_received.value : 0;

	tcp->rto = clock_jiffies_to_ns(snapshot, field_read(target, sock, ICSK_RTO));
	tcp->rtt = scaled_microseconds(field_read(target, sock, TCP_SRTT), 3);
	tcp->rtt_variance = tcp->rtt == NO_TIME
				    ? NO_TIME
				    : scaled_microseconds(field_read(target, sock, TCP_MDEV), 2);
	tcp->retransmitting_for = retransmitting_for(reader, sock);
	tcp->probing_for = jiffies_age(snapshot, field_read(target, sock, ICSK_PROBES_STAMP));
	/* With no time stamp, the wait before the last probe is what is sure. */
	if (!field_exists(target, ICSK_PROBES_STAMP) && tcp->probes && tcp->rto < TCP_RTO_MAX)
		tcp->probing_for =
			min_u64(tcp->rto << min_u64(tcp->backoff, 16), TCP_RTO_MAX) - tcp->rto;
	tcp->last_sent = jiffies_age(snapshot, field_read(target, sock, TCP_LAST_SENT));
	tcp->last_ack = jiffies_age(snapshot, field_read(target, sock, TCP_LAST_ACK));
	tcp->last_received = jiffies_age(snapshot, target_uint(target, received, 4));
}

static uint32_t number(struct target *target, uint64_t sock, enum field field)
{
	return (uint32_t)field_read(target, sock, field).value;
}

/* How far one sequence number is ahead of another, or 0. */
static uint32_t ahead(struct target *target, uint64_t sock, enum field later, enum field earlier)
{
	int32_t distance = (int32_t)(number(target, sock, later) - number(target, sock, earlier));

	return distance > 0 ? (uint32_t)distance : 0;
}

static uint64_t count_requests(struct target *target, uint64_t request, uint64_t most)
{
	struct map seen = { 0 };

	while (request && seen.count < most && map_mark(target->scope, &seen, request))
		request = field_pointer(target, request, REQUEST_NEXT);

	uint64_t count = seen.count;

	map_clear(target->scope, &seen);
	return count;
}

/* False if its counts are impossible. */
static bool read_listener(const struct snapshot *snapshot, struct inet_socket *socket)
{
	struct target *target = snapshot->target;
	uint64_t request = field_pointer(target, socket->address, ICSK_FIRST_UNACCEPTED);
	uint64_t child = field_pointer(target, request, REQUEST_CHILD);

	socket->recv_q = number(target, socket->address, SOCK_ACCEPT_QUEUED);
	socket->send_q = number(target, socket->address, SOCK_ACCEPT_LIMIT);
	socket->is_full = socket->recv_q > socket->send_q;
	/* The handshake's end sets this stamp, and nothing is sent before accept(). */
	socket->tcp->oldest_unaccepted =
		jiffies_age(snapshot, field_read(target, child, TCP_LAST_SENT));
	/*
	 * A second listen() may lower the limit under what is queued, so a count past the limit is
	 * held against the queue itself. A CPU may be between changing the one and the other.
	 */
	return socket->send_q <= INT32_MAX &&
	       (!socket->is_full || !field_exists(target, REQUEST_NEXT) ||
		count_requests(target, request, socket->recv_q) + 1 >= socket->recv_q);
}

static void read_queues(struct target *target, struct inet_socket *socket)
{
	uint64_t sock = socket->address;
	int32_t window = (int32_t)(number(target, sock, TCP_RCV_WUP) + socket->tcp->rcv_wnd -
				   number(target, sock, TCP_RCV_NXT));

	socket->recv_q = ahead(target, sock, TCP_RCV_NXT, TCP_COPIED_SEQ);
	socket->send_q = ahead(target, sock, TCP_WRITE_SEQ, TCP_SND_UNA);
	/* sk_wmem_alloc counts from 1. */
	socket->tcp->in_host_queues = (uint32_t)elapsed(1, number(target, sock, SOCK_WMEM));
	socket->tcp->notsent = ahead(target, sock, TCP_WRITE_SEQ, TCP_SND_NXT);
	socket->is_full = socket->rmem && socket->recv_q && window < SMALLEST_USEFUL_WINDOW;
	/*
	 * With nothing in flight TCP retries a failed send from the probe timer. A probe that left
	 * through an open window would carry data, and any ACK would clear the count.
	 */
	socket->is_blocked_here = socket->tcp->timer == TIMER_ZERO_WINDOW_PROBE &&
				  socket->tcp->probes && socket->tcp->snd_wnd &&
				  socket->tcp->notsent && !socket->tcp->unacked;
}

bool tcp_read(struct tcp_reader *reader, struct inet_socket *socket)
{
	struct target *target = reader->snapshot->target;
	struct tcp_details *tcp = scope_new(target->scope, struct tcp_details);
	uint64_t sock = socket->address;

	*tcp = (struct tcp_details){
		.retransmits = (uint8_t)number(target, sock, ICSK_RETRANSMITS),
		.backoff = (uint8_t)number(target, sock, ICSK_BACKOFF),
		.probes = (uint8_t)number(target, sock, ICSK_PROBES),
		.timer = number(target, sock, ICSK_PENDING),
		.unacked = number(target, sock, TCP_PACKETS_OUT),
		.sacked = number(target, sock, TCP_SACKED_OUT),
		.lost = number(target, sock, TCP_LOST_OUT),
		.retrans_out = number(target, sock, TCP_RETRANS_OUT),
		.total_retrans = number(target, sock, TCP_TOTAL_RETRANS),
		.cwnd = number(target, sock, TCP_SND_CWND),
		.ssthresh = number(target, sock, TCP_SND_SSTHRESH),
		.mss = number(target, sock, TCP_MSS_CACHE),
		.pmtu = number(target, sock, ICSK_PMTU),
		.snd_wnd = number(target, sock, TCP_SND_WND),
		.rcv_wnd = number(target, sock, TCP_RCV_WND),
		.bytes_acked = field_read(target, sock, TCP_BYTES_ACKED),
		.bytes_received = field_read(target, sock, TCP_BYTES_RECEIVED),
		.segs_in = field_read(target, sock, TCP_SEGS_IN),
		.segs_out = field_read(target, sock, TCP_SEGS_OUT),
		.congestion_control = congestion_control(reader, sock),
		.oldest_unaccepted = NO_TIME,
	};
	socket->tcp = tcp;
	read_times(reader, sock, tcp);
	if (socket->state != SOCKET_LISTEN)
		read_queues(target, socket);
	else if (!read_listener(reader->snapshot, socket))
		return false;
	/* A sock may span two pages, and these are never 0. */
	return tcp->mss && tcp->ssthresh && tcp->timer <= TIMER_REORDERING;
}
