// SPDX-License-Identifier: GPL-2.0-or-later
/* A queue stalled. The classes above this one say why, where the dump shows it. */
#include "diagnose/rule.h"
#include "util/paste.h"

/* A reset and the negotiation of the link after it. */
#define RESET_TIME (5 * NS_PER_SEC)

static void name_the_device(struct context *context, struct finding *finding,
			    const struct subject *subject)
{
	const struct hardware *hardware = &subject->device->state->hardware;
	const struct stall *stall = subject->stall;
	struct scope *scope = context->scope;

	finding->next_step = "check the pause counters in ethtool -S and the firmware version";
	if (hardware->traits & HAS_BACKEND) {
		leave_open(context, finding, "backend", "the host's backend, or a lost kick");
		finding->next_step =
			"look at the backend on the host: vhost, tap or virtual switch";
	} else if (!subject->device->state->bus_address) {
		finding->next_step = "find out what should wake this virtual device's queue";
	} else if (stall->pause_frames || stall->logged_pause) {
		leave_open(context, finding, "pause-frames",
			   stall->pause_frames
				   ? scope_printf(scope,
						  "pause frames: the recorder counted %" PRIu64
						  " during the stall",
						  stall->pause_frames)
				   : "pause frames, which the driver blames in the log");
		finding->next_step = "find out why the switch port sends pause frames";
	} else if (known_zero(hardware->pause_frames)) {
		rule_out(context, finding, "pause frames (none received)");
		finding->next_step = scope_printf(
			scope, "give the ring and the first stuck packet to the NIC's vendor%s%s",
			hardware->firmware ? "; its firmware is " : "",
			hardware->firmware ? hardware->firmware : "");
	} else {
		leave_open(
			context, finding, "pause-frames",
			hardware->pause_frames.known
				? scope_printf(scope,
					       "pause frames: %" PRIu64
					       " received, at unknown times",
					       hardware->pause_frames.value)
				: "pause frames from the switch, whose count is not in the dump");
	}
	if (stall->first_has_gso)
		finding->next_step =
			scope_printf(scope, "%s; retry with TSO off", finding->next_step);
	if (hardware->rings_problem && stall->episode.ending == ONGOING)
		finding->next_step = scope_printf(scope, "%s. Its ring would tell more: %s",
						  finding->next_step, hardware->rings_problem);
}

static struct answer on_stall(struct context *context, const struct subject *subject)
{
	const struct stall *stall = subject->stall;
	const struct ring *ring = subject->channel ? subject->channel->ring : NULL;
	bool ongoing = stall->episode.ending == ONGOING && !stall->never_recovered;
	bool is_resetting = elapsed(stall->reset_at, context->evidence->end) < RESET_TIME;
	struct finding *finding = report(context, "transmit not completing%s",
					 !stall->never_recovered ? ""
					 : is_resetting		 ? " (a reset is under way)"
							: " (not recovered since its reset)");

	if (ongoing)
		rule_out(context, finding, "carrier loss");
	if (!subject->channel)
		suggest_check(context, finding, "log | %s",
			      paste_grep(context->scope, finding->device->name));
	name_the_device(context, finding, subject);
	if ((stall->polls.value && stall->packets_in_flight) || stall->sends_cleaned_nothing ||
	    (ongoing && ring && ring->outstanding.value && known_zero(ring->done)))
		return found(finding, CONFIDENCE_HIGH,
			     "the device did not finish what it was given");
	if (__builtin_popcount(stall->episode.sources) > 1 || stall->timed_out)
		return found(finding, CONFIDENCE_HIGH,
			     "it stalled, but the dump does not show why");
	return found(finding, CONFIDENCE_MEDIUM,
		     stall->episode.sources & SOURCE(FROM_STATE)
			     ? "only the age of trans_start dates the stall"
			     : "only one source shows the stall");
}

static struct answer suspect_short_wait(struct context *context, const struct channel *channel,
					uint64_t age)
{
	const struct tx_queue *queue = channel->queue;

	return suspect(context,
		       "txq %d is %s with %s packets in its qdisc, but is known to have waited for "
		       "only %s; drivers refresh trans_start, so it may be hung",
		       queue->index, queue_state_names(queue),
		       say_number(queue->qdisc.packets).text,
		       age == NO_TIME ? "an unknown time" : say_duration(age).text);
}

