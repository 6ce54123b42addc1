// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/stall.h"

/* BQL also counts padding, and the headers that segmentation will repeat. */
#define MOST_PADDING 64

/* What the log says about a device's transmit side. */
struct logged_hangs {
	/* The hang reports since its last reset or link change, and the last run that ended. */
	struct episode open, ended;
	uint64_t recovered;
};

static struct logged_hangs read_log(const struct inquiry *inquiry, const struct net_device *device)
{
	struct logged_hangs hangs = { .recovered = NO_TIME };

	/* A machine can have 100,000 of the others, and they report no hangs. */
	if (!device->bus_address && !device->watchdog_period)
		return hangs;
	vec_each(line, &inquiry->snapshot->log) {
		if (line->kind > LOG_LINK_DOWN || !log_line_names(line, device))
			continue;
		if (line->kind == LOG_WATCHDOG || line->kind == LOG_HANG) {
			episode_add(&hangs.open, line->time);
		} else if (hangs.open.count) {
			hangs.ended = hangs.open;
			hangs.recovered = line->time;
			hangs.open.count = 0;
		}
	}
	return hangs;
}

static bool link_fell_between(const struct inquiry *inquiry, const struct net_device *device,
			      uint64_t from, uint64_t until)
{
	/* A driver takes a moment to notice. On another clock, any time may be the one. */
	vec_each(line, &inquiry->snapshot->log)
		if (line->kind == LOG_LINK_DOWN && log_line_names(line, device) &&
		    (!inquiry->diagnosis->same_clock ||
		     (line->time + inquiry->thresholds.stall >= from &&
		      line->time <= until + inquiry->thresholds.stall)))
			return true;
	return false;
}

/* Whether the driver frees each packet soon after sending, even if no other follows. */
static bool completes_promptly(const struct net_device *device, const struct tx_queue *queue)
{
	return !device->frees_lazily &&
	       (queue->bytes_in_flight.known || same_text(device->driver, "virtio_net"));
}

static bool has_work_in_flight(const struct net_device *device, const struct tx_queue *queue)
{
	if (queue->ring)
		return queue->ring->offered !=
		       (device->frees_lazily ? queue->ring->used : queue->ring->reaped);
	return queue->bytes_in_flight.value && !device->frees_lazily;
}

/* Whether it would be stuck if it stayed like this. A stop alone may just mean "not in use". */
static bool is_waiting(const struct net_device *device, const struct tx_queue *queue)
{
	return device_should_work(device) &&
	       (has_work_in_flight(device, queue) ||
		(queue_is_stopped(queue) &&
		 (queue->qdisc.packets.value || device->watchdog_period)));
}

bool bql_counts_just_these(const struct tx_queue *queue, const struct hold *hold)
{
	uint64_t bytes = queue->bytes_in_flight.value;

	return hold->count && bytes >= hold->bytes &&
	       bytes <= hold->bytes + (hold->first.offload.gso_size ? hold->bytes / 8 : 0) +
				hold->count * MOST_PADDING;
}

static void witness(struct stall *stall, enum witness who, uint64_t since, uint64_t duration)
{
	bool exact = stall->witnessed[FROM_TRACE] && !stall->maybe_earlier;

	stall->witnessed[who] = true;
	if (exact || (stall->duration != NO_TIME && duration <= stall->duration))
		return;
	stall->since = since;
	stall->duration = duration;
	stall->maybe_earlier = true;
}

/*
 * Whether the state shows that the queue has not moved since the trace ended. A busy queue may by
 * chance have the same bytes in flight, but would not have been still for long within the trace.
 */
static bool is_unchanged(const struct inquiry *inquiry, const struct stall *stall)
{
	const struct hold *held = stall->traced->held;

	return is_waiting(stall->device, stall->queue) &&
	       ((bql_counts_just_these(stall->queue, held) &&
		 is_long(inquiry, 4 * elapsed(hold_since(held), inquiry->trace_end))) ||
		(inquiry->diagnosis->same_clock &&
		 at_least(stall->queue->trans_start_age,
			  elapsed(inquiry->trace_end, inquiry->snapshot->now))));
}

