// SPDX-License-Identifier: GPL-2.0-or-later
#include "evidence/stalls.h"

#include "evidence/coverage.h"
#include "evidence/log.h"
#include "evidence/sightings.h"
#include "evidence/stall_facts.h"

/* Resets this many watchdog periods apart, or less, belong to one loop. */
#define LOOP_PERIODS 6
#define FEWEST_IN_A_LOOP 3

/* A stall while its sightings are being joined. */
struct draft {
	struct stall *stall;
	int32_t queue;
	bool firm, reaches_dump;
	const struct outstanding *packets;
	uint64_t first_timeout, traced_timeouts, first_traced_timeout;
};

struct joiner {
	struct evidence *evidence;
	struct device_evidence *device;
	uint64_t longest_pause;
	VEC(struct draft) drafts;
};

static int by_queue_and_start(const void *a, const void *b)
{
	const struct sighting *first = a, *second = b;
	/* Unsigned, so that those with no queue come last. */
	int order = compare_u64((uint32_t)first->queue, (uint32_t)second->queue);

	if (!order)
		order = compare_u64(first->from.time, second->from.time);
	if (!order)
		order = compare_u64(first->last, second->last);
	return order ? order : compare_u64(first->source, second->source);
}

static bool continues(const struct joiner *joiner, const struct draft *draft,
		      const struct sighting *next)
{
	const struct episode *episode = &draft->stall->episode;
	uint64_t slack = joiner->evidence->coverage.slack;

	if (draft->queue != next->queue)
		return false;
	/* What began before a reset, and is seen after it, is what the reset has yet to clear. */
	if (next->from.time < episode->last)
		return episode->until == NO_TIME || !next->is_timeout ||
		       next->last <= episode->until + slack;
	if (episode->until != NO_TIME)
		return next->source == FROM_LOG && next->last <= episode->until + slack;
	return !next->exact_start && draft->firm &&
	       elapsed(episode->last, next->from.time) <= joiner->longest_pause &&
	       !log_first(&joiner->device->log, RESTART_LINES, episode->last, next->from.time);
}

static void join(struct joiner *joiner, struct draft *draft, const struct sighting *sighting)
{
	struct stall *stall = draft->stall;
	struct episode *episode = &stall->episode;

	/* The trace is finer than a jiffies stamp, which the driver may also take a little early.
	 */
	if (episode->began.time == NO_TIME ||
	    (sighting->exact_start && (episode->maybe_earlier || sighting->packets) &&
	     !is_longish(joiner->evidence, elapsed(episode->began.time, sighting->from.time)))) {
		episode->began = sighting->from;
		episode->maybe_earlier =
			!sighting->exact_start ||
			(sighting->source == FROM_TRACE && !joiner->evidence->coverage.anchored);
	}
	episode->last = known_max(episode->last, sighting->last);
	episode->until = known_max(episode->until, sighting->until);
	episode->sources |= SOURCE(sighting->source);
	draft->firm |= !sighting->tentative;
	draft->reaches_dump |= sighting->reaches_dump;
	if (sighting->packets)
		draft->packets = sighting->packets;
	if (sighting->fact)
		*vec_push(joiner->evidence->scope, &episode->facts) =
			(struct fact){ sighting->source, sighting->fact };
	if (!sighting->is_timeout)
		return;
	stall->timed_out = true;
	draft->first_timeout = min_u64(draft->first_timeout, sighting->last);
	if (sighting->source == FROM_TRACE && !draft->traced_timeouts++)
		draft->first_traced_timeout = sighting->last;
}

static void begin(struct joiner *joiner, int32_t queue)
{
	struct device_evidence *device = joiner->device;
	struct stall *stall = scope_new(joiner->evidence->scope, struct stall);

	stall->episode = UNDATED;
	stall->channel =
		(size_t)queue < device->channels.count ? &device->channels.items[queue] : NULL;
	*vec_push(joiner->evidence->scope, &joiner->drafts) =
		(struct draft){ .stall = stall, .queue = queue, .first_timeout = NO_TIME };
}