static struct answer on_queue(struct context *context, const struct subject *subject)
{
	const struct net_device *device = subject->device->state;
	const struct channel *channel = subject->channel;
	const struct tx_queue *queue = channel->queue;
	bool is_stamped = queue_is_stopped(queue) || !device->lockless_tx;
	uint64_t age =
		known_max(is_stamped ? channel->idle_for : NO_TIME, channel->traced_in_flight_for);

	if (channel->ongoing)
		return not_found("its stall is judged on its own");
	if (!queue->state.known)
		return cannot_tell("the queue is unreadable");
	if (!device_should_work(device))
		return not_found("the device is down, detached or without carrier");
	if (channel->waiting && (age == NO_TIME ? queue->qdisc.packets.value && is_stamped
						: is_longish(context->evidence, age)))
		return suspect_short_wait(context, channel, age);
	if (channel->waiting && age == NO_TIME)
		return cannot_tell("nothing dates the packets in flight");
	if (channel->in_flight.known)
		return not_found(channel->waiting ? "it was sending a moment ago"
						  : "nothing is in flight");
	if (!device->bus_address)
		return not_found("it is not stopped, and has no hardware to wait for");
	if (channel->seen_completing)
		return not_found("the trace shows its packets completing");
	if (queue->trans_start_age == NO_TIME && !device->lockless_tx && !channel->traced_in_flight)
		return not_found("it has been given no packet");
	return suspect(context,
		       "it has been given packets, and with no BQL count, ring or trace of them "
		       "nothing shows whether it sent them%s%s",
		       device->hardware.rings_problem ? "; " : "",
		       device->hardware.rings_problem ? device->hardware.rings_problem : "");
}

/* A healthy ring keeps its last burst in the same way, so this is only worth a note. */
static void note_handed_back(struct context *context, const struct device_evidence *device)
{
	uint64_t most = 0;

	vec_each(channel, &device->channels)
		if (!channel->waiting && channel->ring && channel->ring->done_by_dump)
			most = max_u64(most, channel->ring->done.value);
	if (most > 1 && (device->state->hardware.traits & LAZY_TX_CLEAN) &&
	    device_should_work(device->state))
		note(context,
		     "a transmit ring has %" PRIu64 " finished descriptors, which only the next "
		     "send frees; taking the dump finishes them too, so a host that had stopped "
		     "would look the same",
		     most);
}

/* A counter has no date, so it is only worth a note. */
static struct answer on_device(struct context *context, const struct subject *subject)
{
	const struct net_device *device = subject->device->state;
	uint64_t timeouts = 0;

	vec_each(queue, &device->queues)
		timeouts += queue->timeouts.value;
	if (timeouts && !subject->device->stalls.count)
		note(context, "%" PRIu64 " transmit timeout%s since boot, which nothing dates",
		     timeouts, plural(timeouts));
	if (device->hardware.rings_problem && device_should_work(device))
		note(context, "its rings were not read: %s", device->hardware.rings_problem);
	note_handed_back(context, subject->device);
	return not_found("each of its queues is judged on its own");
}

/* A hang that the log reports of late must not pass for lack of a device to charge it to. */
static struct answer on_machine(struct context *context, const struct subject *subject)
{
	const struct evidence *evidence = context->evidence;
	const struct logged *line =
		log_last(&evidence->machine_log, HANG_LINES,
			 elapsed(evidence->thresholds.recent, evidence->end), NO_TIME);

	(void)subject;
	if (!line)
		return not_found("each recent hang in the log has its device");
	return suspect(context, "the log reports a hang of a device that is gone or ambiguous: %s",
		       say_logged(context->scope, line));
}

const struct rule tx_not_completing_rule = { "tx-not-completing", NO_SENDS,
					     .on = { [ON_MACHINE] = on_machine,
						     [ON_DEVICE] = on_device,
						     [ON_QUEUE] = on_queue,
						     [ON_STALL] = on_stall } };
