// SPDX-License-Identifier: GPL-2.0-or-later
/* A queue stalled, and neither its interrupt nor the driver's accounting is known to be why. */
#include "analysis/activity.h"
#include "diagnose/silence.h"
#include "diagnose/stall_cause.h"
#include "diagnose/unfinished.h"

/* A reset, and the negotiation of the link after it. This only chooses the words. */
#define RESET_TAKES (5 * NS_PER_SEC)
/* A service task runs each second, and acts on what it has seen twice. */
#define MAX_REPORT_DELAY (2500 * NS_PER_MS)

static void suggest_next_step(struct context *context, struct finding *finding,
			      const struct stall *stall)
{
	const struct hardware *hardware = &stall->device->state->hardware;
	const char *next = "check the pause counters in ethtool -S and the firmware version";

	if (hardware->traits & HAS_BACKEND) {
		leave_open(context, finding, "backend", "the host's backend, or a lost kick");
		next = "look at the backend on the host: vhost, tap or virtual switch";
	} else if (!stall->device->state->bus_address && !context->state->target->has_no_state) {
		next = "find out what should wake this virtual device's queue";
	} else if (stall->pause_frames || stall->logged_pause) {
		leave_open(context, finding, "pause-frames",
			   stall->logged_pause
				   ? "pause frames, which the driver blames in the log"
				   : compose(context,
					     "pause frames: the recorder counted %" PRIu64
					     " during the stall",
					     stall->pause_frames));
		next = "find out why the switch port sends pause frames";
	} else if (known_zero(hardware->pause_frames)) {
		next = compose(context, "give %s to the NIC's vendor%s%s",
			       stall_is_in_dump(stall) && !stall->resets.count
				       ? "the ring and the first stuck packet"
			       : stall->packets
				       ? "the log and the first stuck packet, from the trace,"
				       : "the log",
			       hardware->firmware ? "; its firmware is " : "",
			       hardware->firmware ? hardware->firmware : "");
		rule_out(context, finding, "pause frames (none received)",
			 is_set(hardware->pause_frames, NULL));
	} else {
		leave_open(
			context, finding, "pause-frames",
			hardware->pause_frames.known
				? compose(context,
					  "pause frames: %" PRIu64 " received, at unknown times",
					  hardware->pause_frames.value)
				: "pause frames from the switch, whose count is not in the dump");
	}
	if (stall->first_has_gso)
		next = compose(context, "%s; retry with TSO off", next);
	if (hardware->rings_problem && stall->episode.ending == ONGOING)
		next = compose(context, "%s. Its ring would tell more: %s", next,
			       hardware->rings_problem);
	finding->next_step = next;
}

/* Some devices write back a few descriptors only when the driver's service task asks for it. */
static bool was_only_reported_late(const struct stall *stall)
{
	const struct episode *episode = &stall->episode;

	return stall->channel && stall->channel->ring && stall->channel->ring->unreported &&
	       episode->ending == OVER && episode->sources == SOURCE(FROM_TRACE) &&
	       !stall->timed_out && !stall->resets.count && stall->packets &&
	       stall->packets->count <= stall->channel->ring->unreported &&
	       episode->until != NO_TIME &&
	       elapsed(episode->began, episode->until) < MAX_REPORT_DELAY;
}

static struct answer on_stall(struct context *context, const struct stall *stall)
{
	if (was_only_reported_late(stall)) {
		note_once(context, "%" PRIu64 " packet%s completed only after %s, at %s",
			  stall->packets->count, plural(stall->packets->count),
			  format_duration(stall->episode.until - stall->episode.began).text,
			  format_time(stall->episode.until).text);
		return ok("the device may only have put off its report");
	}

	const struct host *host = context->host;
	const struct ring *ring = stall->channel ? stall->channel->ring : NULL;
	bool goes_on = stall->episode.ending == ONGOING && !stall->never_recovered;
	struct finding *finding = report_stall(
		context, stall,
		!stall->never_recovered ? "transmit not completing"
		: surely_not(older_than(age_of(host, stall_last_reset(stall)), RESET_TAKES))
			? "transmit not completing (a reset is under way)"
			: "transmit not completing (not recovered since its reset)");

