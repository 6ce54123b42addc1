// SPDX-License-Identifier: GPL-2.0-or-later
#include "evidence/stall_facts.h"

#include "evidence/coverage.h"
#include "evidence/log.h"
#include "evidence/queued.h"
#include "evidence/words.h"

#define TRANSMIT_LINES                                                                             \
	(HANG_LINES | RESET_LINES | LINK_LINES | LOGGED(LOG_DEVICE_ERROR) | LOGGED(LOG_IRQ_LOST) | \
	 LOGGED(LOG_PAUSED))

static struct maybe count_polls(const struct evidence *evidence,
				const struct device_evidence *device, const struct stall *stall,
				const struct outstanding *packets)
{
	const struct napi_evidence *napi = stall->channel->napi;
	uint64_t since = stall->episode.began.time;

	if (!napi || !sees(evidence, KIND(EV_POLL), device->state->name))
		return UNKNOWN;
	if (packets && packets->until != NO_TIME)
		return packets->polls ? known(packets->polls) : UNKNOWN;

	/* The poll that made the last completion is logged after it. */
	uint64_t count = recent_count_after(&napi->activity->polls, since);

	return known(count - (count && count < RECENT_TIMES && packets && since == packets->after));
}

static struct maybe count_interrupts(const struct device_evidence *device,
				     const struct stall *stall, const struct outstanding *packets)
{
	const struct channel *channel = stall->channel;

	vec_each(irq, &device->irqs)
		if (!irq->traced && (!channel->irq || channel->irq == irq))
			return UNKNOWN;
	if (!device->irqs.count)
		return UNKNOWN;
	if (packets && packets->until != NO_TIME)
		return known(packets->interrupts);
	return known(recent_count_after(interrupts_of(device->activity, channel),
					stall->episode.began.time));
}

static const char *say_count(struct scope *scope, uint64_t count, const char *what)
{
	if (!count)
		return scope_printf(scope, "no %s", what);
	return scope_printf(scope, "%" PRIu64 "%s %s%s", count,
			    count == RECENT_TIMES ? " or more" : "", what, plural(count));
}

/* The device's other vectors may have fired all along. */
static const char *say_vector(struct scope *scope, const struct device_evidence *device,
			      const struct channel *channel)
{
	if (!channel->irq || device->irqs.count == 1)
		return "";
	return scope_printf(scope, " on irq %d (%s)", channel->irq->state->number,
			    channel->irq->state->name);
}

static void describe_meanwhile(struct evidence *evidence, const struct device_evidence *device,
			       struct stall *stall, const struct outstanding *packets)
{
	const struct coverage *coverage = &evidence->coverage;
	struct scope *scope = evidence->scope;
	struct lines signs = { 0 };

	/* The counts run to the end of the trace, so the stall must too. */
	if (coverage->damaged || !(packets || stall->episode.last >= coverage->last_event) ||
	    !is_long(evidence, elapsed(stall->episode.began.time, coverage->last_event)))
		return;
	stall->polls = count_polls(evidence, device, stall, packets);
	stall->interrupts = count_interrupts(device, stall, packets);
	if (!is_long(evidence, silent_for(evidence, stall->episode.began.time))) {
		stall->polls.known &= stall->polls.value != 0;
		stall->interrupts.known &= stall->interrupts.value != 0;
	}
	if (stall->interrupts.known)
		lines_add(scope, &signs, "%s%s",
			  say_count(scope, stall->interrupts.value, "interrupt"),
			  say_vector(scope, device, stall->channel));
	if (stall->polls.known)
		*vec_push(scope, &signs) = say_count(scope, stall->polls.value, "poll");
	if (signs.count)
		facts_add(scope, &stall->episode.facts, FROM_TRACE, "meanwhile: %s%s",
			  lines_join(scope, &signs, signs.count),
			  stall->polls.value && packets ? ", and nothing was cleaned" : "");
	if (!packets || !known_zero(stall->interrupts))
		return;
	stall->cleaned_without_irq = packets->ended_in_softirq && !packets->outlived_timeout;
	stall->worked_without_irq = is_longish(
		evidence,
		elapsed(known_max(recent_last(interrupts_of(device->activity, stall->channel)),
				  coverage->from),
			packets->after));
}

