// SPDX-License-Identifier: GPL-2.0-or-later
#include "evidence/sightings.h"

#include "drivers/drivers.h"
#include "evidence/coverage.h"
#include "evidence/log.h"
#include "evidence/queued.h"

#define LONGEST_JIFFY (10 * NS_PER_MS)

struct survey {
	struct evidence *evidence;
	struct device_evidence *device;
	struct sightings *sightings;
};

static struct sighting *add(struct survey *survey, enum source source, int32_t queue,
			    struct when from, uint64_t last)
{
	struct sighting *sighting = vec_push(survey->evidence->scope, survey->sightings);

	*sighting = (struct sighting){ .source = source,
				       .queue = survey->device->channels.count == 1 ? 0 : queue,
				       .from = from,
				       .last = last,
				       .until = NO_TIME };
	return sighting;
}

/* A timeout says that the queue had been stopped for the watchdog's period. */
static struct sighting *add_timeout(struct survey *survey, enum source source, int32_t queue,
				    struct when when)
{
	uint64_t period = survey->device->state->watchdog_period;
	struct when from = { elapsed(period == NO_TIME ? 0 : period, when.time), when.slack };
	struct sighting *sighting = add(survey, source, queue, from, when.time);

	sighting->is_timeout = true;
	return sighting;
}

static void ask_log(struct survey *survey)
{
	vec_each(entry, &survey->device->log) {
		const struct logged *line = *entry;

		if (line->kind == LOG_WATCHDOG)
			add_timeout(survey, FROM_LOG, line->queue, exactly(line->time));
		else if (LOGGED(line->kind) & HANG_LINES)
			add(survey, FROM_LOG, line->queue, exactly(line->time), line->time);
	}
}

static struct sighting *add_age(struct survey *survey, enum source source,
				const struct channel *channel, uint64_t age)
{
	struct episode episode = episode_of_age(survey->evidence, age);
	struct sighting *sighting =
		add(survey, source, channel->queue->index, episode.began, episode.last);

	sighting->reaches_dump = true;
	sighting->exact_start = source == FROM_RING;
	return sighting;
}

/* A slow link makes packets old too, so their ages mostly date a stall that is known otherwise. */
static void ask_queued(struct survey *survey, const struct channel *channel)
{
	struct queued_ages ages = queued_ages(survey->evidence, survey->device, channel);
	struct scope *scope = survey->evidence->scope;
	struct sighting *sighting;

	if (ages.in_ring != NO_TIME) {
		sighting = add_age(survey, FROM_RING, channel, ages.in_ring);
		sighting->exact_start = false;
		sighting->tentative = !ages.ring_is_proof;
		sighting->fact = scope_printf(scope, "TCP sent the ring's first packet %s ago",
					      say_duration(ages.in_ring).text);
	}
	/* trans_start is the better witness, unless it is not kept or a timeout has set it anew. */
	if (queue_is_stopped(channel->queue) && is_long(survey->evidence, ages.in_qdisc) &&
	    (survey->device->state->lockless_tx || channel->idle_for == NO_TIME ||
	     channel->queue->timeouts.value)) {
		sighting = add_age(survey, FROM_STATE, channel, ages.in_qdisc);
		sighting->tentative = true;
		sighting->fact =
			scope_printf(scope, "the oldest packet in %s has waited for %s",
				     channel->queue->qdisc.kind, say_duration(ages.in_qdisc).text);
	}
}

/*
 * Taking the dump can make a device hand everything back, and a ring that only the next send cleans
 * then looks idle. It was not, if a packet in it has outlasted later sends.
 */
static void notice_outlasting(struct survey *survey, struct channel *channel)
{
	const struct net_device *device = survey->device->state;

	if (channel->waiting || !(device->hardware.traits & LAZY_TX_CLEAN) || !channel->ring ||
	    channel->ring->outstanding.value < 2 || !device_should_work(device) ||
	    !queued_ages(survey->evidence, survey->device, channel).ring_is_proof)
		return;
	channel->in_flight = known(true);
	channel->waiting = true;
}