	/* A tap completes a packet when its reader takes it, so that reader is the deeper cause. */
	if (stall->device->state->link.tap_queues.count)
		finding->layer = LAYER_FILTER;
	rule_out(context, finding, "carrier loss",
		 yes_if(!goes_on || !device_should_work(stall->device->state)));
	suggest_next_step(context, finding, stall);
	for (enum stall_cause cause = 0; cause < CAUSE_DEVICE; cause++) {
		struct truth holds = stall->causes[cause];

		if (cause != CAUSE_QDISC_NOT_RUN)
			rule_out(context, finding, stall_class(cause), holds);
		if (is_unsure(holds) && holds.why)
			leave_open(context, finding, stall_class(cause),
				   compose(context, "%s: %s", stall_class(cause), holds.why));
	}
	if ((stall->polls.value && stall->packets_in_flight) || stall->sends_cleaned_nothing ||
	    (goes_on && ring && ring->outstanding.value && known_zero(ring->done)))
		return fault(finding, CONFIDENCE_HIGH,
			     "the device did not finish what it was given");
	if (__builtin_popcount(stall->episode.sources) > 1 || stall->timed_out)
		return fault(finding, CONFIDENCE_HIGH, stall->causes[CAUSE_DEVICE].why);
	return fault(finding, CONFIDENCE_MEDIUM,
		     stall->episode.sources & SOURCE(FROM_STATE)
			     ? "only the age of trans_start dates the stall"
			     : "only one source shows the stall");
}

static struct answer on_queue(struct context *context, const struct host_device *device,
			      const struct txq *txq)
{
	const struct net_device *state = device->state;
	const struct channel *channel = txq->channel;
	const struct tx_queue *queue = channel->queue;
	struct age age = longer_of(channel->idle_for, txq->in_driver_for);
	struct truth waits_long = older_than(age, long_wait(&context->host->thresholds));

	/* A trace does not show a lost carrier, or a driver that frees its packets late. */
	if (!queue->state.known && txq->traced_in_driver > 1 &&
	    surely(older_than(txq->in_driver_for, long_wait(&context->host->thresholds))))
		return suspect(context,
			       "txq %d was given %zu packets that were not seen to complete for %s",
			       queue->index, (size_t)txq->traced_in_driver,
			       format_age(txq->in_driver_for).text);
	if (!queue->state.known)
		return not_checked("the queue is unreadable");
	if (txq->ongoing || !device_should_work(state))
		return ok("it has no stall but any that is reported");
	if (channel->has_work && surely(waits_long) && !queue_is_stopped(queue) &&
	    known_zero(queue->qdisc.packets))
		return suspect(context,
			       "txq %d has packets that have not completed for %s or more; each "
			       "send refreshes trans_start, so it may be hung",
			       queue->index, format_duration(age.min).text);
	if (channel->has_work &&
	    (surely(waits_long) ||
	     (!is_dated(age) && queue->qdisc.packets.value && queue_is_stopped(queue))))
		return suspect(context,
			       "txq %d is %s with %s packets in its qdisc, but is known to have "
			       "waited for only %s; drivers refresh trans_start, so it may be hung",
			       queue->index, queue_state_names(queue),
			       format_number(queue->qdisc.packets).text,
			       is_dated(age) ? format_age(age).text : "an unknown time");
	/* A slow sender keeps trans_start fresh on a dead queue too. */
	if (channel->has_work && surely_not(waits_long) && possibly(channel->in_flight) &&
	    !txq->seen_completing && !(channel->ring && channel->ring->oldest_age != NO_TIME) &&
	    !was_answered_over(context, state))
		return not_checked(
			"a queue has packets in flight that nothing dates, and no answer "
			"shows that it still sends");
	if (channel->has_work)
		return ok_if_not(waits_long, "it was sending a moment ago");
	if (!is_unsure(channel->in_flight) || !state->bus_address || txq->seen_completing)
		return ok("nothing is in flight, or its packets are seen to complete");
	if (queue->trans_start_age == NO_TIME && !state->lltx && !txq->traced_in_driver)
		return ok("it has been given no packet");
	if (last_send_was_answered(context->host, device))
		return ok("what it sent last was answered");
	/* With the types loaded there would be an answer, so a `clear` without them says too much.
	 */
	if (state->hardware.rings_problem)
		return suspect(context,
			       "it has been given packets, and with no BQL count, ring or trace of "
			       "them nothing shows whether it sent them; %s",
			       state->hardware.rings_problem);
	return not_checked(channel->in_flight.why);
}

