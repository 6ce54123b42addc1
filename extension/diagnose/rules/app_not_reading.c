// SPDX-License-Identifier: GPL-2.0-or-later
/* A socket is full, and those who have it open do not read it. */
#include "diagnose/rule.h"

/* A reader that merely sleeps between reads gets this many stall times. */
#define SLEEPER_STALLS 2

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
	cite(context, finding, FROM_STATE, "%s is in state %c%s, and last ran %s ago", task,
	     reader->state, reader->state == 'T' ? " (stopped)" : "",
	     say_duration(reader->idle_for).text);
	if (socket->unread_for != NO_TIME && socket->last_read != NO_TIME)
		cite(context, finding, FROM_TRACE, "its last read of any socket was at %s",
		     say_time(socket->last_read).text);
	rule_out(context, finding, "the NIC and its driver, which delivered the packets");
	suggest_check(context, finding, "bt %d", reader->pid);
	suggest_check(context, finding, "struct sock.sk_backlog,sk_rcvbuf,sk_drops %" PRIx64,
		      state->address);
	finding->next_step = "take this to the application's owner";
	return finding;
}

static struct answer on_socket(struct context *context, const struct subject *subject)
{
	const struct evidence *evidence = context->evidence;
	const struct socket_evidence *socket = subject->socket;
	const struct full_socket *state = socket->state;
	const struct task *latest = state->readers.items;
	uint64_t patience =
		SLEEPER_STALLS * max_u64(evidence->thresholds.stall, socket->longest_pause);
	bool is_tcp = starts_with(state->protocol, "TCP"), all_stopped = true, any_blocked = false;

	vec_each(task, &state->readers) {
		all_stopped &= task->state == 'T';
		any_blocked |= task->state == 'D';
		if (task->idle_for < latest->idle_for)
			latest = task;
	}

	uint64_t idle_for = age_before_panic(evidence, latest->idle_for);

	if (all_stopped && (idle_for == NO_TIME || is_long(evidence, idle_for)))
		return found(report_socket(context, socket, latest, idle_for), CONFIDENCE_HIGH,
			     "every task that has the socket open is stopped");

	/* A zero window is how TCP waits for a reader that has paused, as a pager does. */
	bool asleep = at_least(idle_for, patience) && (!is_tcp || any_blocked);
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
	note(context, "%.3s port %u is full%s; its reader %s last ran %s ago", state->protocol,
	     state->port, is_tcp ? ", which is flow control" : "", say_task(context->scope, latest),
	     say_duration(idle_for).text);
	return idle_for == NO_TIME
		       ? cannot_tell("nothing dates the sleep of a full socket's reader")
		       : not_found("its reader runs, or TCP's flow control waits for it");
}

static struct answer on_machine(struct context *context, const struct subject *subject)
{
	(void)subject;
	return context->snapshot->sockets_known ? not_found("each full socket is judged on its own")
						: cannot_tell("the sockets could not be listed");
}

const struct rule app_not_reading_rule = {
	"app-not-reading", .stands_alone = true,
	.on = { [ON_MACHINE] = on_machine, [ON_SOCKET] = on_socket }
};
