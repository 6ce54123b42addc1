// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/txq.h"

#include "analysis/log.h"
#include "diagnose/stall_cause.h"
#include "diagnose/stall_facts.h"
#include "diagnose/threshold.h"
#include "diagnose/txq_input.h"

THRESHOLD(periods_after_reset, 6, COUNT,
	  "a hang that is reported again within this many watchdog periods of a reset, with no "
	  "progress between, is the same stall");

struct machine {
	const struct host *host;
	const struct host_device *device;
	const struct channel *channel;
	struct device_stalls *stalls;
	enum {
		TXQ_MOVING, /* or idle, or not seen: none of them is a stall */
		TXQ_STALLED,
		TXQ_RESETTING
	} state;
	struct stall *stall;
	uint64_t completed_at;
};

/* The longest pause between two reports of one stall. */
static uint64_t report_pause(const struct machine *machine)
{
	uint64_t stall = machine->host->thresholds.stall;

	return known_max(machine->device->state->watchdog_period, 2 * stall) + stall;
}

static void end_stall(struct machine *machine, enum ending ending, uint64_t until)
{
	struct episode *episode = &machine->stall->episode;

	if (machine->state == TXQ_RESETTING) {
		until = known_max(until, stall_last_reset(machine->stall));
		episode->last = known_max(episode->last, until);
	}
	episode->ending = ending;
	episode->until = ending == OVER && until >= episode->last ? until : NO_TIME;
	/* With an unknown offset the trace's times are only bounds, and its span must not grow. */
	if (ending == ONGOING && (machine->host->coverage.offset_known || !machine->stall->packets))
		episode->last = known_max(episode->last, machine->host->end);
	*vec_push(machine->host->scope, &machine->stalls->all) = machine->stall;
	machine->stall = NULL;
	machine->state = TXQ_MOVING;
}

/* Some drivers reset a queue that timed out without a word, but that clears BQL's count. */
static bool was_reset_in_vain(const struct machine *machine)
{
	const struct channel *channel = machine->channel;

	return machine->stall->timed_out && channel && channel->queue->bytes_in_flight.value &&
	       known_zero(channel->queue->bql_completed);
}

/* A stall is reported again and again while it lasts, so a long silence means that it ended. */
static bool is_new_stall(const struct machine *machine, const struct txq_input *input)
{
	const struct host *host = machine->host;
	const struct stall *stall = machine->stall;
	uint64_t period =
		known_max(machine->device->state->watchdog_period, host->thresholds.stall);

	if (input->from < stall->episode.last || stall->reaches_dump)
		return !stall->confirmed && input->in_qdisc;
	if (!stall->confirmed || input->in_qdisc)
		return true;
	if (machine->state == TXQ_RESETTING || (input->reaches_dump && was_reset_in_vain(machine)))
		return elapsed(known_max(stall->episode.last, stall_last_reset(stall)),
			       min_u64(input->from, host->end)) >
		       threshold(host, periods_after_reset) * period;
	/* With no reset between, a later start shows that the earlier packets were completed. */
	return input->is_exact || input->from - stall->episode.last > report_pause(machine);
}

static void take_wait(struct machine *machine, const struct txq_input *input)
{
	const struct host *host = machine->host;

	if (machine->stall && is_new_stall(machine, input))
		end_stall(machine, OVER, NO_TIME);
	if (!machine->stall) {
		machine->stall = scope_new(host->scope, struct stall);
		*machine->stall = (struct stall){ machine->device, machine->channel,
						  .episode = UNDATED, .in_qdisc = input->in_qdisc };
	}

	struct stall *stall = machine->stall;
	struct episode *episode = &stall->episode;

	/* The trace is finer than jiffies, which the driver may also read a little early. */
	if (episode->began == NO_TIME ||
	    (input->is_exact && (episode->maybe_earlier || input->packets) &&
	     input->from - episode->began < long_wait(&host->thresholds))) {
		episode->began = input->from;
		episode->clock_error = input->clock_error;
		episode->maybe_earlier = input->from != NO_TIME &&
					 (!input->is_exact || (input->source == FROM_TRACE &&
							       !host->coverage.offset_known));
	}
	episode->last = known_max(episode->last, input->last);
	episode->sources |= SOURCE(input->source);
	stall->confirmed |= !input->unconfirmed;
	stall->reaches_dump |= input->reaches_dump;
	stall->timed_out |= input->by_watchdog;
	if (input->packets && (!stall->packets || input->reaches_dump))
		stall->packets = input->packets;
	if (input->fact)
		*vec_push(host->scope, &stall->facts) = (struct fact){ input->source, input->fact };
	if (input->by_watchdog && input->source == FROM_TRACE)
		streak_add(&stall->traced_timeouts, input->last);
	machine->state = TXQ_STALLED;
}