/* Whether the packets that the trace left in the driver were still there at the dump. */
static struct maybe still_held(const struct inquiry *inquiry, const struct stall *stall,
			       const struct logged_hangs *hangs)
{
	const struct tx_queue *queue = stall->queue;
	bool state_can_tell = queue->bytes_in_flight.known || queue->ring;
	bool timed_out = stall->traced->timeouts.count;

	if (!queue->state.known)
		return UNKNOWN;
	if (!is_waiting(stall->device, queue) &&
	    (state_can_tell || !device_should_work(stall->device)))
		return known(false);
	if (inquiry->diagnosis->same_clock && hangs->recovered != NO_TIME &&
	    hangs->recovered > inquiry->trace_end)
		return known(false);
	/* A reset comes so soon after its timeout that only a trace that ran on can miss none. */
	if (is_unchanged(inquiry, stall) ||
	    (inquiry->trace_is_current && (!timed_out || inquiry->trace->buffer->recording.value)))
		return known(true);
	return queue_is_stopped(queue) || !timed_out ? UNKNOWN : known(false);
}

static bool overlaps(struct episode episode, uint64_t from, uint64_t until)
{
	return episode.count && episode.from <= until && episode.until >= from;
}

/* Many frees leave no event, so packets that seem held need something to back them up. */
static bool hold_is_real(const struct inquiry *inquiry, const struct stall *stall,
			 const struct logged_hangs *hangs, bool ongoing)
{
	const struct net_device *device = stall->device;
	const struct queue_activity *traced = stall->traced;
	const struct hold *hold = traced->held;
	uint64_t since = hold_since(hold);

	if (traced->timeouts.count && traced->timeouts.until >= since)
		return true;
	if (inquiry->diagnosis->same_clock &&
	    (device->queues.count == 1 || stall->queue->timeouts.value) &&
	    (overlaps(hangs->open, since, inquiry->trace_end) ||
	     overlaps(hangs->ended, since, inquiry->trace_end)))
		return true;
	if (is_waiting(device, stall->queue) && ongoing)
		return true;
	if (inquiry->trace_is_current &&
	    (stall->queue->bytes_in_flight.known || stall->queue->ring))
		return false;
	if (!device_should_work(device) || !traced->completions || hold->count < 2 ||
	    link_fell_between(inquiry, device, since, inquiry->trace_end))
		return false;
	return completes_promptly(device, stall->queue) ||
	       later_sends_reaped_nothing(inquiry, device, hold);
}

static void take_hold(struct stall *stall, uint64_t duration)
{
	const struct hold *hold = stall->hold = stall->traced->held;

	stall->witnessed[FROM_TRACE] = true;
	stall->since = hold_since(hold);
	stall->duration = duration;
	/* More in flight than the trace saw go in: it began before the trace did. */
	stall->maybe_earlier = hold->after == NO_TIME && !bql_counts_just_these(stall->queue, hold);
}

static void ask_held_packets(const struct inquiry *inquiry, struct stall *stall,
			     const struct logged_hangs *hangs)
{
	const struct hold *hold = stall->traced->held;

	if (!hold->count)
		return;

	struct maybe ongoing = still_held(inquiry, stall, hangs);
	bool to_the_dump =
		ongoing.value && inquiry->diagnosis->same_clock && is_unchanged(inquiry, stall);
	uint64_t duration =
		elapsed(hold_since(hold), to_the_dump ? inquiry->end : inquiry->trace_end);

	if (!is_long(inquiry, duration) || !hold_is_real(inquiry, stall, hangs, ongoing.value))
		return;
	take_hold(stall, duration);
	stall->ongoing = ongoing;
	/* The log's last recovery is this stall's only if its reports began while the trace ran. */
	if (known_zero(ongoing) && inquiry->diagnosis->same_clock && hangs->ended.count &&
	    hangs->ended.until >= stall->since &&
	    !is_long(inquiry, elapsed(inquiry->trace_end, hangs->ended.from))) {
		stall->until = hangs->recovered;
		stall->duration = elapsed(stall->since, stall->until);
	}
}

