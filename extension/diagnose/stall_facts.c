// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/stall_facts.h"

#include "analysis/coverage.h"
#include "analysis/tx_summary.h"
#include "diagnose/describe.h"

#define TRANSMIT_LINES                                                                             \
	(HANG_LINES | RESET_LINES | LINK_LINES | LOGGED(LOG_DEVICE_ERROR) | LOGGED(LOG_IRQ_LOST) | \
	 LOGGED(LOG_PAUSED))

static struct maybe count_polls(const struct host *host, const struct stall *stall)
{
	const struct outstanding *packets = stall->packets;
	const struct host_napi *napi = stall->channel->napi;

	if (!napi || !sees(host, KIND(EV_POLL), stall->device->state->name))
		return UNKNOWN;
	if (packets && packets->until != NO_TIME)
		return packets->polls ? known(packets->polls) : UNKNOWN;

	uint64_t count = recent_count_after(&napi->activity->polls, stall->episode.began);

	/* The poll that made the last completion is logged after it. */
	return known(count - (count && count < RECENT_TIMES && packets &&
			      stall->episode.began == packets->after));
}

static struct maybe count_interrupts(const struct host *host, const struct stall *stall)
{
	const struct channel *channel = stall->channel;

	vec_each(irq, &stall->device->irqs)
		if ((!channel->irq || channel->irq == irq) && !sees_interrupts(host, irq))
			return UNKNOWN;
	if (!stall->device->irqs.count)
		return UNKNOWN;
	if (stall->packets && stall->packets->until != NO_TIME)
		return known(stall->packets->interrupts);
	return known(recent_count_after(interrupts_of(stall->device->activity, channel),
					stall->episode.began));
}

static const char *format_count(struct scope *scope, uint64_t count, const char *what)
{
	if (!count)
		return scope_printf(scope, "no %s", what);
	return scope_printf(scope, "%" PRIu64 "%s %s%s", count,
			    count == RECENT_TIMES ? " or more" : "", what, plural(count));
}

static void take_meanwhile(const struct host *host, struct stall *stall)
{
	const struct coverage *coverage = &host->coverage;
	const struct outstanding *packets = stall->packets;
	const struct host_irq *irq = stall->channel->irq;
	struct scope *scope = host->scope;
	struct lines signs = { 0 };

	/* The counts run to the end of the trace, so the stall must too, and be one wait. */
	if (coverage->damaged || !(packets || stall->episode.last >= coverage->last_event) ||
	    !spans_stall(host, stall->episode.began, coverage->last_event) ||
	    (stall->resets.count && stall->reaches_dump))
		return;
	stall->polls = count_polls(host, stall);
	stall->interrupts = count_interrupts(host, stall);
	if (!surely(is_stall(host, silent_for(host, stall->episode.began)))) {
		stall->polls.known &= stall->polls.value != 0;
		stall->interrupts.known &= stall->interrupts.value != 0;
	}
	/* The device's other vectors may have fired all along. */
	if (stall->interrupts.known)
		lines_add(scope, &signs, "%s%s",
			  format_count(scope, stall->interrupts.value, "interrupt"),
			  irq && stall->device->irqs.count > 1
				  ? scope_printf(scope, " on irq %d (%s)", irq->state->number,
						 irq->state->name)
				  : "");
	if (stall->polls.known)
		*vec_push(scope, &signs) = format_count(scope, stall->polls.value, "poll");
	if (signs.count)
		facts_add(scope, &stall->facts, FROM_TRACE, "meanwhile: %s%s",
			  lines_join(scope, &signs, SIZE_MAX),
			  stall->polls.value && packets ? ", and nothing was cleaned" : "");
	if (!packets || !known_zero(stall->interrupts))
		return;

	uint64_t last_irq =
		known_max(recent_last(interrupts_of(stall->device->activity, stall->channel)),
			  coverage->from);

	stall->cleaned_without_irq = packets->ended_in_softirq && !packets->outlived_timeout;
	stall->worked_without_irq = packets->after != NO_TIME && last_irq <= packets->after &&
				    packets->after - last_irq >= long_wait(&host->thresholds);
}