static void ask_state(struct survey *survey, const struct channel *channel)
{
	const struct evidence *evidence = survey->evidence;
	const struct tx_queue *queue = channel->queue;
	uint64_t slot_age =
		channel->ring ? age_before_panic(evidence, channel->ring->oldest_age) : NO_TIME;
	/* trans_start is set once the driver returns, and never for a driver that locks itself. */
	bool is_stamped = queue_is_stopped(queue) ||
			  (queue->lock_owner < 0 && !survey->device->state->lockless_tx);

	if (!channel->waiting || evidence->end == NO_TIME)
		return;
	if (is_stamped && is_long(evidence, channel->idle_for))
		add_age(survey, FROM_STATE, channel, channel->idle_for);
	if (channel->in_flight.value && is_long(evidence, slot_age))
		add_age(survey, FROM_RING, channel, slot_age);
	ask_queued(survey, channel);
}

static bool link_fell_between(const struct survey *survey, uint64_t from, uint64_t until)
{
	const struct evidence *evidence = survey->evidence;
	/* A driver takes a moment to notice. */
	uint64_t margin = evidence->thresholds.stall + evidence->coverage.slack;

	return log_first(&survey->device->log, LOGGED(LOG_LINK_DOWN),
			 evidence->coverage.anchored ? elapsed(margin, from) : 0, until + margin);
}

/* Whether the driver frees each packet soon after sending, even if no other follows. */
static bool cleans_promptly(const struct net_device *device, const struct channel *channel)
{
	unsigned traits = device->hardware.traits;

	return !(traits & LAZY_TX_CLEAN) &&
	       (channel->queue->bytes_in_flight.known || (traits & PROMPT_TX_CLEAN));
}

static void ask_long_waits(struct survey *survey, const struct channel *channel)
{
	const struct evidence *evidence = survey->evidence;

	vec_each(packets, &channel->activity->long_waits) {
		uint64_t since = outstanding_since(packets);
		struct sighting *sighting = add(survey, FROM_TRACE, channel->queue->index,
						traced_at(evidence, since), packets->until);

		sighting->packets = packets;
		sighting->until = packets->until;
		sighting->exact_start = packets->after != NO_TIME;
		sighting->tentative = !packets->outlived_timeout &&
				      (!cleans_promptly(survey->device->state, channel) ||
				       !sees(evidence, FREE_KINDS, NULL) ||
				       link_fell_between(survey, since, packets->until));
	}
}

static void keep_first_skb(void *context, uint64_t skb, uint64_t age)
{
	uint64_t *first = context;

	(void)age;
	if (!*first)
		*first = skb;
}

static bool sent_after_trace(const struct evidence *evidence, const struct channel *channel)
{
	const struct coverage *coverage = &evidence->coverage;
	uint64_t age = channel->queue->trans_start_age;

	return coverage->anchored && !evidence->activity->trace->buffer->recording.value &&
	       age != NO_TIME && evidence->end != NO_TIME &&
	       age + coverage->slack + LONGEST_JIFFY < elapsed(coverage->last_event, evidence->end);
}

/* How many of the newest packets the ring or BQL shows to be in the driver still; 0 if none fit. */
static size_t count_confirmed(const struct survey *survey, const struct channel *channel,
			      const struct queue_activity *traced)
{
	uint64_t wanted = channel->queue->bytes_in_flight.value, bytes = 0, spare = 0, oldest = 0;
	size_t total = traced->in_flight.count, fitting = 0;

	if (channel->ring && channel->ring->source)
		ring_each_skb((struct snapshot *)survey->evidence->snapshot, survey->device->state,
			      channel->ring, keep_first_skb, &oldest);

	/*
	 * Packets of one size are common, so equal bytes prove nothing once the queue has moved.
	 * Stopping a queue sets trans_start too, which is doubt enough only for a namesake's
	 * packets.
	 */
	bool bytes_tell = !sent_after_trace(survey->evidence, channel) ||
			  (traced->channel && queue_is_stopped(channel->queue));

	for (size_t count = 1; count <= total; count++) {
		const struct tx_packet *packet = &traced->in_flight.items[total - count];
		bool is_of_namesake = !traced->channel && oldest && packet->address != oldest;

		bytes += packet->len;
		spare += tx_most_uncounted(packet);
		if (bytes_tell && !is_of_namesake && wanted >= bytes && wanted <= bytes + spare)
			fitting = count;
		/* An address is soon used again, so the ring must have room for all that follow. */
		if (oldest && packet->address == oldest && !wanted &&
		    count <= channel->ring->outstanding.value)
			return count;
	}
	return fitting;
}