/* A report that names no queue belongs to the stalls of that time, if there are any. */
static bool lend_to_queues(struct joiner *joiner, const struct draft *report, size_t with_queue)
{
	const struct episode *reported = &report->stall->episode;
	bool lent = false;

	for (struct draft *draft = joiner->drafts.items; draft < joiner->drafts.items + with_queue;
	     draft++) {
		struct episode *episode = &draft->stall->episode;

		if (reported->last < episode->began.time ||
		    is_long(joiner->evidence, elapsed(episode->last, reported->began.time)))
			continue;
		episode->sources |= reported->sources;
		vec_each(fact, &reported->facts)
			*vec_push(joiner->evidence->scope, &episode->facts) = *fact;
		lent = draft->firm = true;
	}
	return lent;
}

/* Whether the state, the trace or the recorder's counters show a packet sent after `time`. */
static bool moved_after(const struct joiner *joiner, const struct channel *channel, uint64_t time,
			bool was_reset)
{
	const struct device_evidence *device = joiner->device;
	const struct tx_queue *queue = channel->queue;
	uint64_t last_send = elapsed(queue->trans_start_age, joiner->evidence->snapshot->now);

	if (channel->activity &&
	    surely_before(exactly(time),
			  traced_at(joiner->evidence, channel->activity->last_progress)))
		return true;
	/* A reset clears BQL's count, and without one nothing but progress empties a queue. */
	if (device_should_work(device->state) && queue->bql_completed.value &&
	    (was_reset || (!channel->waiting && !queue->bytes_in_flight.value)))
		return true;
	if (device->channels.count == 1 && device->counters.count)
		for (const struct counter_step *step = vec_last(&device->counters);
		     step >= device->counters.items && step->time > time + 2 * NS_PER_SEC; step--)
			if (step->tx_packets)
				return true;
	/* The reports stopped, and the driver went on being given packets. */
	return at_least(elapsed(time, last_send), joiner->longest_pause) &&
	       !(channel->waiting && channel->ongoing);
}

static bool any_moved_after(const struct joiner *joiner, const struct stall *stall, uint64_t time)
{
	bool was_reset = stall->reset_at != NO_TIME, moved = false;

	if (stall->channel)
		return moved_after(joiner, stall->channel, time, was_reset);
	vec_each(channel, &joiner->device->channels) {
		bool this_one = moved_after(joiner, channel, time, was_reset);

		if (!this_one && channel->waiting && queue_is_stopped(channel->queue))
			return false;
		moved |= this_one;
	}
	return moved;
}

static bool is_still_reported(const struct joiner *joiner, const struct stall *stall)
{
	const struct channel *channel = stall->channel;
	const struct episode *episode = &stall->episode;

	return channel && channel->waiting && episode->until == NO_TIME &&
	       stall->reset_at == NO_TIME &&
	       !log_first(&joiner->device->log, RESTART_LINES, episode->last, NO_TIME) &&
	       (at_least(channel->idle_for, elapsed(episode->last, joiner->evidence->end)) ||
		(queue_is_stopped(channel->queue) && (episode->sources & SOURCE(FROM_LOG)) &&
		 elapsed(episode->last, joiner->evidence->end) < joiner->longest_pause));
}

static bool is_still_out_of_order(const struct joiner *joiner, const struct stall *stall)
{
	const struct net_device *device = joiner->device->state;

	return (stall->timed_out || stall->reset_at != NO_TIME) && device->up.value &&
	       (device->hardware.resetting || device->hardware.failed ||
		(!device_should_work(device) &&
		 !log_first(&joiner->device->log, LOGGED(LOG_LINK_UP), stall->episode.last,
			    NO_TIME)));
}

