// SPDX-License-Identifier: GPL-2.0-or-later
/* A socket, an accept queue, a tap's ring or an NFQUEUE has input, and its readers do not read. */
#include "analysis/coverage.h"
#include "diagnose/readers.h"

THRESHOLD(reader_sleeps, 2, STALLS, "a reader may sleep this long between two reads");
THRESHOLD(reader_lags, 3, STALLS, "one that runs may leave a shared queue unmoved for this long");

/* A queue with room is evidence only if its readers cannot run, as others may just be slow. */
static bool have_long_been_stopped(const struct context *context, const struct readers *readers)
{
	return readers->latest && !readers->any_not_stopped &&
	       surely(older_than(asleep_for(context, readers->latest),
				 shortest_wait(context->host)));
}

/* A client that is stopped, as by Ctrl-Z, keeps nobody waiting for what it has not read. */
static bool has_clients_waiting(const struct context *context, const struct inet_socket *socket)
{
	return socket->recv_q && (!socket->dport || service_of(context->flows, socket));
}

static struct answer on_socket(struct context *context, const struct inet_socket *socket,
			       struct readers *readers)
{
	const struct host *host = context->host;
	const char *name = context->at.name;

	if (!readers->latest)
		return suspect(context, "%s is full, and no task is known to read it", name);

	uint64_t patience = max_u64(threshold(host, reader_sleeps), 2 * readers->longest_pause);
	/* A zero window is how TCP waits for a reader that has paused, as a pager does. */
	struct age idle_for = asleep_for(
		context, socket->is_tcp && readers->blocked ? readers->blocked : readers->latest);
	bool is_asleep =
		surely(older_than(idle_for, patience)) && (!socket->is_tcp || readers->blocked);
	/* TCP can be read by splice or mmap, which leave no event. */
	bool sees_reads = sees(host, KIND(EV_COPY) | KIND(EV_CONSUME), NULL) &&
			  !host->activity->frees_are_deferred && host->coverage.current &&
			  !socket->is_tcp;
	struct age unread_for =
		sees_reads ? silent_for(host, readers->last_read) : unknown_age(NULL);
	struct truth is_unread = socket->drops.value ? older_than(unread_for, patience) : no(NULL);

	if (!are_stopped(context, readers) && !is_asleep && !surely(is_unread)) {
		/* Another thread's run proves nothing, as the one that reads may be deadlocked. */
		if (!socket->is_tcp && is_unsure(is_unread) &&
		    surely(older_than(asleep_for(context, readers->longest), patience)))
			return suspect(context,
				       "%s is full and has dropped %" PRIu64
				       " packets; %s runs, but its reader may be "
				       "%s, which has slept for %s",
				       name, socket->drops.value,
				       format_task(context->scope, readers->latest),
				       format_task(context->scope, readers->longest),
				       format_duration(readers->longest->idle_for).text);
		note_once(context, "%s is full%s; its reader %s last ran %s ago", name,
			  socket->is_tcp ? ", which is flow control" : "",
			  format_task(context->scope, readers->latest),
			  format_duration(readers->latest->idle_for).text);
		return is_dated(idle_for)
			       ? ok("its reader runs, or TCP's flow control waits for it")
			       : not_checked(idle_for.why_unknown);
	}

	struct finding *finding = readers->finding = report_reader(
		context, readers, name,
		surely(is_unread) && !is_asleep && readers->any_not_stopped ? unread_for
									    : idle_for);

