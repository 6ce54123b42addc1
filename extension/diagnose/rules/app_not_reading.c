// SPDX-License-Identifier: GPL-2.0-or-later
/* A socket is full, and those who have it open do not read it. */
#include "diagnose/rules.h"

/* A reader that merely sleeps between reads gets this many stall times. */
#define SLEEPER_STALLS 2

struct readers {
	const struct task *latest; /* the one that ran last */
	uint64_t idle_for, last_read, longest_pause;
	bool all_stopped;
};

static struct readers survey(const struct inquiry *inquiry, const struct full_socket *socket)
{
	struct readers readers = { socket->readers.items, NO_TIME, NO_TIME, 0, true };

	vec_each(task, &socket->readers) {
		const struct reader_activity *traced =
			inquiry->activity
				? map_get(&inquiry->activity->readers, (uint32_t)task->pid)
				: NULL;

		readers.all_stopped &= task->state == 'T';
		if (task->idle_for < readers.latest->idle_for)
			readers.latest = task;
		if (traced) {
			readers.last_read = known_max(readers.last_read, traced->last_read);
			readers.longest_pause =
				max_u64(readers.longest_pause, traced->longest_pause);
		}
	}
	readers.idle_for = age_before_panic(inquiry, readers.latest->idle_for);
	return readers;
}

static void check_socket(struct inquiry *inquiry, const struct full_socket *socket)
{
	struct readers readers = survey(inquiry, socket);
	uint64_t patience =
		SLEEPER_STALLS * max_u64(inquiry->thresholds.stall, readers.longest_pause);
	bool sees_reads = sees(inquiry, KIND(EV_COPY) | KIND(EV_CONSUME), NULL) &&
			  !inquiry->frees_are_deferred;
	uint64_t unread_for = sees_reads ? silent_for(inquiry, readers.last_read) : NO_TIME;
	bool stopped = readers.all_stopped &&
		       (readers.idle_for == NO_TIME || is_long(inquiry, readers.idle_for));
	bool asleep = at_least(readers.idle_for, patience);
	/* TCP can be read by splice or mmap, which leave no event. */
	bool busy_elsewhere = starts_with(socket->protocol, "UDP") && socket->drops.value &&
			      at_least(unread_for, patience);
	const char *task = say_task(inquiry, readers.latest);

	if (!stopped && !asleep && !busy_elsewhere) {
		note(inquiry, socket->device, "%.3s port %u is full, but its reader %s is running",
		     socket->protocol, socket->port, task);
		return;
	}

	struct finding *finding =
		report(inquiry, CLASS_APP_NOT_READING, socket->device,
		       "%s not reading %.3s port %u", task, socket->protocol, socket->port);

	date_by_age(inquiry, finding, stopped || asleep ? readers.idle_for : unread_for);
	cite(inquiry, finding, FROM_STATE,
	     "the socket holds %" PRIu64 " bytes of %" PRIu64 "%s, and has dropped %s packets",
	     socket->queued_bytes, socket->limit,
	     starts_with(socket->protocol, "TCP") ? ", has shut its window" : "",
	     say_number(socket->drops).text);
	cite(inquiry, finding, FROM_STATE, "%s is in state %c%s, and last ran %s ago", task,
	     readers.latest->state, stopped ? " (stopped)" : "",
	     say_duration(readers.latest->idle_for).text);
	if (sees_reads && readers.last_read != NO_TIME)
		cite(inquiry, finding, FROM_TRACE, "its last read of any socket was at %s",
		     say_time(readers.last_read).text);
	rule_out(inquiry, finding, "the NIC and its driver, which delivered the packets");
	if (stopped) {
		rate(finding, CONFIDENCE_HIGH, "every task that has the socket open is stopped");
	} else {
		rate(finding, CONFIDENCE_MEDIUM, "it has not read for a long time");
		leave_open(inquiry, finding, "slow-reader",
			   "it may read rarely, or not want this socket's data");
	}
	suggest_check(inquiry, finding, "bt %d", readers.latest->pid);
	suggest_check(inquiry, finding, "struct sock.sk_backlog,sk_rcvbuf,sk_drops %" PRIx64,
		      socket->address);
	finding->next_step = "take this to the application's owner";
}

void check_app_not_reading(struct inquiry *inquiry)
{
	vec_each(socket, &inquiry->snapshot->sockets)
		if (socket->readers.count)
			check_socket(inquiry, socket);
}