static void find_ending(struct joiner *joiner, struct draft *draft)
{
	const struct evidence *evidence = joiner->evidence;
	struct stall *stall = draft->stall;
	struct episode *episode = &stall->episode;
	/* The trace sees a reset free the packets after the log has announced it. */
	uint64_t from = min_u64(draft->first_timeout, episode->last);
	const struct logged *reset =
		log_last(&joiner->device->log, RESET_LINES, from, episode->last);
	bool completed =
		draft->packets && episode->until != NO_TIME && !draft->packets->outlived_timeout;

	if (!reset)
		reset = log_first(&joiner->device->log, RESET_LINES, episode->last,
				  episode->last + joiner->longest_pause);
	stall->reset_at = reset ? reset->time : completed ? NO_TIME : episode->until;
	if (draft->reaches_dump || is_still_reported(joiner, stall)) {
		episode->ending = ONGOING;
	} else if ((completed && !reset) ||
		   any_moved_after(joiner, stall, known_max(episode->last, stall->reset_at))) {
		episode->ending = OVER;
		episode->until = known_max(episode->until, stall->reset_at);
		episode->last = known_max(episode->last, episode->until);
	} else {
		stall->never_recovered = is_still_out_of_order(joiner, stall);
		episode->ending = stall->never_recovered ? ONGOING : END_UNKNOWN;
		episode->last = known_max(episode->last, stall->reset_at);
	}
	if (episode->ending != OVER)
		episode->until = NO_TIME;
	if (episode->ending == ONGOING && (evidence->coverage.anchored || !draft->packets))
		episode->last = known_max(episode->last, evidence->end);
	episode->duration = elapsed(episode->began.time, episode->last);
	if (!episode->duration)
		episode->duration = NO_TIME;
}

static int by_start(const void *a, const void *b)
{
	const struct draft *first = a, *second = b;
	int order =
		compare_u64(first->stall->episode.began.time, second->stall->episode.began.time);

	return order ? order : compare_u64((uint32_t)first->queue, (uint32_t)second->queue);
}

static void keep_newest_firm(struct joiner *joiner)
{
	size_t kept = 0, most = MOST_EPISODES + joiner->device->channels.count;

	vec_each(draft, &joiner->drafts)
		if (draft->firm)
			joiner->drafts.items[kept++] = *draft;
	joiner->drafts.count = kept;
	vec_sort(&joiner->drafts, by_start);
	kept = 0;
	for (size_t i = 0; i < joiner->drafts.count; i++)
		if (joiner->drafts.count - i <= most || joiner->drafts.items[i].reaches_dump)
			joiner->drafts.items[kept++] = joiner->drafts.items[i];
	joiner->evidence->left_episodes_out |= kept < joiner->drafts.count;
	joiner->drafts.count = kept;
}

static void join_all(struct joiner *joiner, struct sightings *sightings)
{
	size_t with_queue = 0;

	vec_sort(sightings, by_queue_and_start);
	vec_each(sighting, sightings) {
		if (!joiner->drafts.count ||
		    !continues(joiner, vec_last(&joiner->drafts), sighting))
			begin(joiner, sighting->queue);
		join(joiner, vec_last(&joiner->drafts), sighting);
		if (sighting->queue != NO_INDEX)
			with_queue = joiner->drafts.count;
	}
	for (size_t i = max_u64(with_queue, elapsed(MOST_EPISODES, joiner->drafts.count));
	     i < joiner->drafts.count; i++)
		if (lend_to_queues(joiner, &joiner->drafts.items[i], with_queue))
			joiner->drafts.items[i].firm = false;
	keep_newest_firm(joiner);
}

static void add_loop(struct joiner *joiner, struct streak resets, unsigned sources)
{
	struct evidence *evidence = joiner->evidence;
	const struct device_evidence *device = joiner->device;
	bool goes_on = resets.count > 1 && elapsed(resets.until, evidence->end) <=
						   2 * streak_length(resets) / (resets.count - 1);

	if (resets.count + (goes_on && device->ongoing && !device->ongoing->never_recovered) <
	    FEWEST_IN_A_LOOP)
		return;

	struct episode *episode = scope_new(evidence->scope, struct episode);

	*episode = (struct episode){ .began = exactly(resets.from),
				     .maybe_earlier = true,
				     .last = goes_on ? evidence->end : resets.until,
				     .until = goes_on ? NO_TIME : resets.until,
				     .ending = goes_on ? ONGOING : OVER,
				     .sources = sources };
	episode->duration = elapsed(resets.from, episode->last);
	facts_add(evidence->scope, &episode->facts,
		  sources & SOURCE(FROM_LOG) ? FROM_LOG : FROM_TRACE,
		  "%" PRIu64 " resets from %s to %s", resets.count, say_time(resets.from).text,
		  say_time(resets.until).text);
	log_quote(evidence->scope, &episode->facts, &device->log, HANG_LINES | RESET_LINES,
		  NO_INDEX, elapsed(joiner->longest_pause, resets.from), episode->last);
	*vec_push(evidence->scope, &evidence->subjects) =
		(struct subject){ ON_RESET_LOOP, device, .episode = episode,
				  .count = resets.count };
}

