// SPDX-License-Identifier: GPL-2.0-or-later
/* Full queues that a program should be emptying: accept queues, taps' rings and NFQUEUEs. */
#include "evidence/log.h"
#include "evidence/parts.h"

static struct read_queue *add_queue(struct evidence *evidence, const struct net_device *device,
				    const struct holders *holders, uint64_t unmoved_for)
{
	struct read_queue *queue = scope_new(evidence->scope, struct read_queue);

	queue->unmoved_for = age_before_panic(evidence, unmoved_for);
	queue->holders = *holders;
	*vec_push(evidence->scope, &evidence->subjects) =
		(struct subject){ ON_READ_QUEUE, evidence_of(evidence, device),
				  .read_queue = queue };
	return queue;
}

static void take_listener(struct evidence *evidence, const struct inet_socket *socket)
{
	struct scope *scope = evidence->scope;
	struct read_queue *queue =
		add_queue(evidence, NULL, &socket->holders, socket->tcp->oldest_unaccepted);

	queue->name = scope_printf(scope, "the accept queue of TCP port %u", socket->sport);
	queue->figures =
		scope_printf(scope,
			     "%u connections wait on %s, whose backlog is %u; %s were "
			     "dropped",
			     socket->recv_q, say_endpoint(&socket->src, socket->sport).text,
			     socket->send_q, say_number(socket->drops).text);
	queue->check = scope_printf(scope, "struct sock.sk_ack_backlog,sk_max_ack_backlog %" PRIx64,
				    socket->address);
}

static void take_tap(struct evidence *evidence, const struct net_device *device,
		     const struct ring *ring)
{
	const struct tap_queue *tap = &device->link.tap_queues.items[ring->queue];
	/* Only a packet that finds room sets trans_start, so it has been full since then. */
	struct read_queue *queue = add_queue(evidence, device, &tap->holders,
					     device->queues.items[ring->queue].trans_start_age);

	queue->tap = tap;
	queue->name = device->queues.count > 1
			      ? scope_printf(evidence->scope, "the ring of queue %d", ring->queue)
			      : "its ring";
	queue->figures = scope_printf(
		evidence->scope, "the ring takes no more: %" PRIu64 " of %u packets are unread",
		ring->outstanding.value, ring->size);
	queue->ring = ring;
	queue->stops_others = queue->feeds_a_guest = true;
}

static void take_nfqueue(struct evidence *evidence, const struct nfqueue *state)
{
	const struct logged *complaint = NULL;
	struct scope *scope = evidence->scope;

	vec_each(line, &evidence->machine_log)
		if (strstr((*line)->text, "nf_queue: full at") &&
		    is_recent(evidence, (*line)->time))
			complaint = *line;

	struct read_queue *queue = add_queue(evidence, NULL, &state->holders, NO_TIME);

	queue->name = scope_printf(scope, "NFQUEUE %u", state->number);
	queue->figures = scope_printf(
		scope,
		"%u of at most %u packets wait for a verdict, and its netlink socket holds %s of "
		"%s bytes; %" PRIu64 " packets were dropped",
		state->queued, state->most, say_number(state->unread).text,
		say_number(state->rcvbuf).text, (uint64_t)state->dropped + state->user_dropped);
	queue->check =
		scope_printf(scope, "struct sock.sk_backlog,sk_rcvbuf %" PRIx64, state->socket);
	queue->complaint = complaint;
	queue->stops_others = true;
}

void readers_collect(struct evidence *evidence)
{
	const struct snapshot *snapshot = evidence->snapshot;

	vec_each(socket, &snapshot->inet.all)
		if (socket->state == SOCKET_LISTEN && socket->is_full && socket->tcp)
			take_listener(evidence, socket);
	vec_each(device, &snapshot->devices->all)
		vec_each(ring, &device->hardware.rings)
			if (ring->tx && (size_t)ring->queue < device->link.tap_queues.count &&
			    (size_t)ring->queue < device->queues.count && ring->is_full &&
			    device_should_work(device))
				take_tap(evidence, device, ring);
	vec_each(queue, &snapshot->nfqueues.all)
		if (!queue->fails_open && queue->queued &&
		    (queue->queued >= queue->most ||
		     (queue->rcvbuf.known && queue->unread.value >= queue->rcvbuf.value)))
			take_nfqueue(evidence, queue);
}
