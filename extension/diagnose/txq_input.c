// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/txq_input.h"

#include "analysis/channels.h"
#include "analysis/log.h"
#include "diagnose/describe.h"
#include "diagnose/softirqs.h"
#include "diagnose/txq_trace.h"
#include "diagnose/unfinished.h"

/* The recorder's counters lag behind the device by up to this. */
#define COUNTER_LAG (2 * NS_PER_SEC)

struct sources {
	const struct host *host;
	const struct host_device *device;
	struct txq *txq;
	struct txq_inputs inputs;
};

static struct txq_input *add(struct sources *sources, enum txq_event event, enum source source,
			     uint64_t time)
{
	*vec_push(sources->host->scope, &sources->inputs) =
		(struct txq_input){ event, source, .from = time, .last = time };
	return vec_last(&sources->inputs);
}

static bool is_about(const struct sources *sources, int32_t queue)
{
	if (sources->device->channels.count == 1)
		return sources->txq;
	return queue == (sources->txq ? sources->txq->channel->queue->index : NO_INDEX);
}

static void take_reports(struct sources *sources)
{
	const struct host *host = sources->host;

	vec_each(entry, &sources->device->log) {
		const struct logged *line = *entry;

		if (line->kind == LOG_WATCHDOG && is_about(sources, line->queue))
			*vec_push(host->scope, &sources->inputs) =
				watchdog_timeout(sources->device->state, FROM_LOG, line->time);
		else if ((LOGGED(line->kind) & HANG_LINES) && is_about(sources, line->queue))
			add(sources, TX_TIMEOUT, FROM_LOG, line->time);
	}
	vec_each(report, &sources->device->watcher_reports) {
		if (!is_about(sources, report->queue))
			continue;

		struct txq_input *input = add(sources, TX_WAITING, FROM_RECORDER, report->from);

		input->last = report->until;
		input->clock_error = host->coverage.clock_error;
		input->fact =
			scope_printf(host->scope, "at %s its watcher had seen no progress for %s",
				     format_time(report->until).text,
				     format_duration(report->until - report->from).text);
	}
}

static struct txq_input *add_age(struct sources *sources, enum source source, struct age age)
{
	struct episode episode = episode_of_age(sources->host, age);
	struct txq_input *input = add(sources, TX_WAITING, source, episode.began);

	input->last = episode.last;
	input->clock_error = episode.clock_error;
	input->reaches_dump = true;
	return input;
}

/* A slow link makes packets old too, so their ages mostly date a stall that is known otherwise. */
static void take_skbs(struct sources *sources, const struct channel *channel)
{
	const struct host *host = sources->host;
	const struct queued_skbs *skbs = &channel->skbs;
	struct txq_input *input;

	if (surely(is_stall(host, skbs->in_ring))) {
		input = add_age(sources, FROM_RING, skbs->in_ring);
		input->unconfirmed = !skbs->only_in_ring;
		input->fact =
			scope_printf(host->scope, "TCP sent its first packet in the ring %s ago",
				     format_age(skbs->in_ring).text);
	}
	/*
	 * LLTX drivers do not update trans_start, and a timeout handler may refresh it. Use the
	 * oldest skb in the qdisc.
	 */
	if (queue_is_stopped(channel->queue) && surely(is_stall(host, skbs->in_qdisc)) &&
	    (sources->device->state->lltx || !is_dated(channel->idle_for) ||
	     channel->queue->timeouts.value)) {
		input = add_age(sources, FROM_STATE, skbs->in_qdisc);
		input->unconfirmed = true;
		input->fact =
			scope_printf(host->scope, "the oldest packet in %s has waited for %s",
				     channel->queue->qdisc.kind, format_age(skbs->in_qdisc).text);
	}
}

static void take_work(struct sources *sources, const struct channel *channel)
{
	const struct host *host = sources->host;
	struct age oldest = tick_age(&host->state->dump,
				     channel->ring ? channel->ring->oldest_age : NO_TIME, NULL);

	/* trans_start is set once the driver returns, so it is old while the lock is held. */
	if ((queue_is_stopped(channel->queue) || channel->queue->lock_owner < 0) &&
	    surely(is_stall(host, channel->idle_for)))
		add_age(sources, FROM_STATE, channel->idle_for);
	if (surely(channel->in_flight) && surely(is_stall(host, oldest)))
		add_age(sources, FROM_RING, oldest)->is_exact = true;
	take_skbs(sources, channel);
}

static bool has_stall_at_dump(const struct sources *sources)
{
	vec_each(input, &sources->inputs)
		if (input->reaches_dump && !input->unconfirmed)
			return true;
	return false;
}

/*
 * A slow sender keeps trans_start fresh for as long as a dead queue has room. A CPU that is sending
 * may not have rung the doorbell, and some devices put off their reports while the NAPI polls.
 */
