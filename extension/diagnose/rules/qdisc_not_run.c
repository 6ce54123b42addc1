// SPDX-License-Identifier: GPL-2.0-or-later
/* Packets wait in a qdisc whose queue is awake, and nothing is going to dequeue them. */
#include "diagnose/rule.h"

/* More than one run of a qdisc takes, so they have not all come just now. */
#define FEWEST_IN_A_BACKLOG 65
/* A shaper may hold every packet for a while, but not for this many stall times. */
#define SHAPER_STALLS 60

/* A shared qdisc waits for whichever queue its first packet needs. */
static bool can_send(const struct subject *subject, uint64_t *idle_for)
{
	const struct channel *channel = subject->channel;

	*idle_for = channel->idle_for;
	if (!channel->queue->qdisc.shared)
		return known_zero(channel->queue->state);
	vec_each(other, &subject->device->channels) {
		*idle_for = min_u64(*idle_for, other->idle_for);
		if (!known_zero(other->queue->state))
			return false;
	}
	return true;
}

static struct answer report_idle_qdisc(struct context *context, const struct channel *channel,
				       bool traced)
{
	const struct qdisc *qdisc = &channel->queue->qdisc;
	struct finding *finding = report(context, "qdisc with packets not run");

	if (qdisc->shared)
		finding->queue = NO_INDEX;
	describe_queue(context->evidence, &finding->episode.facts, channel);
	cite(context, finding, FROM_STATE, "the qdisc is neither running nor scheduled");
	if (traced) {
		date_by_age(context, finding,
			    channel->traced_backlog_for +
				    (context->evidence->end == NO_TIME
					     ? 0
					     : elapsed(context->evidence->coverage.until,
						       context->evidence->end)));
		finding->episode.maybe_earlier = false;
		cite(context, finding, FROM_TRACE, "%s", say_backlog(context->evidence, channel));
	}
	rule_out(context, finding, "a stopped queue, shaping");
	suggest_check(context, finding, "struct Qdisc.state,flags,q %" PRIx64, qdisc->address);
	finding->next_step = "look for a queue restarted with netif_tx_start_queue() instead of a "
			     "wake, or a lost reschedule in a lockless qdisc";
	if (traced || qdisc->packets.value > 1)
		return found(finding, CONFIDENCE_HIGH,
			     "this kind of qdisc never holds packets back");
	return found(finding, CONFIDENCE_MEDIUM, "its one packet may have been queued just then");
}

static struct answer on_queue(struct context *context, const struct subject *subject)
{
	const struct evidence *evidence = context->evidence;
	const struct channel *channel = subject->channel;
	const struct tx_queue *queue = channel->queue;
	const struct qdisc *qdisc = &queue->qdisc;
	bool traced = evidence->coverage.current && is_long(evidence, channel->traced_backlog_for);
	uint64_t idle_for;

	if (!qdisc->packets.known)
		return cannot_tell("the qdisc is unreadable");
	if (!qdisc->packets.value || !device_should_work(subject->device->state))
		return not_found("no packet waits in the qdisc of a working device");
	if (qdisc->shared && queue->index)
		return not_found("its qdisc is that of txq 0");
	if (!can_send(subject, &idle_for))
		return not_found("the queue is stopped");
	/* A new qdisc clears the stamp, so an unknown age means that it has never sent. */
	if (idle_for < evidence->thresholds.stall && !traced)
		return not_found("it was sending a moment ago");

	bool shapes = !qdisc_conserves_work(qdisc);

	if (!shapes && known_zero(qdisc->running) && known_zero(qdisc->scheduled))
		return report_idle_qdisc(context, channel, traced);
	if (shapes ? at_least(idle_for, SHAPER_STALLS * evidence->thresholds.stall)
		   : traced || qdisc->packets.value >= FEWEST_IN_A_BACKLOG)
		return suspect(
			context,
			"txq %d has sent nothing for %s, while %s holds %" PRIu64 " packets and %s",
			queue->index,
			say_duration(traced ? channel->traced_backlog_for : idle_for).text,
			qdisc->kind, qdisc->packets.value,
			shapes ? "may be delaying them" : "is marked as running or scheduled");
	if (!shapes)
		return not_found(
			"it is running or scheduled, as for the first packets after a pause");
	note(context, "%s holds %" PRIu64 " packets, which it may do on purpose", qdisc->kind,
	     qdisc->packets.value);
	return not_found("this kind of qdisc delays packets on purpose");
}

const struct rule qdisc_not_run_rule = { "qdisc-not-run", NO_ANSWERS | CLASS(CLASS_DROPS),
					 .on[ON_QUEUE] = on_queue };