	finding->stops = STOPS_PROGRAM;
	finding->has_clients = has_clients_waiting(context, socket);
	finding->explains_from = LAYER_NONE;
	*vec_push(context->scope, &finding->sockets) = socket;
	cite(context, finding, FROM_STATE,
	     "the socket holds %u bytes of %u%s, and has dropped %s packets", socket->rmem,
	     socket->rcvbuf, socket->is_tcp && socket->is_full ? ", has a zero window" : "",
	     format_number(socket->drops).text);
	if (sees_reads && readers->last_read != NO_TIME)
		cite(context, finding, FROM_TRACE, "its last read of any socket was at %s",
		     format_time(readers->last_read).text);
	rule_out(context, finding, "the NIC and its driver, which delivered the packets",
		 yes_if(!socket->rmem));
	suggest(context, finding, "struct sock.sk_backlog,sk_rcvbuf,sk_drops %" PRIx64,
		socket->address);
	if (are_stopped(context, readers))
		return fault(finding, CONFIDENCE_HIGH,
			     "every task that has the socket open is stopped");
	leave_open(context, finding, "slow-reader",
		   "it may read rarely, or not want this socket's data");
	return fault(finding, CONFIDENCE_MEDIUM, "it has not read for a long time");
}

/* A queue through which others' packets or connections go. `unmoved` is a reader's age, or NO_TIME.
 */
static struct answer on_shared_queue(struct context *context, const struct readers *readers,
				     uint64_t unmoved, const char *figures)
{
	const struct host *host = context->host;
	const char *name = context->at.name;
	struct age idle_for = asleep_for(context, readers->latest),
		   unmoved_for = tick_age(&context->state->dump, unmoved, NULL);

	if (!readers->latest)
		return suspect(context, "%s is full, and no task is known to read it: %s", name,
			       figures);
	if (!are_stopped(context, readers) && !surely(exceeds(host, idle_for, reader_sleeps)) &&
	    !surely(exceeds(host, unmoved_for, reader_lags))) {
		if (possibly(is_stall(host, unmoved_for)))
			return suspect(context, "%s is full, though its reader %s ran %s ago: %s",
				       name, format_task(context->scope, readers->latest),
				       format_age(idle_for).text, figures);
		note_once(context, "%s is full, but moves: %s", name, figures);
		return ok("it is being read");
	}

	struct finding *finding =
		report_reader(context, readers, name, longer_of(idle_for, unmoved_for));

	finding->key =
		compose(context, "%s %s %" PRIx64, finding->key,
			context->at.device ? context->at.device->name : name, context->at.net);
	cite(context, finding, FROM_STATE, "%s", figures);
	return are_stopped(context, readers)
		       ? fault(finding, CONFIDENCE_HIGH, "every task that has it open is stopped")
		       : fault(finding, CONFIDENCE_MEDIUM,
			       "nothing has been taken from it for a long time");
}

static struct answer on_listener(struct context *context, const struct inet_socket *socket,
				 const struct readers *readers)
{
	struct age oldest = tick_age(&context->state->dump, socket->tcp->oldest_unaccepted, NULL);

	/* Some programs listen only to hold a port, and a scanner's connection then stays. */
	if (!socket->is_full && surely(older_than(oldest, context->host->thresholds.recent)))
		return not_checked(
			"an accept queue with room has held a connection for so long that "
			"its program may not want any");
	if (!socket->is_full && !have_long_been_stopped(context, readers)) {
		if (socket->recv_q < 2 || !surely(older_than(oldest, shortest_wait(context->host))))
			return ok("it has room, and its clients have not waited for long");
		return suspect(context, "%u connections wait in %s, the first for %s",
			       socket->recv_q, context->at.name, format_age(oldest).text);
	}

	struct answer answer = on_shared_queue(
		context, readers, socket->tcp->oldest_unaccepted,
		compose(context, "%u connections wait on %s, whose backlog is %u; %s were dropped",
			socket->recv_q, format_endpoint(&socket->src, socket->sport).text,
			socket->send_q, format_number(socket->drops).text));

	if (answer.state == ANSWER_FAULT) {
		answer.finding->stops = STOPS_SERVICE;
		answer.finding->service =
			compose(context, "every new client of TCP port %u", socket->sport);
		answer.finding->explains_from = LAYER_NONE;
		suggest(context, answer.finding,
			"struct sock.sk_ack_backlog,sk_max_ack_backlog %" PRIx64, socket->address);
	}
	return answer;
}