static void take_unfinished(struct sources *sources, const struct channel *channel)
{
	const struct net_device *device = sources->device->state;

	if (!ring_was_left_unfinished(sources->host, device, channel->ring) || device->lltx ||
	    channel->ring->oldest_age != NO_TIME || queue_is_stopped(channel->queue) ||
	    channel->queue->lock_owner >= 0 || shares_rings_with_xdp(device) ||
	    !surely(napi_is_idle(sources->device, channel->napi)) || has_stall_at_dump(sources))
		return;
	add_age(sources, FROM_RING, unknown_age(NULL))->fact =
		"the device ran on after the CPUs stopped, yet finished nothing";
}

/* A qdisc runs with BH disabled, so its mark is stale if no CPU has that. */
static bool is_being_run(const struct host *host, const struct txq *txq)
{
	if (known_zero(txq->channel->queue->qdisc.running))
		return false;
	vec_each(cpu, &host->state->cpus)
		if (!known_zero(cpu->softirqs_disabled) || !known_zero(cpu->in_softirq))
			return true;
	return !txq->channel->queue->qdisc.running.known || host->state->dump.kind == DUMP_LIVE ||
	       !surely(is_stall(host, txq->unsent_for));
}

/* A shared qdisc waits for whichever queue its first packet needs, and counts as txq 0's. */
static void take_qdisc(struct sources *sources, struct txq *txq)
{
	const struct host *host = sources->host;
	const struct tx_queue *queue = txq->channel->queue;
	const struct qdisc *qdisc = &queue->qdisc;

	txq->can_send = qdisc->packets.value && device_should_work(sources->device->state) &&
			known_zero(queue->state) && !(qdisc->shared && queue->index);
	txq->unsent_for = txq->channel->idle_for;
	for (size_t i = 1; txq->can_send && qdisc->shared && i < sources->device->channels.count;
	     i++) {
		txq->can_send = known_zero(sources->device->channels.items[i].queue->state);
		txq->unsent_for =
			shorter_of(txq->unsent_for, sources->device->channels.items[i].idle_for);
	}

	bool traced = host->coverage.current && surely(is_stall(host, txq->in_qdisc_for));

	if (traced)
		txq->unsent_for =
			exact_age(txq->in_qdisc_for.min + elapsed(host->coverage.until, host->end));
	/* A new qdisc clears trans_start, so one of no known age may never have sent. */
	if (!txq->can_send || surely_not(is_stall(host, txq->unsent_for)) ||
	    is_being_run(host, txq) ||
	    (!qdisc->running.value &&
	     (!known_zero(qdisc->scheduled) ||
	      !(qdisc_conserves_work(qdisc) || known_zero(qdisc->timer_armed)))))
		return;
	if (has_stall_at_dump(sources))
		return;

	/* trans_start dates the last send, and the backlog may have come long after that. */
	struct txq_input *input = add_age(sources, traced ? FROM_TRACE : FROM_STATE,
					  traced ? txq->unsent_for : unknown_age(NULL));

	input->in_qdisc = true;
	input->is_exact = traced;
}

static void take_progress_and_resets(struct sources *sources)
{
	const struct host_device *device = sources->device;
	const struct logged *reset = log_last(&device->log, RESET_LINES, 0, NO_TIME);

	vec_each(line, &device->log) {
		if ((*line)->kind == LOG_RESET || (*line)->kind == LOG_HANG_AND_RESET)
			add(sources, TX_RESET, FROM_LOG, (*line)->time);
		else if (LOGGED((*line)->kind) & (RESET_LINES | LINK_LINES))
			add(sources, TX_RESTART, FROM_LOG, (*line)->time);
	}
	/* A reset clears BQL's count of completed bytes, so any that it has came after the last. */
	if (reset && sources->txq && device_should_work(device->state) &&
	    sources->txq->channel->queue->bql_completed.value)
		add(sources, TX_COMPLETED, FROM_STATE, reset->time + 1);
	vec_each(step, &device->counters)
		if (step->tx_packets && device->channels.count == 1)
			add(sources, TX_COMPLETED, FROM_RECORDER, elapsed(COUNTER_LAG, step->time));
}

static int by_start(const void *a, const void *b)
{
	const struct txq_input *first = a, *second = b;
	int order = compare_u64(first->from, second->from);

	if (!order)
		order = compare_u64(first->event, second->event);
	if (!order)
		order = compare_u64(first->last, second->last);
	return order ? order : compare_u64(first->source, second->source);
}

struct txq_inputs txq_inputs(const struct host *host, const struct host_device *device,
			     struct txq *txq)
{
	struct sources sources = { host, device, txq, { 0 } };

	take_reports(&sources);
	if (txq && txq->channel->has_work)
		take_work(&sources, txq->channel);
	if (txq && host->activity)
		txq_take_trace(host, device, txq, &sources.inputs);
	if (txq && txq->channel->has_work)
		take_unfinished(&sources, txq->channel);
	if (txq)
		take_qdisc(&sources, txq);
	if (sources.inputs.count)
		take_progress_and_resets(&sources);
	vec_sort(&sources.inputs, by_start);
	return sources.inputs;
}