static void take_reset(struct machine *machine, const struct txq_input *input)
{
	struct stall *stall = machine->stall;
	uint64_t previous = stall_last_reset(stall);

	if (input->event == TX_RESET &&
	    elapsed(stall->episode.last, input->from) <= report_pause(machine)) {
		/* The log announces a reset, and a moment later the trace sees it free the skbs. */
		if (previous == NO_TIME || spans_stall(machine->host, previous, input->from))
			(void)vec_push(machine->host->scope, &stall->resets);
		*vec_last(&stall->resets) = input->from;
	}
	/* Work that is seen waiting after this is what the reset has yet to clear. */
	if (input->from >= stall->episode.last)
		machine->state = TXQ_RESETTING;
}

/* A timeout or old work opens a stall. Only progress ends it, and a reset does not. */
static void txq_step(struct machine *machine, const struct txq_input *input)
{
	switch (input->event) {
	case TX_COMPLETED:
		machine->completed_at = input->is_exact ? input->from + input->clock_error : 0;
		if (machine->stall && !machine->stall->reaches_dump &&
		    input->from >= machine->stall->episode.last)
			end_stall(machine, OVER, input->is_exact ? input->from : NO_TIME);
		return;
	case TX_TIMEOUT:
		/* The log's report of a stall that the trace saw end may seem to follow that end.
		 */
		if (machine->stall || input->last >= machine->completed_at)
			take_wait(machine, input);
		return;
	case TX_WAITING:
		return take_wait(machine, input);
	case TX_RESET:
	case TX_RESTART:
		if (machine->stall)
			take_reset(machine, input);
	}
}

static bool state_shows_progress(const struct machine *machine, const struct channel *channel)
{
	const struct tx_queue *queue = channel->queue;
	const struct stall *stall = machine->stall;
	struct age quiet_for =
		age_of(machine->host, known_max(stall->episode.last, stall_last_reset(stall)));

	/* A reset clears BQL's count, and without one nothing but progress empties a queue. */
	if (device_should_work(machine->device->state) && queue->bql_completed.value &&
	    (stall->resets.count || (!channel->has_work && !queue->bytes_in_flight.value)))
		return true;
	/* The reports stopped, and the driver went on being given packets. */
	return surely_not(
		older_than(channel->idle_for, elapsed(report_pause(machine), quiet_for.min)));
}

static bool has_moved(const struct machine *machine)
{
	bool moved = false;

	if (machine->channel)
		return state_shows_progress(machine, machine->channel);
	vec_each(channel, &machine->device->channels) {
		bool this_one = state_shows_progress(machine, channel);

		if (!this_one && channel->has_work && queue_is_stopped(channel->queue))
			return false;
		moved |= this_one;
	}
	return moved;
}

static bool is_still_stalled(const struct machine *machine)
{
	const struct channel *channel = machine->channel;
	const struct episode *episode = &machine->stall->episode;
	struct age quiet_for = age_of(machine->host, episode->last);

	return machine->state == TXQ_STALLED && channel && channel->has_work &&
	       ((is_dated(channel->idle_for) && channel->idle_for.min >= quiet_for.max) ||
		(queue_is_stopped(channel->queue) && (episode->sources & SOURCE(FROM_LOG)) &&
		 surely_not(older_than(quiet_for, report_pause(machine)))));
}

static bool is_still_out_of_order(const struct machine *machine)
{
	const struct net_device *device = machine->device->state;
	const struct stall *stall = machine->stall;

	return (stall->timed_out || stall->resets.count) && device->up.value &&
	       (device->hardware.resetting || device->hardware.failed ||
		(!device_should_work(device) &&
		 !log_first(&machine->device->log, LOGGED(LOG_LINK_UP), stall->episode.last,
			    NO_TIME)));
}