static struct answer on_nfqueue(struct context *context, const struct nfqueue *queue)
{
	/* Netlink refuses a message that would not fit, so a full socket may stay below its limit.
	 */
	uint64_t next_size = queue->queued ? queue->unread.value / queue->queued : 0;

	if (queue->fails_open || !queue->queued ||
	    (queue->queued < queue->most &&
	     !(queue->rcvbuf.known ? queue->unread.value + 2 * next_size >= queue->rcvbuf.value
				   : queue->user_dropped) &&
	     !are_stopped(context, readers_of(context, NULL, &queue->holders))))
		return ok("it has room, or lets packets pass when it is full");

	struct answer answer = on_shared_queue(
		context, readers_of(context, NULL, &queue->holders), NO_TIME,
		compose(context,
			"%u of at most %u packets wait for a verdict, and its netlink socket holds "
			"%s of %s bytes; %" PRIu64 " packets were dropped",
			queue->queued, queue->most, format_number(queue->unread).text,
			format_number(queue->rcvbuf).text,
			(uint64_t)queue->dropped + queue->user_dropped));
	const struct logged *line = NULL;

	if (answer.state != ANSWER_FAULT)
		return answer;
	answer.finding->stops = STOPS_SERVICE;
	answer.finding->service =
		compose(context, "all traffic that the firewall sends to %s", context->at.name);
	answer.finding->explains_from = LAYER_IP;
	vec_each(each, &context->host->machine_log)
		if (strstr((*each)->text, "nf_queue: full at") &&
		    is_recent(context->host, (*each)->time))
			line = *each;
	if (line)
		cite(context, answer.finding, FROM_LOG, "%s", format_logged(context->scope, line));
	suggest(context, answer.finding, "struct sock.sk_backlog,sk_rcvbuf %" PRIx64,
		queue->socket);
	return answer;
}

/* With zero copy the driver takes all that the fill ring has, and is short only once it has none.
 */
static bool lacks_buffers(const struct xdp_socket *socket)
{
	if (!socket->rx.size || socket->fill.used)
		return false;
	if (!socket->zero_copy)
		return socket->dropped;
	vec_each(ring, &socket->device->hardware.rings)
		if (!ring->tx && ring->queue == socket->queue)
			return known_zero(ring->outstanding);
	return false;
}

static struct answer on_xdp_socket(struct context *context, const struct xdp_socket *socket)
{
	const char *trouble = xsk_ring_is_full(socket->rx) ? "its receive ring is full"
			      : lacks_buffers(socket)	   ? "its fill ring is empty"
			      : xsk_ring_is_full(socket->completion) && socket->tx.used
				      ? "its completion ring is full"
				      : NULL;

	if (!device_should_work(socket->device))
		return ok("its device is not in use");
	if (!trouble)
		return socket->zero_copy && socket->rx.size && !socket->fill.used &&
				       !socket->device->hardware.rings.count
			       ? not_checked("the driver may hold an AF_XDP socket's buffers")
			       : ok("it has room and buffers");

	struct answer answer = on_shared_queue(
		context, readers_of(context, NULL, &socket->holders), NO_TIME,
		compose(context, "%s: %s", trouble, format_xdp_socket(context->scope, socket)));

	if (answer.state == ANSWER_FAULT) {
		answer.finding->stops = STOPS_SERVICE;
		answer.finding->service =
			compose(context, "all traffic that XDP sends to %s", context->at.name);
		suggest(context, answer.finding, "struct xdp_sock.rx,tx,rx_dropped %" PRIx64,
			socket->address);
	}
	return answer;
}