/* Any device's poll may be redirecting frames, and rings the doorbell only at its end. */
static bool any_napi_runs(const struct host *host)
{
	vec_each(device, &host->devices)
		vec_each(napi, &device->napis)
			if (napi->state->scheduled && !napi->state->disabled &&
			    device_should_work(device->state))
				return true;
	return false;
}

/* No qdisc, BQL or watchdog looks after such a ring, and nothing dates its frames. */
static struct answer on_xdp_ring(struct context *context, const struct net_device *device,
				 const struct ring *ring)
{
	if (known_zero(ring->outstanding) || ring->done.value)
		return ok("it is empty, or the device has finished some of it");
	if (!ring_was_left_unfinished(context->host, device, ring) || any_napi_runs(context->host))
		return not_checked("nothing dates the frames in an XDP transmit ring");

	struct finding *finding = report(context, "XDP's ring %s not completing", ring->name);

	cite(context, finding, FROM_RING, "%s", format_ring(context->scope, ring));
	suggest_ring(context, finding, ring);
	leave_open(context, finding, "pause-frames", "pause frames from the switch");
	finding->next_step = "give the ring to the NIC's vendor; no watchdog resets an XDP ring";
	return fault(finding, CONFIDENCE_MEDIUM,
		     "the device ran on after the CPUs stopped, and finished none of its frames");
}

/* For a driver that has neither BQL nor a reader. */
static struct answer on_senders(struct context *context, const struct host_device *device)
{
	const struct inet_socket *socket = socket_waiting_for_driver(context->host, device);

	if (!socket)
		return ok("no socket is known to wait for its driver");
	return suspect(context,
		       "%s port %u is still charged for packets that went to the driver long ago, "
		       "so the device may have stopped; it has neither a BQL count nor a ring that "
		       "can be read",
		       socket->is_tcp ? "TCP" : "UDP", socket->sport);
}

static struct answer on_device(struct context *context, const struct host_device *device)
{
	const struct hardware *hardware = &device->state->hardware;
	uint64_t timeouts = 0, handed_back = 0;

	vec_each(channel, &device->channels) {
		timeouts += channel->queue->timeouts.value;
		if (!channel->has_work && channel->ring && channel->ring->done_by_dump)
			handed_back = max_u64(handed_back, channel->ring->done.value);
	}
	vec_each(ring, &hardware->rings)
		if (ring->for_xdp && device_should_work(device->state))
			record(context, on_xdp_ring(context, device->state, ring));
	if (device->channels.count && is_unsure(device->channels.items->in_flight) &&
	    device->state->bus_address && device_should_work(device->state) &&
	    !(hardware->traits & LAZY_TX_CLEAN) && !stalls_of(context, device)->ongoing)
		record(context, on_senders(context, device));
	if (timeouts && !stalls_of(context, device)->all.count)
		note(context, "%" PRIu64 " transmit timeout%s since boot, which nothing dates",
		     timeouts, plural(timeouts));
	if (hardware->rings_problem && device_should_work(device->state))
		note(context, "its rings were not read: %s", hardware->rings_problem);
	if (handed_back <= 1 || !(hardware->traits & LAZY_TX_CLEAN) ||
	    !device_should_work(device->state))
		return ok("it has no sign of a stall but those of its queues");
	note(context,
	     "a transmit ring has %" PRIu64 " finished descriptors, which only the next send "
	     "frees; taking the dump finishes them too, so a host that had stopped would look the "
	     "same",
	     handed_back);
	return not_checked("taking the dump finishes what its ring held");
}

/* A recent hang in the log must not pass for lack of a device to charge it to. */
static void run(struct context *context)
{
	const struct host *host = context->host;
	const struct logged *line = log_last(&host->machine_log, HANG_LINES, 0, NO_TIME);

	if (line && is_recent(host, line->time))
		JUDGE(context, AT_MACHINE,
		      suspect(context,
			      "the log reports a hang of a device that is gone or ambiguous: %s",
			      format_logged(context->scope, line)));
}

static const struct check tx_not_completing = { "tx-not-completing",	LAYER_TX_RING,
						.on_device = on_device, .on_queue = on_queue,
						.on_stall = on_stall,	.run = run };
CHECK(tx_not_completing);