static void describe_packets(struct evidence *evidence, const struct device_evidence *device,
			     struct stall *stall, const struct outstanding *packets)
{
	const struct tx_queue *queue = stall->channel->queue;
	struct facts *facts = &stall->episode.facts;
	struct scope *scope = evidence->scope;

	/* Packets that are done, and whose free is deferred, look stuck beside bytes that leaked.
	 */
	stall->packets_in_flight = !evidence->activity->frees_are_deferred ||
				   stall->episode.ending != ONGOING ||
				   queue->bytes_in_flight.value < 2 * packets->bytes;
	stall->first_has_gso = packets->first.offload.gso_size;
	stall->sends_cleaned_nothing =
		(device->state->hardware.traits & CLEANS_ON_SEND) &&
		is_longish(evidence, elapsed(outstanding_since(packets), packets->newest));
	facts_add(scope, facts, FROM_TRACE,
		  "%s%s; then %" PRIu64 " packet%s stayed in the driver, the last sent at %s",
		  packets->after == NO_TIME ? "no earlier completion in the trace"
					    : "last completion ",
		  packets->after == NO_TIME ? "" : say_time(packets->after).text, packets->count,
		  plural(packets->count), say_time(packets->newest).text);
	describe_first_packet(evidence, device, stall, packets);
	if (packets->until != NO_TIME)
		facts_add(scope, facts, FROM_TRACE, "the driver freed the first at %s",
			  say_time(packets->until).text);
}

static void describe_trace(struct evidence *evidence, const struct device_evidence *device,
			   struct stall *stall, const struct outstanding *packets)
{
	const struct channel *channel = stall->channel;
	const struct queue_activity *traced = channel->activity;
	const struct coverage *coverage = &evidence->coverage;
	bool at_the_end = stall->episode.ending != OVER && stall->episode.last >= coverage->until;

	if (packets)
		describe_packets(evidence, device, stall, packets);
	stall->all_completed =
		!packets && at_the_end && traced && traced->completions &&
		!traced->in_flight.count && traced->last_completed_send == traced->last_send &&
		traced->last_send >= coverage->from &&
		is_long(evidence, channel->traced_backlog_for) && sees(evidence, FREE_KINDS, NULL);
	if (stall->all_completed)
		facts_add(evidence->scope, &stall->episode.facts, FROM_TRACE,
			  "the driver completed all that it was given, the last at %s",
			  say_time(traced->last_completion).text);
	describe_meanwhile(evidence, device, stall, packets);
	if (at_the_end && is_long(evidence, channel->traced_backlog_for))
		facts_add(evidence->scope, &stall->episode.facts, FROM_TRACE, "%s",
			  say_backlog(evidence, channel));
}

void stall_describe(struct evidence *evidence, const struct device_evidence *device,
		    struct stall *stall, const struct outstanding *packets)
{
	const struct channel *channel = stall->channel;
	struct episode *episode = &stall->episode;
	uint64_t from = elapsed(episode->began.slack, episode->began.time);
	/* A driver explains a timeout, and brings its link back, a moment after it. */
	uint64_t until = episode->ending == ONGOING ? NO_TIME : episode->last + NS_PER_SEC;

	if (channel && evidence->activity)
		describe_trace(evidence, device, stall, packets);
	if (channel && episode->ending == ONGOING) {
		describe_queue(evidence, &episode->facts, channel);
		if (!packets)
			describe_first_packet(evidence, device, stall, NULL);
		episode->sources |= channel->waiting ? SOURCE(FROM_STATE) : 0;
	}
	if (stall->never_recovered)
		facts_add(evidence->scope, &episode->facts, FROM_STATE,
			  "the device has not come back: %s",
			  say_out_of_order(evidence->scope, device->state));
	else if (episode->ending == END_UNKNOWN && stall->reset_at != NO_TIME)
		facts_add(evidence->scope, &episode->facts, FROM_STATE,
			  "no packet is known to have been sent since the reset at %s",
			  say_time(stall->reset_at).text);
	log_quote(evidence->scope, &episode->facts, &device->log, TRANSMIT_LINES,
		  channel ? channel->queue->index : NO_INDEX, from, until);
	stall->logged_lost_irq = log_first(&device->log, LOGGED(LOG_IRQ_LOST), from, until);
	stall->logged_pause = log_first(&device->log, LOGGED(LOG_PAUSED), from, until);
	vec_each(step, &device->counters)
		if (step->time > from && step->time <= until)
			stall->pause_frames += step->rx_pause;
}
