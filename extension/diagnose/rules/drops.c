// SPDX-License-Identifier: GPL-2.0-or-later
/* A large share of the packets is lost because some queue is full. */
#include "diagnose/rule.h"

#define FEWEST_NOTED 100

static const struct {
	const char *summary, *next_step;
} overloads[] = {
	[QDISC_FULL] = { "qdisc full", "compare the offered rate with the link or shaper; raise "
				       "the qdisc's limit" },
	[BACKLOG_FULL] = { "CPU backlog full",
			   "raise net.core.netdev_max_backlog, or spread the load over more CPUs" },
	[RING_FULL] = { "ring full", "find out why the ring's reader is slow" },
	[NO_MEMORY] = { "no memory", "check free memory and the protocols' memory limits" },
};

/* The queue whose qdisc has dropped most. While the link is down, a stand-in does the dropping. */
static const struct tx_queue *dropping_queue(const struct net_device *device)
{
	const struct tx_queue *found = NULL;

	vec_each(queue, &device->queues)
		if (queue->qdisc.drops.value > (found ? found->qdisc.drops.value : 0))
			found = queue;
	return found;
}

static struct answer on_burst(struct context *context, const struct subject *subject)
{
	const struct drop_burst *burst = subject->drops;
	const struct tx_queue *queue =
		subject->device ? dropping_queue(subject->device->state) : NULL;
	const char *where = scope_printf(context->scope, "%s%s at %s", burst->reason ? " for " : "",
					 burst->reason ? burst->reason : "", burst->place);
	bool in_qdisc = burst->overload == QDISC_FULL;

	if (!burst->packets.known) {
		note(context, "%" PRIu64 " drops%s, of an unknown number of packets", burst->drops,
		     where);
		return cannot_tell(
			"needs a trace of the packets that a qdisc's drops are a share of");
	}
	if (100 * burst->drops < context->evidence->thresholds.loss * burst->packets.value)
		return not_found("they are a small share of the packets");
	if (burst->overload == NO_OVERLOAD ||
	    (in_qdisc && (!queue || (qdisc_drops_on_purpose(&queue->qdisc) &&
				     !same_text(burst->reason, "QDISC_OVERLIMIT"))))) {
		note(context, "%" PRIu64 " drops%s, not known to be overload", burst->drops, where);
		return not_found("they may be dropped on purpose");
	}

	struct finding *finding =
		report(context, "dropping packets (%s)", overloads[burst->overload].summary);

	cite(context, finding, FROM_TRACE, "%" PRIu64 " of %" PRIu64 " packets dropped%s",
	     burst->drops, burst->packets.value, where);
	if (in_qdisc) {
		finding->queue = queue->qdisc.shared ? NO_INDEX : queue->index;
		cite(context, finding, FROM_STATE, "%s has dropped %" PRIu64 " packets in all",
		     queue->qdisc.kind, queue->qdisc.drops.value);
	}
	rule_out(context, finding, "background drops, a firewall, active queue management");
	suggest_check(context, finding, "netdev_times drops since=%s",
		      say_trace_time(context->evidence, subject->episode->began.time).text);
	finding->next_step = overloads[burst->overload].next_step;
	return found(finding, CONFIDENCE_HIGH, "each drop is on record");
}

/* Counters have no dates, so they are only worth a note. */
static struct answer on_device(struct context *context, const struct subject *subject)
{
	const struct tx_queue *queue = dropping_queue(subject->device->state);

	if (!context->evidence->coverage.has_drops && queue &&
	    queue->qdisc.drops.value >= FEWEST_NOTED && device_should_work(subject->device->state))
		note(context, "%s has dropped %" PRIu64 " packets, at unknown times",
		     queue->qdisc.kind, queue->qdisc.drops.value);
	return not_found("its counters have no dates; any burst in the trace is judged on its own");
}

static struct answer on_machine(struct context *context, const struct subject *subject)
{
	uint64_t dropped = 0;

	(void)subject;
	if (context->evidence->coverage.has_drops)
		return not_found("each burst of drops is judged on its own");
	vec_each(cpu, &context->snapshot->cpus)
		dropped += cpu->dropped.value;
	if (dropped >= FEWEST_NOTED)
		note(context, "full backlogs have dropped %" PRIu64 " packets since boot", dropped);
	return cannot_tell("needs a trace of kfree_skb");
}

const struct rule drops_rule = {
	"drops", .on = { [ON_MACHINE] = on_machine, [ON_DEVICE] = on_device, [ON_DROPS] = on_burst }
};