/*
 * The packets that the trace left in the driver. Those that may be a namesake's, or whose free may
 * have been overwritten, count only as far as the state confirms them.
 */
static struct outstanding *left_in_flight(const struct survey *survey,
					  const struct channel *channel,
					  const struct queue_activity *traced, bool *confirmed)
{
	struct outstanding *packets = scope_new(survey->evidence->scope, struct outstanding);
	size_t total = traced->in_flight.count, count = count_confirmed(survey, channel, traced);

	*confirmed = count > 0;
	packets->after = traced->channel ? traced->last_completion : NO_TIME;
	packets->until = NO_TIME;
	packets->before = traced->completed;
	for (size_t i = 0; i < total; i++) {
		const struct tx_packet *packet = &traced->in_flight.items[i];

		if (count && (!traced->channel || packet->uncovered ||
			      survey->evidence->coverage.current)
			    ? i >= total - count
			    : traced->channel && !packet->uncovered)
			outstanding_add(packets, packet);
	}
	*confirmed &= packets->count == count;
	return packets;
}

/* Whether the state shows that the queue has not moved since the trace ended. */
static bool is_unchanged(const struct evidence *evidence, const struct channel *channel,
			 const struct outstanding *packets, bool confirmed)
{
	const struct coverage *coverage = &evidence->coverage;

	/* A busy queue may by chance have the same bytes in flight, but was not still for long. */
	return channel->waiting &&
	       ((confirmed &&
		 is_longish(evidence, elapsed(outstanding_since(packets), coverage->last_event))) ||
		(coverage->anchored &&
		 at_least(channel->queue->trans_start_age,
			  elapsed(coverage->until, evidence->snapshot->now))));
}

/* Many frees leave no event, so with no word from the state the trace must make a strong case. */
static bool trace_alone_shows_stall(const struct survey *survey, const struct channel *channel,
				    const struct outstanding *packets)
{
	const struct evidence *evidence = survey->evidence;
	const struct net_device *device = survey->device->state;
	uint64_t since = outstanding_since(packets);
	uint64_t sending_for = elapsed(since, packets->newest);

	if ((evidence->coverage.current && channel->in_flight.known) ||
	    !device_should_work(device) || packets->after == NO_TIME || packets->count < 2 ||
	    link_fell_between(survey, since, evidence->coverage.last_event))
		return false;
	if (device->hardware.traits & CLEANS_ON_SEND)
		return cleans_promptly(device, channel) || is_longish(evidence, sending_for);
	return cleans_promptly(device, channel) ||
	       (!(device->hardware.traits & LAZY_TX_CLEAN) && is_long(evidence, sending_for));
}

static void ask_in_flight(struct survey *survey, struct channel *channel,
			  const struct queue_activity *traced)
{
	const struct evidence *evidence = survey->evidence;
	const struct coverage *coverage = &evidence->coverage;
	bool confirmed;
	const struct outstanding *packets = left_in_flight(survey, channel, traced, &confirmed);

	if (!packets->count)
		return;

	uint64_t since = outstanding_since(packets);
	uint64_t trace_end = known_max(coverage->until, confirmed ? coverage->last_event : NO_TIME);
	bool timed_out = traced->timeouts.count && *vec_last(&traced->timeouts) >= since;
	bool restarted = log_first(&survey->device->log, RESTART_LINES, since, NO_TIME);
	bool unchanged = !restarted && is_unchanged(evidence, channel, packets, confirmed);
	/* A reset comes so soon after its timeout that only a trace that ran on can miss none. */
	bool seen_to_the_end = coverage->current && !restarted &&
			       (!timed_out || evidence->activity->trace->buffer->recording.value) &&
			       (channel->waiting || (!channel->in_flight.known &&
						     device_should_work(survey->device->state)));
	uint64_t last = unchanged && coverage->anchored ? evidence->end : trace_end;

	if (last == NO_TIME)
		return;
	if (coverage->current) {
		channel->traced_in_flight = packets->count;
		channel->traced_in_flight_for = elapsed(since, last);
	}
	if (!confirmed && !is_long(evidence, elapsed(since, last)))
		return;

	struct sighting *sighting =
		add(survey, FROM_TRACE, channel->queue->index, traced_at(evidence, since), last);

	sighting->packets = packets;
	sighting->exact_start = packets->after != NO_TIME || confirmed;
	sighting->reaches_dump = unchanged || seen_to_the_end;
	sighting->tentative = !is_long(evidence, elapsed(since, last)) ||
			      !((sighting->reaches_dump && channel->waiting) ||
				trace_alone_shows_stall(survey, channel, packets));
}

