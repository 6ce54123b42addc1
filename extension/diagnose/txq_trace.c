// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/txq_trace.h"

#include "analysis/coverage.h"
#include "analysis/log.h"

struct reading {
	const struct host *host;
	const struct host_device *device;
	const struct channel *channel;
	struct txq *txq;
	struct txq_inputs *inputs;
};

static struct txq_input *add(struct reading *reading, enum txq_event event, uint64_t from,
			     uint64_t last)
{
	*vec_push(reading->host->scope, reading->inputs) =
		(struct txq_input){ event, FROM_TRACE, from, last,
				    .clock_error = reading->host->coverage.clock_error };
	return vec_last(reading->inputs);
}

static bool is_long_wait(const struct host *host, uint64_t from, uint64_t until)
{
	return until != NO_TIME && from <= until && until - from >= long_wait(&host->thresholds);
}

static bool lost_carrier_between(const struct reading *reading, uint64_t from, uint64_t until)
{
	const struct host *host = reading->host;
	/* A driver takes a moment to notice. */
	uint64_t margin = host->thresholds.stall + host->coverage.clock_error;

	return log_first(&reading->device->log, LOGGED(LOG_LINK_DOWN),
			 host->coverage.offset_known ? elapsed(margin, from) : 0, until + margin);
}

/* Whether the driver frees each packet soon after sending, even if no other follows. */
static bool cleans_promptly(const struct reading *reading)
{
	unsigned traits = reading->device->state->hardware.traits;

	return !(traits & LAZY_TX_CLEAN) &&
	       (reading->channel->queue->bytes_in_flight.known || (traits & PROMPT_TX_CLEAN));
}

static void take_long_wait(struct reading *reading, const struct outstanding *packets)
{
	uint64_t since = outstanding_since(packets), until = packets->until;
	struct txq_input *input = add(reading, TX_WAITING, since, until);
	/* A reset frees packets too, which is no progress. */
	bool by_reset = packets->outlived_timeout || log_first(&reading->device->log, RESET_LINES,
							       since, until + input->clock_error);

	input->packets = packets;
	input->is_exact = packets->after != NO_TIME;
	input->unconfirmed = !packets->outlived_timeout &&
			     (!cleans_promptly(reading) || !sees(reading->host, FREE_KINDS, NULL) ||
			      lost_carrier_between(reading, since, until));
	add(reading, by_reset ? TX_RESET : TX_COMPLETED, until, until)->is_exact = true;
	if (packets->progress_before != NO_TIME)
		add(reading, TX_COMPLETED, packets->progress_before, packets->progress_before);
}

static bool sent_after_trace(const struct host *host, const struct channel *channel)
{
	const struct coverage *coverage = &host->coverage;
	uint64_t margin =
		coverage->clock_error + episode_of_age(host, channel->idle_for).clock_error;

	return coverage->offset_known && !host->activity->trace->buffer->recording.value &&
	       surely_not(older_than(channel->idle_for,
				     elapsed(coverage->last_event + 2 * margin, host->end)));
}

/*
 * How many of the newest packets the ring or BQL shows to be in the driver still; 0 if none fit.
 * `traced` has no channel if its events may be those of the same name in another netns.
 */
static size_t count_confirmed(const struct reading *reading, const struct queue_activity *traced)
{
	const struct channel *channel = reading->channel;
	uint64_t wanted = channel->queue->bytes_in_flight.value, oldest = channel->skbs.first;
	uint64_t bytes = 0, spare = 0;
	size_t total = traced->in_flight.count, fitting = 0;
	/*
	 * Packets of one size are common, so equal bytes prove nothing once the queue has moved.
	 * Stopping a queue sets trans_start too, so that alone does not discredit its own packets.
	 */
	bool bytes_tell = !sent_after_trace(reading->host, channel) ||
			  (traced->channel && queue_is_stopped(channel->queue));

	for (size_t count = 1; count <= total; count++) {
		const struct tx_packet *packet = &traced->in_flight.items[total - count];
		bool is_foreign = !traced->channel && oldest && packet->address != oldest;

		bytes += packet->len;
		spare += tx_most_uncounted(packet);
		if (bytes_tell && !is_foreign && wanted >= bytes && wanted <= bytes + spare)
			fitting = count;
		/* An address is soon used again, so the ring must have room for all that follow. */
		if (oldest && packet->address == oldest && !wanted && channel->ring &&
		    count <= channel->ring->outstanding.value)
			return count;
	}
	return fitting;
}

