// SPDX-License-Identifier: GPL-2.0-or-later
/* A socket, an accept queue, a tap's ring or an NFQUEUE is full, and its readers do not read. */
#include "diagnose/rule.h"

/* A reader that merely sleeps between reads gets this many stall times. */
#define SLEEPER_STALLS 2
/* One that runs, and only falls behind, gets this many. */
#define RUNNER_STALLS 3

struct readers {
	const struct task *latest; /* to have run */
	uint64_t idle_for;
	bool all_stopped, any_blocked;
};

static void add_reader(struct readers *readers, const struct task *task)
{
	readers->all_stopped &= task->state == 'T';
	readers->any_blocked |= task->state == 'D';
	if (!readers->latest || task->idle_for < readers->latest->idle_for)
		readers->latest = task;
}

/* `latest` is NULL if there is no reader. */
static struct readers sum_up(const struct evidence *evidence, const struct holders *holders,
			     const struct tap_queue *tap)
{
	struct readers readers = { NULL, NO_TIME, true, false };

	vec_each(holder, holders)
		vec_each(thread, &holder->process->threads)
			add_reader(&readers, thread);
	if (tap)
		vec_each(worker, &tap->vhost_workers)
			add_reader(&readers, worker);
	if (!readers.latest)
		return readers;
	readers.idle_for = age_before_panic(evidence, readers.latest->idle_for);
	readers.all_stopped &= readers.idle_for == NO_TIME || is_long(evidence, readers.idle_for);
	return readers;
}

static void name_reader(struct context *context, struct finding *finding, const struct task *reader)
{
	finding->task = reader;
	finding->key = say_task(context->scope, reader);
	cite(context, finding, FROM_STATE, "%s is in state %c%s, and last ran %s ago", finding->key,
	     reader->state, reader->state == 'T' ? " (stopped)" : "",
	     say_duration(reader->idle_for).text);
	suggest_check(context, finding, "bt %d", reader->pid);
	finding->next_step = "take this to the application's owner";
}

static struct finding *report_socket(struct context *context, const struct socket_evidence *socket,
				     const struct task *reader, uint64_t age)
{
	const struct full_socket *state = socket->state;
	const char *task = say_task(context->scope, reader);
	struct finding *finding =
		report(context, "%s not reading %.3s port %u", task, state->protocol, state->port);

	date_by_age(context, finding, age);
	cite(context, finding, FROM_STATE,
	     "the socket holds %" PRIu64 " bytes of %" PRIu64 "%s, and has dropped %s packets",
	     state->queued_bytes, state->limit,
	     starts_with(state->protocol, "TCP") ? ", has a zero window" : "",
	     say_number(state->drops).text);
	name_reader(context, finding, reader);
	if (socket->unread_for != NO_TIME && socket->last_read != NO_TIME)
		cite(context, finding, FROM_TRACE, "its last read of any socket was at %s",
		     say_time(socket->last_read).text);
	rule_out(context, finding, "the NIC and its driver, which delivered the packets");
	suggest_check(context, finding, "struct sock.sk_backlog,sk_rcvbuf,sk_drops %" PRIx64,
		      state->address);
	return finding;
}

static struct answer on_socket(struct context *context, const struct subject *subject)
{
	const struct evidence *evidence = context->evidence;
	const struct socket_evidence *socket = subject->socket;
	const struct full_socket *state = socket->state;
	struct readers readers = sum_up(evidence, &state->holders, NULL);

	if (!readers.latest)
		return suspect(context, "%.3s port %u is full, and no task is known to read it",
			       state->protocol, state->port);

	const struct task *latest = readers.latest;
	uint64_t idle_for = readers.idle_for;
	uint64_t patience =
		SLEEPER_STALLS * max_u64(evidence->thresholds.stall, socket->longest_pause);
	bool is_tcp = starts_with(state->protocol, "TCP");

	if (readers.all_stopped)
		return found(report_socket(context, socket, latest, idle_for), CONFIDENCE_HIGH,
			     "every task that has the socket open is stopped");

	/* A zero window is how TCP waits for a reader that has paused, as a pager does. */
	bool asleep = at_least(idle_for, patience) && (!is_tcp || readers.any_blocked);
	/* TCP can be read by splice or mmap, which leave no event. */
	bool busy_elsewhere =
		!is_tcp && state->drops.value && at_least(socket->unread_for, patience);