/* The trace may have begun after the stall did, and then shows only that nothing was sent. */
static void ask_backlog(struct survey *survey, struct channel *channel)
{
	const struct evidence *evidence = survey->evidence;
	const struct device_activity *device = survey->device->activity;
	const struct queue_activity *traced = channel->activity;
	const struct tx_queue *queue = channel->queue;
	struct streak backlog = device->backlog.count ? device->backlog : device->unsent;
	uint64_t last_sign =
		traced ? known_max(traced->last_send, traced->last_completion) : NO_TIME;
	uint64_t since = known_max(last_sign, backlog.from);

	if (!backlog.count || !sees_sends(evidence, survey->device->state))
		return;
	channel->traced_backlog = backlog.count;
	channel->traced_backlog_for = silent_for(evidence, since);
	/* A shaper would explain it as well, unless the queue has long been stopped. */
	if (!queue_is_stopped(queue) || !channel->waiting ||
	    !is_long(evidence, channel->traced_backlog_for) ||
	    !(qdisc_conserves_work(&queue->qdisc) || is_longish(evidence, channel->idle_for)))
		return;

	struct sighting *sighting = add(survey, FROM_TRACE, queue->index,
					traced_at(evidence, since), evidence->coverage.until);

	sighting->reaches_dump = evidence->coverage.current;
	sighting->exact_start =
		traced && traced->last_completion != NO_TIME && !traced->in_flight.count;
}

static void ask_trace(struct survey *survey, struct channel *channel)
{
	const struct evidence *evidence = survey->evidence;
	const struct net_device *device = survey->device->state;
	const struct device_activity *ambiguous = ambiguous_activity(evidence, device);
	const struct queue_activity *traced = channel->activity;
	const struct queue_activity *shared =
		ambiguous ? vec_get(&ambiguous->queues, (size_t)channel->queue->index + 1) : NULL;

	if (traced) {
		ask_long_waits(survey, channel);
		vec_each(time, &traced->timeouts)
			add_timeout(survey, FROM_TRACE, channel->queue->index,
				    traced_at(evidence, *time));
	}
	if (traced && traced->in_flight.count)
		ask_in_flight(survey, channel, traced);
	else if (shared && channel->waiting)
		ask_in_flight(survey, channel, shared);
	if (survey->device->activity)
		ask_backlog(survey, channel);
	channel->seen_completing =
		traced && evidence->coverage.current && traced->last_progress != NO_TIME &&
		sees_sends(evidence, device) && sees(evidence, FREE_KINDS, NULL) &&
		(!is_longish(evidence, channel->traced_in_flight_for) ||
		 ((device->hardware.traits & LAZY_TX_CLEAN) && channel->traced_in_flight == 1));
}

void sightings_collect(struct evidence *evidence, struct device_evidence *device,
		       struct sightings *sightings)
{
	struct survey survey = { evidence, device, sightings };

	ask_log(&survey);
	vec_each(channel, &device->channels) {
		notice_outlasting(&survey, channel);
		ask_state(&survey, channel);
		if (evidence->activity)
			ask_trace(&survey, channel);
	}
	vec_each(report, &device->watcher_reports) {
		struct sighting *sighting = add(&survey, FROM_RECORDER, report->queue,
						traced_at(evidence, report->from), report->until);

		sighting->fact = scope_printf(evidence->scope,
					      "at %s its watcher had seen no progress for %s",
					      say_time(report->until).text,
					      say_duration(report->until - report->from).text);
	}
}
