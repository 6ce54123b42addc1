// SPDX-License-Identifier: GPL-2.0-or-later
/* Packets wait in a qdisc whose queue is awake, and nothing is going to dequeue them. */
#include "diagnose/check.h"

THRESHOLD(backlog, 65, COUNT,
	  "a backlog of this many packets is more than one run of a qdisc takes, so it has not all "
	  "come just now");
THRESHOLD(shaper_holds, 60, STALLS,
	  "a shaper may hold every packet for a while, but not this long");

static struct answer on_stall(struct context *context, const struct stall *stall)
{
	const struct qdisc *qdisc = &stall->channel->queue->qdisc;
	struct finding *finding = report_stall(context, stall, "qdisc with packets not run");

	if (qdisc->shared)
		finding->at.queue = NO_INDEX;
	if (qdisc->running.value)
		cite(context, finding, FROM_STATE,
		     "the qdisc is marked as running, but no CPU can be running it");
	else
		cite(context, finding, FROM_STATE, "the qdisc is neither running nor scheduled%s",
		     qdisc->timer_armed.known ? ", and its timer is not armed" : "");
	rule_out(context, finding, "a stopped queue, shaping",
		 negated(stall->causes[stall->cause]));
	suggest(context, finding, "struct Qdisc.state,flags,q %" PRIx64, qdisc->address);
	finding->next_step = "look for a queue restarted with netif_tx_start_queue() instead of a "
			     "wake, or a lost reschedule in a lockless qdisc";
	if (stall->episode.began != NO_TIME || qdisc->packets.value > 1)
		return fault(finding, CONFIDENCE_HIGH, stall->causes[stall->cause].why);
	return fault(finding, CONFIDENCE_MEDIUM, "its one packet may have been queued just then");
}

static struct answer on_queue(struct context *context, const struct host_device *device,
			      const struct txq *txq)
{
	const struct host *host = context->host;
	const struct tx_queue *queue = txq->channel->queue;
	const struct qdisc *qdisc = &queue->qdisc;
	bool shapes = !qdisc_conserves_work(qdisc);

	(void)device;
	if (!qdisc->packets.known)
		return not_checked("the qdisc is unreadable");
	if (!txq->can_send || txq->ongoing)
		return ok("no packet waits in the qdisc of a queue that could send it");
	if (surely_not(is_stall(host, txq->unsent_for)))
		return ok("it was sending a moment ago");
	if (shapes ? surely(exceeds(host, txq->unsent_for, shaper_holds))
		   : surely(is_stall(host, txq->in_qdisc_for)) ||
			     (is_dated(txq->unsent_for) &&
			      qdisc->packets.value >= threshold(host, backlog)))
		return suspect(
			context,
			"txq %d has sent nothing for %s, while %s holds %" PRIu64 " packets and %s",
			queue->index, format_age(txq->unsent_for).text, qdisc->kind,
			qdisc->packets.value,
			shapes ? "may be delaying them" : "is marked as running or scheduled");
	if (!shapes)
		return ok("it is running or scheduled, as for the first packets after a pause");
	note(context, "%s holds %" PRIu64 " packets, which it may do on purpose", qdisc->kind,
	     qdisc->packets.value);
	return ok_if_not(exceeds(host, txq->unsent_for, shaper_holds),
			 "this kind of qdisc delays packets on purpose");
}

static const struct check qdisc_not_run = { "qdisc-not-run", LAYER_QDISC, .on_queue = on_queue,
					    .on_stall = on_stall };
CHECK(qdisc_not_run);