static struct answer on_tap_ring(struct context *context, const struct net_device *device,
				 const struct ring *ring)
{
	const struct tap_queue *tap = &device->link.tap_queues.items[ring->queue];
	struct readers *readers = readers_of(context, NULL, &tap->holders);

	vec_each(worker, &tap->vhost_workers)
		readers_add(context, readers, NULL, worker);
	if (!ring->is_full && !have_long_been_stopped(context, readers))
		return ok("it has room, and its reader is not stopped");

	/* Only a packet that finds room sets trans_start, so it has been full since then. */
	struct answer answer =
		on_shared_queue(context, readers, device->queues.items[ring->queue].trans_start_age,
				compose(context, "%s%" PRIu64 " of %u packets are unread",
					ring->is_full ? "the ring takes no more: " : "",
					ring->outstanding.value, ring->size));

	if (answer.state == ANSWER_FAULT)
		suggest_ring(context, answer.finding, ring);
	if (answer.state == ANSWER_FAULT && readers->latest->state != 'T')
		leave_open(context, answer.finding, "guest",
			   "a virtual machine behind it may be paused, or have its NIC down");
	return answer;
}

static struct answer on_device(struct context *context, const struct host_device *device)
{
	const struct net_device *state = device->state;
	const char *problem = state->hardware.rings_problem ? state->hardware.rings_problem
							    : state->link.taps.problem;

	if (!(state->hardware.traits & SOFTWARE_RINGS) || state->peer || !device_should_work(state))
		return ok("no task reads its packets");
	vec_each(ring, &state->hardware.rings)
		if (ring->tx && (ring->is_full || ring->outstanding.value) &&
		    (size_t)ring->queue <
			    min_u64(state->link.tap_queues.count, state->queues.count))
			JUDGE(context,
			      at_object(state, state->net,
					state->queues.count > 1
						? compose(context, "the ring of queue %d",
							  ring->queue)
						: "its ring"),
			      on_tap_ring(context, state, ring));
	context->at = at_device(state);
	return problem ? not_checked(problem) : ok("its rings were read");
}

static void run(struct context *context)
{
	const struct snapshot *state = context->state;
	struct map by_process = { 0 };

	JUDGE(context, AT_MACHINE,
	      ok_if_read(state->inet.table.known ? &state->files.table : &state->inet.table,
			 "the sockets could not be listed"));
	record(context, ok_if_read(&state->nfqueues.table, "the NFQUEUEs could not be read"));
	if (state->xdp_sockets.table.searched)
		record(context, ok_if_read(&state->xdp_sockets.table,
					   "the AF_XDP sockets could not be read"));
	vec_each(socket, &state->xdp_sockets.all)
		JUDGE(context,
		      at_object(socket->device, socket->device->net,
				compose(context, "the AF_XDP socket on queue %d", socket->queue)),
		      on_xdp_socket(context, socket));
	vec_each(socket, &state->inet.all) {
		if (!(socket->is_full || has_clients_waiting(context, socket)) ||
		    (socket->kind != SOCKET_OPEN && socket->state != SOCKET_LISTEN))
			continue;

		struct readers *readers = readers_of(context, &by_process, &socket->holders);

		if (!socket->is_full && socket->state != SOCKET_LISTEN &&
		    !have_long_been_stopped(context, readers))
			continue;
		if (socket->state == SOCKET_LISTEN)
			JUDGE(context,
			      at_object(NULL, socket->net,
					compose(context, "the accept queue of TCP port %u",
						socket->sport)),
			      on_listener(context, socket, readers));
		else if (readers->finding)
			*vec_push(context->scope, &readers->finding->sockets) = socket;
		else
			JUDGE(context,
			      at_object(socket->ingress, socket->net,
					compose(context, "%s port %u",
						socket->is_tcp ? "TCP" : "UDP", socket->sport)),
			      on_socket(context, socket, readers));
	}
	vec_each(queue, &state->nfqueues.all)
		JUDGE(context,
		      at_object(NULL, queue->net, compose(context, "NFQUEUE %u", queue->number)),
		      on_nfqueue(context, queue));
}

static const struct check app_not_reading = { "app-not-reading", LAYER_SOCKET,
					      .on_device = on_device, .run = run };
CHECK(app_not_reading);
