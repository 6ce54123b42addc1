// SPDX-License-Identifier: GPL-2.0-or-later
/* The socket that sends the packet, and the one that gets it. */
#include <netinet/in.h>

#include "path/tracking.h"

static const char *format_sender(struct walk *walk, const struct inet_socket *socket)
{
	const struct tcp_details *tcp = socket->tcp;
	const char *text =
		words(walk, "%s %s", socket->is_tcp ? "tcp" : "udp", socket_state_name(socket));

	if (!tcp || socket->state == SOCKET_LISTEN)
		return text;
	if (socket->send_q && socket->state != SOCKET_SYN_SENT)
		text = words(walk,
			     "%s, %u bytes unsent and %u unacknowledged; the peer's window is %s",
			     text, tcp->notsent, (uint32_t)elapsed(tcp->notsent, socket->send_q),
			     tcp->snd_wnd ? "open" : "shut");
	if (tcp->retransmits || tcp->probes)
		text = words(walk, "%s; %u %s in a row", text,
			     tcp->retransmits ? tcp->retransmits : tcp->probes,
			     tcp->retransmits ? "timeouts" : "probes");
	return socket->state == SOCKET_SYN_SENT ? text
						: words(walk, "%s; last ACK %s ago", text,
							format_duration(tcp->last_ack).text);
}

static void show_sender(struct walk *walk)
{
	const struct inet_socket *socket = walk->query->socket;

	if (!socket || walk->query->start != FROM_HERE)
		return;
	if (walk->options.has_xfrm_policy)
		hop_may_divert(walk, "socket", NULL,
			       "%s; it has an IPsec policy of its own, which is not read",
			       format_sender(walk, socket));
	else if (walk->options.egress_program)
		hop_may_drop(walk, "socket", NULL,
			     "%s; the BPF program %s of its cgroup sees what it sends",
			     format_sender(walk, socket), walk->options.egress_program);
	else
		hop_passes(walk, "socket", NULL, "%s", format_sender(walk, socket));
}

STEP(AT_SOCKET, show_sender, FILTERS);

static bool is_connected_to(const struct inet_socket *socket, uint64_t net,
			    const struct tuple *tuple)
{
	struct ip_address local = address_unmapped(socket->src),
			  peer = address_unmapped(socket->dst);

	return socket->sport == tuple->dport && socket->dport == tuple->sport &&
	       socket->net == net && socket->is_tcp == (tuple->protocol == IPPROTO_TCP) &&
	       same_address(&local, &tuple->dst) && same_address(&peer, &tuple->src);
}

/* One that is bound to the very address comes before one for all. */
static const struct inet_socket *find_unconnected(struct walk *walk)
{
	const struct tuple *tuple = &walk->packet.tuple;
	struct paths *paths = walk->paths;
	const struct inet_socket *wildcard = NULL;

	if (!paths->has_unconnected)
		vec_each(socket, &walk->snapshot->inet.all)
			if (!socket->dport)
				*vec_push(walk->scope, &paths->unconnected) = socket;
	paths->has_unconnected = true;
	vec_each(entry, &paths->unconnected) {
		const struct inet_socket *socket = *entry;
		struct ip_address local = address_unmapped(socket->src);

		if (socket->net != walk->net || socket->sport != tuple->dport ||
		    socket->is_tcp != (tuple->protocol == IPPROTO_TCP))
			continue;

		struct socket_options options = socket_options_read(walk->snapshot, socket);

		if (options.bound_to && (uint64_t)options.bound_to != walk->in->ifindex.value &&
		    !walk->in->is_loopback)
			continue;
		if (same_address(&local, &tuple->dst))
			return socket;
		if (address_is_any(&local) && (local.version == walk->packet.version ||
					       (local.version == 6 && !options.is_ipv6_only)))
			wildcard = socket;
	}
	return wildcard;
}

static const struct inet_socket *find_receiver(struct walk *walk)
{
	const struct inet_socket *own = walk->query->socket;

	if (own && is_connected_to(own, walk->net, &walk->packet.tuple))
		return own;
	if (!walk->query->is_new)
		vec_each(socket, &walk->snapshot->inet.all)
			if (is_connected_to(socket, walk->net, &walk->packet.tuple))
				return socket;
	return find_unconnected(walk);
}

static void judge_receiver(struct walk *walk, const struct inet_socket *socket)
{
	const struct process *process =
		socket->holders.count ? socket->holders.items->process : NULL;
	const char *program = walk->receiver.ingress_program;
	const char *text =
		words(walk, "%s %s %s%s", socket->is_tcp ? "tcp" : "udp", socket_state_name(socket),
		      format_endpoint(&socket->src, socket->sport).text,
		      process ? words(walk, " of %d:%s", process->pid, process->comm) : "");

	if (socket->is_full && socket->state == SOCKET_LISTEN)
		hop_stops(walk, "socket", NULL, "%s: its accept queue is full, with %u", text,
			  socket->recv_q);
	else if (socket->is_full)
		hop_stops(walk, "socket", NULL, "%s: it is full, with %u bytes unread", text,
			  socket->recv_q);
	else if (program)
		hop_may_drop(walk, "socket", NULL, "%s: the BPF program %s sees what it receives",
			     text, program);
	else
		hop_passes(walk, "socket", NULL, "%s", text);
}

/* The client of a flow that is only supposed has no socket, but would take only its own answer. */
static void deliver_answer(struct walk *walk)
{
	const struct flow_query *query = &walk->path->query;
	struct tuple asked = tuple_reversed(query->tuple), got = walk->packet.tuple;

	if (query->start == FROM_HERE &&
	    (walk->net != query->net || !same_address(&got.src, &asked.src) ||
	     got.sport != asked.sport))
		hop_stops(walk, "socket", NULL,
			  "the answer comes from %s, as it has not passed the NAT that the request "
			  "did",
			  format_endpoint(&got.src, got.sport).text);
}

static void deliver(struct walk *walk)
{
	const struct tuple *tuple = &walk->packet.tuple;
	const struct table *table = &walk->snapshot->inet.table;
	size_t hops = walk->path->hops.count;

	walk->receiver = (struct socket_options){ .mark = known(0) };
	if (walk->is_scouting) {
		walk->end = WAS_DELIVERED;
		return;
	}

	bool is_answer =
		same_text(walk->way, "back") && (walk->query->is_new || !walk->query->socket);
	const struct inet_socket *socket = is_answer ? NULL : find_receiver(walk);

	if (socket)
		walk->receiver = socket_options_read(walk->snapshot, socket);
	if (is_answer)
		deliver_answer(walk);
	else if (socket)
		judge_receiver(walk, socket);
	else if (!tuple->dport || !table->known || table->damaged)
		hop_may_divert(walk, "socket", NULL, "%s",
			       tuple->dport ? "not all sockets could be read"
					    : "the port is not known");
	else if (!tracking_misses_nat(walk, false))
		hop_stops(walk, "socket", NULL, "nothing listens on %s %s",
			  format_protocol(tuple->protocol).text,
			  format_endpoint(&tuple->dst, tuple->dport).text);
	if (socket && walk->path->hops.items[hops].state != HOP_STOPPED)
		walk->end = WAS_DELIVERED;
}

STEP(AT_DELIVERY, deliver, STEERS);