struct reset {
	uint64_t time;
	enum source source;
};

static int by_time(const void *a, const void *b)
{
	return compare_u64(((const struct reset *)a)->time, ((const struct reset *)b)->time);
}

static void find_loops(struct joiner *joiner)
{
	const struct evidence *evidence = joiner->evidence;
	const struct device_evidence *device = joiner->device;
	uint64_t period = known_max(device->state->watchdog_period, evidence->thresholds.stall);
	VEC(struct reset) resets = { 0 };
	struct streak run = { 0 };
	uint64_t timeouts = 0;
	unsigned sources = 0;

	vec_each(channel, &device->channels)
		timeouts += channel->queue->timeouts.value;
	vec_each(stall, &device->stalls)
		if ((*stall)->reset_at != NO_TIME)
			*vec_push(evidence->scope, &resets) = (struct reset){
				(*stall)->reset_at,
				(*stall)->episode.sources & SOURCE(FROM_LOG) ? FROM_LOG : FROM_TRACE
			};
	/* An older watchdog logs only its first timeout, so the resets must stand for the rest. */
	for (size_t i = device->log.count, left = timeouts > 1 ? timeouts : 0; i-- && left;)
		if (device->log.items[i]->kind == LOG_RESET && left--)
			*vec_push(evidence->scope, &resets) =
				(struct reset){ device->log.items[i]->time, FROM_LOG };
	vec_sort(&resets, by_time);
	vec_each(reset, &resets) {
		if (run.count && elapsed(run.until, reset->time) > LOOP_PERIODS * period) {
			add_loop(joiner, run, sources);
			run.count = sources = 0;
		}
		if (!run.count || is_long(evidence, elapsed(run.until, reset->time)))
			streak_add(&run, reset->time);
		sources |= SOURCE(reset->source);
	}
	add_loop(joiner, run, sources);
}

void stalls_collect(struct evidence *evidence, struct device_evidence *device)
{
	struct joiner joiner = {
		evidence, device, longest_report_pause(evidence, device->state), { 0 }
	};
	struct sightings sightings = { 0 };

	sightings_collect(evidence, device, &sightings);
	join_all(&joiner, &sightings);
	/* Newest first, as only the newest stall of a queue can be the one that goes on. */
	for (size_t i = joiner.drafts.count; i--;) {
		struct draft *draft = &joiner.drafts.items[i];
		struct stall *stall = draft->stall;
		struct channel *channel = (struct channel *)stall->channel;

		find_ending(&joiner, draft);
		stall_describe(evidence, device, stall, draft->packets);
		if (draft->traced_timeouts)
			facts_add(evidence->scope, &stall->episode.facts, FROM_TRACE,
				  "%" PRIu64 " transmit timeout%s, the first at %s",
				  draft->traced_timeouts, plural(draft->traced_timeouts),
				  say_time(draft->first_traced_timeout).text);
		if (stall->episode.ending == ONGOING && !device->ongoing)
			device->ongoing = stall;
		if (stall->episode.ending == ONGOING && channel && !channel->ongoing)
			channel->ongoing = stall;
	}
	vec_each(draft, &joiner.drafts) {
		struct stall *stall = *vec_push(evidence->scope, &device->stalls) = draft->stall;

		*vec_push(evidence->scope, &evidence->subjects) =
			(struct subject){ ON_STALL, device, stall->channel,
					  .episode = &stall->episode, .stall = stall };
	}
	find_loops(&joiner);
	scope_free(evidence->scope, sightings.items);
	scope_free(evidence->scope, joiner.drafts.items);
}
