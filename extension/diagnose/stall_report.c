// SPDX-License-Identifier: GPL-2.0-or-later
/* What the trace, the state and the log say about a stall, in words. */
#include "analysis/tx_summary.h"
#include "diagnose/stall.h"

#define TRANSMIT_LINES                                                                             \
	(LOGGED(LOG_WATCHDOG) | LOGGED(LOG_HANG) | LOGGED(LOG_RESET) | LOGGED(LOG_LINK_UP) |       \
	 LOGGED(LOG_LINK_DOWN))

void date_by_stall(struct finding *finding, const struct stall *stall)
{
	finding->since = stall->since;
	finding->until = stall->until;
	finding->duration = stall->duration;
	finding->maybe_earlier = stall->maybe_earlier;
	finding->ongoing = stall->ongoing;
}

static void cite_growth(struct inquiry *inquiry, struct finding *finding, const struct hold *hold)
{
	size_t last_step = min_u64(63 - __builtin_clzll(hold->count - 1), GROWTH_STEPS - 1);
	struct lines steps = { 0 };

	lines_add(inquiry->scope, &steps, "1 at %s", say_time(hold->doubled_at[0]).text);
	if (last_step)
		lines_add(inquiry->scope, &steps, "%" PRIu64 " at %s", UINT64_C(1) << last_step,
			  say_time(hold->doubled_at[last_step]).text);
	cite(inquiry, finding, FROM_TRACE, "in the driver: %s, %" PRIu64 " at %s",
	     lines_join(inquiry->scope, &steps, steps.count), hold->count,
	     say_time(hold->newest).text);
}

static const char *say_count(struct inquiry *inquiry, uint64_t count, const char *what)
{
	if (!count)
		return scope_printf(inquiry->scope, "no %s", what);
	return scope_printf(inquiry->scope, "%" PRIu64 "%s %s%s", count,
			    count == RECENT_TIMES ? " or more" : "", what, plural(count));
}

struct maybe polls_during(const struct inquiry *inquiry, const struct stall *stall)
{
	const struct net_device *device = stall->device;

	if (!stall->hold || !sees(inquiry, KIND(EV_POLL), device->name) ||
	    buffer_is_damaged(inquiry->trace->buffer))
		return UNKNOWN;
	if (stall->hold->until != NO_TIME)
		return stall->hold->polls ? known(stall->hold->polls) : UNKNOWN;

	const struct napi_activity *napi = stall->traced->napi;

	if (device->napis.count == 1)
		napi = traced_napi(inquiry, device->napis.items);
	else if (!napi)
		return UNKNOWN;
	/* The poll that made the last completion is logged after it. */
	uint64_t count = napi ? recent_count_after(&napi->polls, stall->since) : 0;

	return known(count - (count && count < RECENT_TIMES && stall->since == stall->hold->after));
}

struct maybe interrupts_during(const struct inquiry *inquiry, const struct stall *stall)
{
	if (!stall->hold || !stall->traced_device || !sees_interrupts(inquiry, stall->device) ||
	    buffer_is_damaged(inquiry->trace->buffer))
		return UNKNOWN;
	if (stall->hold->until != NO_TIME)
		return known(stall->hold->interrupts);
	return known(recent_count_after(stall->traced_device->interrupts, stall->since));
}

static void cite_hold(struct inquiry *inquiry, struct finding *finding, const struct stall *stall)
{
	const struct hold *hold = stall->hold;
	struct maybe polls = polls_during(inquiry, stall);
	struct maybe interrupts = interrupts_during(inquiry, stall);
	struct lines signs = { 0 };

	cite(inquiry, finding, FROM_TRACE, "%s%s; the driver then held %" PRIu64 " packet%s",
	     hold->after == NO_TIME ? "no earlier completion in the trace" : "last completion ",
	     hold->after == NO_TIME ? "" : say_time(hold->after).text, hold->count,
	     plural(hold->count));
	cite(inquiry, finding, FROM_TRACE, "first stuck packet: %s",
	     tx_describe(inquiry->trace, &hold->first));
	if (hold->count > 1)
		cite_growth(inquiry, finding, hold);
	if (interrupts.known)
		*vec_push(inquiry->scope, &signs) =
			say_count(inquiry, interrupts.value, "interrupt");
	if (polls.known)
		*vec_push(inquiry->scope, &signs) = say_count(inquiry, polls.value, "poll");
	if (signs.count)
		cite(inquiry, finding, FROM_TRACE, "meanwhile: %s%s",
		     lines_join(inquiry->scope, &signs, signs.count),
		     polls.value ? ", and nothing was reaped" : "");
	if (hold->until != NO_TIME)
		cite(inquiry, finding, FROM_TRACE, "the driver let go of the first at %s",
		     say_time(hold->until).text);
}