static void take_packets(const struct host *host, struct stall *stall)
{
	const struct outstanding *packets = stall->packets;
	const struct queued_skbs *skbs = &stall->channel->skbs;
	struct trace *trace = host->activity->trace;
	struct scope *scope = host->scope;
	bool is_in_ring = stall->episode.ending == ONGOING && packets->first.address == skbs->first;
	const char *whose =
		tx_say_whose(trace, &packets->first, is_in_ring ? skbs->first_stream : NULL);
	const char *difference = tx_difference(scope, &packets->before, &packets->first);

	/*
	 * A deferred free delays consume_skb, so sent skbs look in flight. If BQL counts twice
	 * their bytes, suspect a BQL leak.
	 */
	stall->packets_in_flight =
		!host->activity->frees_are_deferred || stall->episode.ending != ONGOING ||
		stall->channel->queue->bytes_in_flight.value < 2 * packets->bytes;
	stall->first_has_gso = packets->first.offload.gso_size;
	stall->sends_cleaned_nothing = (stall->device->state->hardware.traits & CLEANS_ON_SEND) &&
				       elapsed(outstanding_since(packets), packets->newest) >=
					       long_wait(&host->thresholds);
	facts_add(scope, &stall->facts, FROM_TRACE,
		  "%s%s; then %" PRIu64 " packet%s stayed in the driver, the last sent at %s",
		  packets->after == NO_TIME ? "no earlier completion in the trace"
					    : "last completion ",
		  packets->after == NO_TIME ? "" : format_time(packets->after).text, packets->count,
		  plural(packets->count), format_time(packets->newest).text);
	facts_add(scope, &stall->facts, FROM_TRACE, "first stuck packet: %s%s%s",
		  tx_describe(trace, &packets->first), whose ? ", " : "", whose ? whose : "");
	if (difference)
		facts_add(scope, &stall->facts, FROM_TRACE, "%s", difference);
	if (packets->until != NO_TIME)
		facts_add(scope, &stall->facts, FROM_TRACE, "the driver freed the first at %s",
			  format_time(packets->until).text);
}

static void take_trace(const struct host *host, const struct txq *txq, struct stall *stall)
{
	const struct queue_activity *traced = stall->channel->activity;
	const struct coverage *coverage = &host->coverage;
	bool has_backlog = stall->episode.ending != OVER &&
			   stall->episode.last >= coverage->until &&
			   surely(is_stall(host, txq->in_qdisc_for));

	if (stall->packets)
		take_packets(host, stall);
	stall->all_completed = !stall->packets && has_backlog && traced && traced->completions &&
			       !traced->in_flight.count &&
			       traced->last_completed_send == traced->last_send &&
			       traced->last_send >= coverage->from && sees(host, FREE_KINDS, NULL);
	if (stall->all_completed)
		facts_add(host->scope, &stall->facts, FROM_TRACE,
			  "the driver completed all that it was given, the last at %s",
			  format_time(traced->last_completion).text);
	take_meanwhile(host, stall);
	if (has_backlog)
		facts_add(host->scope, &stall->facts, FROM_TRACE,
			  "%" PRIu64 " queued packet%s never reached the driver, which got none "
			  "after %s",
			  txq->traced_in_qdisc, plural(txq->traced_in_qdisc),
			  format_time(elapsed(txq->in_qdisc_for.min, coverage->until)).text);
	if (stall->traced_timeouts.count)
		facts_add(host->scope, &stall->facts, FROM_TRACE,
			  "%" PRIu64 " transmit timeout%s, the first at %s",
			  stall->traced_timeouts.count, plural(stall->traced_timeouts.count),
			  format_time(stall->traced_timeouts.from).text);
}

static void take_state(const struct host *host, struct stall *stall)
{
	const struct queued_skbs *skbs = &stall->channel->skbs;

	describe_queue(host->scope, &stall->facts, stall->channel);
	stall->episode.sources |= stall->channel->has_work ? SOURCE(FROM_STATE) : 0;
	if (!skbs->first || stall->in_qdisc || stall->never_recovered ||
	    (stall->packets && stall->packets->first.address == skbs->first))
		return;
	stall->first_has_gso = skbs->first_has_gso;
	facts_add(host->scope, &stall->facts, FROM_RING, "first %s: %s",
		  stall->packets || stall->resets.count ? "in the ring" : "stuck packet",
		  skbs->first_text);
}

void stall_find_facts(const struct host *host, const struct txq *txq, struct stall *stall)
{
	const struct host_device *device = stall->device;
	const struct episode *episode = &stall->episode;
	uint64_t from = elapsed(episode->clock_error, episode->began);
	/* A driver explains a timeout, and brings its link back, a moment after it. */
	uint64_t until = episode->ending == ONGOING ? NO_TIME : episode->last + NS_PER_SEC;

	if (txq && host->activity)
		take_trace(host, txq, stall);
	if (txq && episode->ending == ONGOING)
		take_state(host, stall);
	if (stall->never_recovered)
		facts_add(host->scope, &stall->facts, FROM_STATE,
			  "the device has not come back: %s",
			  format_out_of_order(host->scope, device->state));
	else if (episode->ending == END_UNKNOWN && stall->resets.count &&
		 !host->state->target->has_no_state)
		facts_add(host->scope, &stall->facts, FROM_STATE,
			  "no packet is known to have been sent since the reset at %s",
			  format_time(stall_last_reset(stall)).text);
	describe_log(host->scope, &stall->facts, &device->log, TRANSMIT_LINES,
		     txq ? txq->channel->queue->index : NO_INDEX, from, until);
	stall->logged_lost_irq = log_first(&device->log, LOGGED(LOG_IRQ_LOST), from, until);
	stall->logged_pause = log_first(&device->log, LOGGED(LOG_PAUSED), from, until);
	vec_each(step, &device->counters)
		if (step->time > from && step->time <= until)
			stall->pause_frames += step->rx_pause;
}