/*
 * The packets that the trace left in the driver. Those that may be another device's, or whose free
 * may have been overwritten, count only as far as the state confirms them.
 */
static struct outstanding *left_in_flight(const struct reading *reading,
					  const struct queue_activity *traced, bool *confirmed)
{
	struct outstanding *packets = scope_new(reading->host->scope, struct outstanding);
	size_t total = traced->in_flight.count, count = count_confirmed(reading, traced);

	packets->after = traced->channel ? traced->last_completion : NO_TIME;
	packets->until = NO_TIME;
	packets->before = traced->completed;
	for (size_t i = 0; i < total; i++) {
		const struct tx_packet *packet = &traced->in_flight.items[i];
		bool is_sure = traced->channel && !packet->uncovered;

		if (count && (!is_sure || reading->host->coverage.current) ? i >= total - count
									   : is_sure)
			outstanding_add(packets, packet);
	}
	*confirmed = count && packets->count == count;
	return packets;
}

/* Many frees leave no event, so with no word from the state the trace must make a strong case. */
static bool trace_alone_shows_stall(const struct reading *reading,
				    const struct outstanding *packets)
{
	const struct host *host = reading->host;
	const struct net_device *device = reading->device->state;
	uint64_t since = outstanding_since(packets);

	/* A lost carrier empties the qdisc, and a driver that frees late does not stop its queue.
	 */
	if (host->state->target->has_no_state) {
		const struct device_activity *activity = reading->device->activity;
		struct streak backlog =
			activity->backlog.count ? activity->backlog : activity->unsent;

		return packets->after != NO_TIME && packets->count >= 2 && backlog.count >= 2 &&
		       device->queues.count == 1 && sees_sends(host, device) &&
		       is_long_wait(host, known_max(backlog.from, packets->newest),
				    host->coverage.until);
	}
	if ((host->coverage.current && !is_unsure(reading->channel->in_flight)) ||
	    !device_should_work(device) || packets->after == NO_TIME || packets->count < 2 ||
	    lost_carrier_between(reading, since, host->coverage.last_event))
		return false;
	if (cleans_promptly(reading))
		return true;
	if (device->hardware.traits & CLEANS_ON_SEND)
		return is_long_wait(host, since, packets->newest);
	return !(device->hardware.traits & LAZY_TX_CLEAN) &&
	       spans_stall(host, since, packets->newest);
}

static void take_in_flight(struct reading *reading, const struct queue_activity *traced)
{
	const struct host *host = reading->host;
	const struct coverage *coverage = &host->coverage;
	const struct channel *channel = reading->channel;
	bool confirmed;
	const struct outstanding *packets = left_in_flight(reading, traced, &confirmed);
	uint64_t since = outstanding_since(packets);
	bool timed_out = traced->timeouts.count && *vec_last(&traced->timeouts) >= since;
	bool restarted = log_first(&reading->device->log, RESET_LINES | LINK_LINES, since, NO_TIME);
	/*
	 * The state shows that the queue has not moved since the trace ended. A busy queue may by
	 * chance have the same bytes in flight, but its packets did not wait long in the trace.
	 */
	bool unchanged =
		!restarted && channel->has_work &&
		((confirmed && is_long_wait(host, since, coverage->last_event)) ||
		 (coverage->offset_known && is_dated(channel->idle_for) &&
		  surely(older_than(channel->idle_for, elapsed(coverage->until, host->end)))));
	/* A reset comes so soon after its timeout that only a trace that ran on can miss none. */
	bool seen_to_the_end = coverage->current && !restarted &&
			       (!timed_out || host->activity->trace->buffer->recording.value) &&
			       (channel->has_work || (is_unsure(channel->in_flight) &&
						      device_should_work(reading->device->state)));
	uint64_t last =
		unchanged && coverage->offset_known
			? host->end
			: known_max(coverage->until, confirmed ? coverage->last_event : NO_TIME);

	if (!packets->count || last == NO_TIME)
		return;
	if (coverage->current) {
		reading->txq->traced_in_driver = packets->count;
		reading->txq->in_driver_for = exact_age(elapsed(since, last));
	}
	if (!confirmed && !spans_stall(host, since, last))
		return;

	struct txq_input *input = add(reading, TX_WAITING, since, last);

	input->packets = packets;
	input->is_exact = packets->after != NO_TIME || confirmed;
	input->reaches_dump = unchanged || seen_to_the_end;
	input->unconfirmed =
		!spans_stall(host, since, last) || !((input->reaches_dump && channel->has_work) ||
						     trace_alone_shows_stall(reading, packets));
}