static void cite_trace(struct inquiry *inquiry, struct finding *finding, const struct stall *stall)
{
	const struct device_activity *device = stall->traced_device;
	struct episode timeouts = stall->traced->timeouts;

	if (stall->hold)
		cite_hold(inquiry, finding, stall);
	else if (stall->all_completed)
		cite(inquiry, finding, FROM_TRACE,
		     "the driver completed all that it was given, the last at %s",
		     say_time(stall->traced->last_completion).text);
	if (device && device->unsent.count && stall->witnessed[FROM_TRACE] &&
	    !(stall->hold && stall->hold->until != NO_TIME) && sees_sends(inquiry, stall->device))
		cite(inquiry, finding, FROM_TRACE,
		     "%" PRIu64 " packet%s queued from %s on never reached the driver",
		     device->unsent.count, plural(device->unsent.count),
		     say_time(device->unsent.from).text);
	if (timeouts.count)
		cite(inquiry, finding, FROM_TRACE,
		     "%" PRIu64 " transmit timeout%s, the first at %s", timeouts.count,
		     plural(timeouts.count), say_time(timeouts.from).text);
}

void cite_queue(struct inquiry *inquiry, struct finding *finding, const struct tx_queue *queue)
{
	const struct virtio_ring *ring = queue->ring;

	cite(inquiry, finding, FROM_STATE, "queue %s, %s, %s packet%s in %s",
	     queue_state_names(queue),
	     queue->bytes_in_flight.known
		     ? scope_printf(inquiry->scope, "%" PRIu64 " bytes in flight",
				    queue->bytes_in_flight.value)
		     : "no BQL count",
	     say_number(queue->qdisc.packets).text, plural(queue->qdisc.packets.value),
	     queue->qdisc.kind ? queue->qdisc.kind : "its qdisc");
	cite(inquiry, finding, FROM_STATE, "trans_start %s%s, %s watchdog timeout%s",
	     queue->trans_start_age ? say_duration(queue->trans_start_age).text : "under a jiffy",
	     queue->trans_start_age == NO_TIME ? "" : " ago", say_number(queue->timeouts).text,
	     plural(queue->timeouts.value));
	if (ring)
		cite(inquiry, finding, FROM_STATE,
		     "ring %s: %u not done by the host, %u done and not reaped%s", ring->name,
		     (uint16_t)(ring->offered - ring->used), (uint16_t)(ring->used - ring->reaped),
		     inquiry->snapshot->saved_by_kdump && ring->used != ring->reaped
			     ? " (kdump's reset of the device may have finished them)"
			     : "");
}

struct finding *report_stall(struct inquiry *inquiry, struct stall *stall, enum hang_class class,
			     const char *summary)
{
	struct finding *finding = report(inquiry, class, stall->device, "%s", summary);
	bool since_is_logs = inquiry->diagnosis->same_clock || !stall->witnessed[FROM_TRACE];

	stall->explained = true;
	date_by_stall(finding, stall);
	if (stall->traced)
		cite_trace(inquiry, finding, stall);
	cite_log(inquiry, finding,
		 since_is_logs && stall->since != NO_TIME ? TRANSMIT_LINES
							  : LOGGED(LOG_WATCHDOG) | LOGGED(LOG_HANG),
		 since_is_logs ? stall->since : NO_TIME);
	if (stall->queue_is_a_guess) {
		suggest_check(inquiry, finding, "log | grep -F %s", stall->device->name);
		return finding;
	}
	finding->queue = stall->queue->index;
	cite_queue(inquiry, finding, stall->queue);
	suggest_check(inquiry, finding, "struct netdev_queue.state,trans_start%s %" PRIx64,
		      stall->queue->bytes_in_flight.known ? ",dql" : "", stall->queue->address);
	return finding;
}