	if (asleep || busy_elsewhere) {
		struct finding *finding = report_socket(context, socket, latest,
							asleep ? idle_for : socket->unread_for);

		leave_open(context, finding, "slow-reader",
			   "it may read rarely, or not want this socket's data");
		return found(finding, CONFIDENCE_MEDIUM, "it has not read for a long time");
	}
	note_once(context, "%.3s port %u is full%s; its reader %s last ran %s ago", state->protocol,
		  state->port, is_tcp ? ", which is flow control" : "",
		  say_task(context->scope, latest), say_duration(idle_for).text);
	return idle_for == NO_TIME
		       ? cannot_tell("nothing dates the sleep of a full socket's reader")
		       : not_found("its reader runs, or TCP's flow control waits for it");
}

static struct finding *report_queue(struct context *context, const struct read_queue *queue,
				    const struct task *reader, uint64_t age)
{
	struct finding *finding =
		report(context, "%s not reading %s", say_task(context->scope, reader), queue->name);

	date_by_age(context, finding, age);
	cite(context, finding, FROM_STATE, "%s", queue->figures);
	if (queue->complaint)
		cite(context, finding, FROM_LOG, "%s",
		     say_logged(context->scope, queue->complaint));
	name_reader(context, finding, reader);
	if (queue->check)
		*vec_push(context->scope, &finding->checks) = queue->check;
	if (queue->ring)
		suggest_ring(context, finding, queue->ring);
	if (queue->stops_others)
		finding->also_explains = NO_ANSWERS | CLASS(CLASS_DROPS);
	if (queue->feeds_a_guest && reader->state != 'T')
		leave_open(context, finding, "guest",
			   "a virtual machine behind it may be paused, or have its NIC down");
	return finding;
}

static struct answer on_queue(struct context *context, const struct subject *subject)
{
	const struct evidence *evidence = context->evidence;
	const struct read_queue *queue = subject->read_queue;
	uint64_t stall = evidence->thresholds.stall;
	struct readers readers = sum_up(evidence, &queue->holders, queue->tap);

	if (!readers.latest)
		return suspect(context, "%s is full, and no task is known to read it: %s",
			       queue->name, queue->figures);

	uint64_t age = known_max(readers.idle_for, queue->unmoved_for);

	if (readers.all_stopped)
		return found(report_queue(context, queue, readers.latest, age), CONFIDENCE_HIGH,
			     "every task that has it open is stopped");
	if (at_least(readers.idle_for, SLEEPER_STALLS * stall) ||
	    at_least(queue->unmoved_for, RUNNER_STALLS * stall))
		return found(report_queue(context, queue, readers.latest, age), CONFIDENCE_MEDIUM,
			     "nothing has been taken from it for a long time");
	if (queue->unmoved_for >= stall)
		return suspect(context, "%s is full, though its reader %s ran %s ago: %s",
			       queue->name, say_task(context->scope, readers.latest),
			       say_duration(readers.idle_for).text, queue->figures);
	note_once(context, "%s is full, but moves: %s", queue->name, queue->figures);
	return not_found("it is being read");
}

static struct answer on_device(struct context *context, const struct subject *subject)
{
	const struct net_device *device = subject->device->state;

	(void)context;
	if (!(device->hardware.traits & SOFTWARE_RINGS) || device->peer ||
	    !device_should_work(device))
		return not_found("no task reads its packets");
	if (device->hardware.rings_problem || device->link.taps.problem)
		return cannot_tell(device->hardware.rings_problem ? device->hardware.rings_problem
								  : device->link.taps.problem);
	return not_found("a full ring is judged on its own");
}

static struct answer on_machine(struct context *context, const struct subject *subject)
{
	(void)subject;
	if (!context->snapshot->sockets_known)
		return cannot_tell("the sockets could not be listed");
	return table_answer(&context->snapshot->nfqueues.table,
			    "each full socket or queue is judged on its own",
			    "the NFQUEUEs could not be read");
}

const struct rule app_not_reading_rule = { "app-not-reading", .stands_alone = true,
					   .on = { [ON_MACHINE] = on_machine,
						   [ON_DEVICE] = on_device,
						   [ON_SOCKET] = on_socket,
						   [ON_READ_QUEUE] = on_queue } };