/* The trace may have begun after the stall did, and then shows only that nothing was sent. */
static void take_backlog(struct reading *reading, const struct device_activity *device)
{
	const struct host *host = reading->host;
	const struct channel *channel = reading->channel;
	const struct queue_activity *traced = channel->activity;
	struct streak backlog = device->backlog.count ? device->backlog : device->unsent;
	uint64_t since =
		known_max(traced ? known_max(traced->last_send, traced->last_completion) : NO_TIME,
			  backlog.from);

	if (!backlog.count || !sees_sends(host, reading->device->state))
		return;
	reading->txq->traced_in_qdisc = backlog.count;
	reading->txq->in_qdisc_for = silent_for(host, since);
	/* A shaper would explain it as well, unless the queue has long been stopped. */
	if (!queue_is_stopped(channel->queue) || !channel->has_work ||
	    !surely(is_stall(host, reading->txq->in_qdisc_for)) ||
	    !(qdisc_conserves_work(&channel->queue->qdisc) ||
	      surely(older_than(channel->idle_for, long_wait(&host->thresholds)))))
		return;

	struct txq_input *input = add(reading, TX_WAITING, since, host->coverage.until);

	input->reaches_dump = host->coverage.current;
	input->is_exact = traced && traced->last_completion != NO_TIME && !traced->in_flight.count;
}

void txq_take_trace(const struct host *host, const struct host_device *device, struct txq *txq,
		    struct txq_inputs *inputs)
{
	const struct channel *channel = txq->channel;
	struct reading reading = { host, device, channel, txq, inputs };
	const struct device_activity *ambiguous = ambiguous_activity(host, device->state);
	const struct queue_activity *traced = channel->activity;
	const struct queue_activity *shared =
		ambiguous ? vec_get(&ambiguous->queues, (size_t)channel->queue->index + 1) : NULL;

	if (traced && traced->in_flight.count)
		take_in_flight(&reading, traced);
	else if (shared && channel->has_work)
		take_in_flight(&reading, shared);
	if (device->activity)
		take_backlog(&reading, device->activity);
	if (!traced)
		return;
	vec_each(packets, &traced->long_waits)
		take_long_wait(&reading, packets);
	vec_each(time, &traced->timeouts) {
		*vec_push(host->scope, inputs) = watchdog_timeout(device->state, FROM_TRACE, *time);
		vec_last(inputs)->clock_error = host->coverage.clock_error;
	}
	if (traced->last_progress == NO_TIME)
		return;
	if (inputs->count)
		add(&reading, TX_COMPLETED, traced->last_progress, traced->last_progress);
	txq->seen_completing =
		host->coverage.current && sees_sends(host, device->state) &&
		sees(host, FREE_KINDS, NULL) &&
		(txq->in_driver_for.min < long_wait(&host->thresholds) ||
		 ((device->state->hardware.traits & LAZY_TX_CLEAN) && txq->traced_in_driver == 1));
}