/* The trace may have begun after the stall did, and then shows only that nothing was sent. */
static void ask_missing_sends(const struct inquiry *inquiry, struct stall *stall)
{
	const struct queue_activity *traced = stall->traced;
	const struct tx_queue *queue = stall->queue;
	struct episode unsent = stall->traced_device->unsent;
	uint64_t last_sign = known_max(traced->last_send, traced->last_completion);

	if (stall->hold || !sees_sends(inquiry, stall->device) || !queue_is_stopped(queue) ||
	    !is_waiting(stall->device, queue) || !unsent.count)
		return;

	uint64_t since = known_max(last_sign, unsent.from);
	uint64_t duration = silent_for(inquiry, since);

	/* A shaper would explain it as well, unless BQL shows old bytes in the ring. */
	if (!is_long(inquiry, duration) ||
	    !(qdisc_conserves_work(&queue->qdisc) ||
	      is_long(inquiry, 4 * age_before_panic(inquiry, queue->trans_start_age))))
		return;
	witness(stall, FROM_TRACE, since, duration);
	stall->maybe_earlier = traced->last_completion == NO_TIME;
	stall->ongoing = inquiry->trace_is_current ? known(true) : UNKNOWN;
	stall->all_completed = traced->completions && !traced->held->count &&
			       traced->last_completed_send == traced->last_send &&
			       sees(inquiry, FREE_KINDS, NULL);
}

static void ask_state_and_log(const struct inquiry *inquiry, struct stall *stall,
			      const struct logged_hangs *hangs)
{
	const struct tx_queue *queue = stall->queue;
	uint64_t age = age_before_panic(inquiry, queue->trans_start_age);
	uint64_t lately = max_u64(stall->device->watchdog_period, 2 * inquiry->thresholds.stall) +
			  inquiry->thresholds.stall;
	bool by_state = is_long(inquiry, age);
	bool by_log = hangs->open.count && queue_is_stopped(queue) &&
		      !at_least(elapsed(hangs->open.until, inquiry->end), lately) &&
		      (by_state || stall->device->queues.count == 1);

	if (!is_waiting(stall->device, queue) || (!by_state && !by_log))
		return;
	if (by_state)
		witness(stall, FROM_STATE, elapsed(age, inquiry->end), age);
	if (by_log)
		witness(stall, FROM_LOG, hangs->open.from, elapsed(hangs->open.from, inquiry->end));
	stall->ongoing = known(true);
	if (!inquiry->diagnosis->same_clock || !stall->traced)
		return;

	uint64_t held_since = hold_since(stall->traced->held);

	/* The trace ended too soon to show a stall, but these are the packets of this one. */
	if (stall->hold || (bql_counts_just_these(queue, stall->traced->held) &&
			    elapsed(held_since, stall->since) < lately))
		take_hold(stall, known_max(elapsed(held_since, inquiry->end), stall->duration));
}

static void ask_about_the_past(const struct inquiry *inquiry, struct stall *stall,
			       const struct logged_hangs *hangs, bool log_is_about_it)
{
	const struct queue_activity *traced = stall->traced;
	const struct hold *hold = traced ? traced->longest_ended : NULL;
	struct episode logged = hangs->open.count ? hangs->open : hangs->ended;

	if (hold && hold->count &&
	    (hold->outlived_timeout ||
	     (completes_promptly(stall->device, stall->queue) && sees(inquiry, FREE_KINDS, NULL) &&
	      !link_fell_between(inquiry, stall->device, hold_since(hold), hold->until)))) {
		witness(stall, FROM_TRACE, hold_since(hold), hold->until - hold_since(hold));
		stall->hold = hold;
		stall->until = hold->until;
		stall->maybe_earlier = hold->after == NO_TIME;
	} else if (traced && traced->timeouts.count) {
		uint64_t period = stall->device->watchdog_period;

		witness(stall, FROM_TRACE, elapsed(period, traced->timeouts.from),
			period ? period : NO_TIME);
	} else if (logged.count && log_is_about_it) {
		uint64_t until = hangs->open.count ? NO_TIME : hangs->recovered;

		witness(stall, FROM_LOG, logged.from, elapsed(logged.from, until));
		stall->until = until;
		if (stall->queue->timeouts.value)
			stall->duration =
				known_max(stall->duration, stall->device->watchdog_period);
	}
	stall->witnessed[FROM_STATE] = stall->queue->timeouts.value;
	stall->ongoing = stall->queue->state.known ? known(false) : UNKNOWN;
}

static bool is_witnessed(const struct stall *stall)
{
	return stall->witnessed[FROM_TRACE] || stall->witnessed[FROM_STATE] ||
	       stall->witnessed[FROM_LOG];
}