static void run(const struct host *host, const struct host_device *device,
		struct device_stalls *stalls, struct txq *txq)
{
	struct machine machine = { host, device, txq ? txq->channel : NULL, .stalls = stalls };
	struct txq_inputs inputs = txq_inputs(host, device, txq);

	vec_each(input, &inputs)
		txq_step(&machine, input);
	scope_free(host->scope, inputs.items);
	if (!machine.stall)
		return;
	if (machine.stall->reaches_dump || is_still_stalled(&machine))
		return end_stall(&machine, ONGOING, NO_TIME);
	if (has_moved(&machine))
		return end_stall(&machine, OVER, NO_TIME);
	machine.stall->never_recovered = is_still_out_of_order(&machine);
	end_stall(&machine, machine.stall->never_recovered ? ONGOING : END_UNKNOWN, NO_TIME);
}

/* A report that names no queue confirms the stalls of that time instead, if there are any. */
static void lend_to_queues(const struct host *host, struct stall *report, struct stall **others,
			   size_t count)
{
	for (struct stall **other = others; other < others + count; other++) {
		struct stall *stall = *other;

		if (report->episode.last < stall->episode.began ||
		    spans_stall(host, stall->episode.last, report->episode.began))
			continue;
		stall->episode.sources |= report->episode.sources;
		vec_each(fact, &report->facts)
			*vec_push(host->scope, &stall->facts) = *fact;
		stall->confirmed = true;
		report->confirmed = false;
	}
}

static int by_start(const void *a, const void *b)
{
	const struct stall *first = *(struct stall *const *)a, *second = *(struct stall *const *)b;
	int order = compare_u64(first->episode.began, second->episode.began);

	return order ? order : compare_u64((uintptr_t)first->channel, (uintptr_t)second->channel);
}

/* Returns whether it left confirmed stalls out. */
static bool keep_newest_confirmed(struct device_stalls *stalls)
{
	size_t confirmed = 0, kept = 0, most = MAX_EPISODES + stalls->queues.count;

	vec_each(stall, &stalls->all)
		if ((*stall)->confirmed)
			stalls->all.items[confirmed++] = *stall;
	stalls->all.count = confirmed;
	vec_sort(&stalls->all, by_start);
	for (size_t i = 0; i < confirmed; i++)
		if (confirmed - i <= most || stalls->all.items[i]->episode.ending == ONGOING)
			stalls->all.items[kept++] = stalls->all.items[i];
	stalls->all.count = kept;
	return kept < confirmed;
}

static bool run_device(const struct host *host, const struct softirqs *softirqs,
		       const struct host_device *device, struct device_stalls *stalls)
{
	vec_each(channel, &device->channels) {
		*vec_push(host->scope, &stalls->queues) =
			(struct txq){ channel, .in_driver_for = unknown_age("needs a trace"),
				      .in_qdisc_for = unknown_age("needs a trace") };
		run(host, device, stalls, vec_last(&stalls->queues));
	}

	size_t with_queue = stalls->all.count;

	run(host, device, stalls, NULL);
	for (size_t i = max_u64(with_queue, elapsed(MAX_EPISODES, stalls->all.count));
	     i < stalls->all.count; i++)
		lend_to_queues(host, stalls->all.items[i], stalls->all.items, with_queue);

	bool left_out = keep_newest_confirmed(stalls);

	vec_each(entry, &stalls->all) {
		struct stall *stall = *entry;
		struct txq *txq =
			stall->channel ? &stalls->queues.items[stall->channel->queue->index] : NULL;

		stall_find_facts(host, txq, stall);
		stall_find_cause(host, softirqs, stall);
		if (stall->episode.ending == ONGOING)
			stalls->ongoing = stall;
		if (stall->episode.ending == ONGOING && txq)
			txq->ongoing = stall;
	}
	return left_out;
}

const struct device_stalls *txq_run(const struct host *host, const struct softirqs *softirqs,
				    bool *left_out)
{
	struct device_stalls *all =
		scope_array(host->scope, host->devices.count, struct device_stalls);

	/* A noqueue device hands each packet on at once, so nothing can wait in it. */
	for (size_t i = 0; i < host->devices.count; i++)
		if (!host->devices.items[i].state->is_noqueue)
			*left_out |= run_device(host, softirqs, &host->devices.items[i], &all[i]);
	return all;
}