static void add_stall(struct inquiry *inquiry, const struct stall *found)
{
	struct stall *stall = scope_new(inquiry->scope, struct stall);

	*stall = *found;
	*vec_push(inquiry->scope, &inquiry->stalls) = stall;
	if (stall->ongoing.value && !ongoing_stall_of(inquiry, stall->device))
		map_put(inquiry->scope, &inquiry->ongoing_stalls, stall->device->address, stall);
}

static void doubt_a_short_wait(struct inquiry *inquiry, const struct stall *stall)
{
	const struct tx_queue *queue = stall->queue;
	uint64_t age = age_before_panic(inquiry, queue->trans_start_age);

	if (stall->traced && stall->traced->held->count && inquiry->trace_is_current)
		age = known_max(age, silent_for(inquiry, hold_since(stall->traced->held)));
	if (!is_waiting(stall->device, queue) ||
	    (age == NO_TIME ? !queue->qdisc.packets.value : age < inquiry->thresholds.stall / 4))
		return;
	doubt(inquiry, stall->device,
	      "txq %d is %s with %s packets in its qdisc, but is known to have waited for only %s; "
	      "drivers refresh trans_start, so it may be hung",
	      queue->index, queue_state_names(queue), say_number(queue->qdisc.packets).text,
	      age == NO_TIME ? "an unknown time" : say_duration(age).text);
}

/* Of two NICs with one name, the trace's held packets belong to the one whose BQL counts them. */
static struct queue_activity *claim_shared_hold(const struct inquiry *inquiry,
						const struct net_device *device,
						const struct tx_queue *queue)
{
	if (!inquiry->trace || !queue->bytes_in_flight.value)
		return NULL;

	struct device_activity *mixed =
		activity_of_device(inquiry->activity, trace_device_id(inquiry->trace, device));
	const struct hold *held = activity_of_queue(inquiry->activity, mixed, queue->index)->held;

	if (!bql_counts_just_these(queue, held))
		return NULL;

	struct queue_activity *own = activity_new_queue(inquiry->activity);

	*activity_own_hold(inquiry->activity, &own->held) = *held;
	own->held->after = NO_TIME;
	own->last_send = held->newest;
	return own;
}

static struct stall blank_stall(const struct inquiry *inquiry, const struct net_device *device,
				struct device_activity *traced, const struct tx_queue *queue)
{
	return (struct stall){
		.device = device,
		.queue = queue,
		.traced_device = traced,
		.traced = traced ? activity_of_queue(inquiry->activity, traced, queue->index)
				 : claim_shared_hold(inquiry, device, queue),
		.since = NO_TIME,
		.until = NO_TIME,
		.duration = NO_TIME,
	};
}

static void examine_device(struct inquiry *inquiry, const struct net_device *device)
{
	struct device_activity *traced = traced_device(inquiry, device);
	struct logged_hangs hangs = read_log(inquiry, device);
	size_t stalls_before = inquiry->stalls.count;

	vec_each(queue, &device->queues) {
		struct stall stall = blank_stall(inquiry, device, traced, queue);

		if (stall.traced)
			ask_held_packets(inquiry, &stall, &hangs);
		if (stall.hold && known_zero(stall.ongoing)) {
			/* That one is over, and the queue may be in another by now. */
			add_stall(inquiry, &stall);
			stall = blank_stall(inquiry, device, NULL, queue);
			ask_state_and_log(inquiry, &stall, &hangs);
			if (is_witnessed(&stall))
				add_stall(inquiry, &stall);
			continue;
		}
		if (traced && stall.traced)
			ask_missing_sends(inquiry, &stall);
		ask_state_and_log(inquiry, &stall, &hangs);
		if (!is_witnessed(&stall)) {
			doubt_a_short_wait(inquiry, &stall);
			ask_about_the_past(inquiry, &stall, &hangs,
					   device->queues.count == 1 || queue->timeouts.value);
		}
		if (is_witnessed(&stall))
			add_stall(inquiry, &stall);
	}
	if (inquiry->stalls.count == stalls_before && (hangs.open.count || hangs.ended.count) &&
	    device->queues.count) {
		struct stall stall = blank_stall(inquiry, device, NULL, device->queues.items);

		ask_about_the_past(inquiry, &stall, &hangs, true);
		stall.queue_is_a_guess = true;
		add_stall(inquiry, &stall);
	}
}

void stalls_find(struct inquiry *inquiry)
{
	vec_each(device, &inquiry->snapshot->devices->all)
		if (!target_cancelled(inquiry->snapshot->target))
			examine_device(inquiry, device);
}
