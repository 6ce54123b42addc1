// SPDX-License-Identifier: GPL-2.0-or-later
/* A large share of the packets is lost because some queue is full. */
#include "diagnose/check.h"

THRESHOLD(drops_noted, 100, COUNT,
	  "a counter of drops has no date, and is worth a note from this many");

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

/* The queue whose qdisc has dropped most. While the link is down, noop does the dropping. */
static const struct tx_queue *dropping_queue(const struct net_device *device)
{
	const struct tx_queue *found = NULL;

	if (device)
		vec_each(queue, &device->queues)
			if (queue->qdisc.drops.value > (found ? found->qdisc.drops.value : 0))
				found = queue;
	return found;
}

static struct answer on_burst(struct context *context, const struct drop_burst *burst)
{
	const struct tx_queue *queue = dropping_queue(burst->device);
	const char *where = compose(context, "%s%s at %s", burst->reason ? " for " : "",
				    burst->reason ? burst->reason : "", burst->place);
	bool in_qdisc = burst->overload == QDISC_FULL;
	uint64_t drops = burst->drops.count;

	if (!burst->packets.known) {
		note(context, "%" PRIu64 " drops%s, of an unknown number of packets", drops, where);
		return not_checked(
			"needs a trace of the packets that a qdisc's drops are a share of");
	}
	if (100 * drops < context->host->thresholds.loss * burst->packets.value)
		return ok("they are a small share of the packets");
	if (burst->overload == NO_OVERLOAD ||
	    (in_qdisc && (!queue || (qdisc_drops_on_purpose(&queue->qdisc) &&
				     !same_text(burst->reason, "QDISC_OVERLIMIT"))))) {
		/* One note stands for all bursts of a device at one place. */
		if (map_mark(context->scope, &context->noted,
			     (uintptr_t)burst->place * 31 + (uintptr_t)burst->device))
			note(context, "%" PRIu64 " drops%s, not known to be overload", drops,
			     where);
		return ok("they may be dropped on purpose");
	}

	struct finding *finding =
		report(context, "dropping packets (%s)", overloads[burst->overload].summary);

	finding->episode = episode_of_trace(context->host, burst->drops);
	cite(context, finding, FROM_TRACE, "%" PRIu64 " of %" PRIu64 " packets dropped%s", drops,
	     burst->packets.value, where);
	if (in_qdisc) {
		finding->at.queue = queue->qdisc.shared ? NO_INDEX : queue->index;
		cite(context, finding, FROM_STATE, "%s has dropped %" PRIu64 " packets in all",
		     queue->qdisc.kind, queue->qdisc.drops.value);
	}
	rule_out(context, finding, "a firewall, active queue management",
		 yes_if(burst->overload == NO_OVERLOAD));
	suggest(context, finding, "netdev_times drops since=%s",
		format_trace_time(context->host, burst->drops.from).text);
	finding->next_step = overloads[burst->overload].next_step;
	return fault(finding, CONFIDENCE_HIGH, "each drop is on record");
}

static void run(struct context *context)
{
	const struct host *host = context->host;
	uint64_t dropped = 0;

	vec_each(burst, &host->drop_bursts)
		JUDGE(context,
		      at_object(burst->device, burst->device ? burst->device->net : 0,
				"burst of drops"),
		      on_burst(context, burst));
	JUDGE(context, AT_MACHINE,
	      host->coverage.has_drops ? ok("drops were traced")
				       : not_checked("needs a trace of kfree_skb"));
	if (host->coverage.has_drops)
		return;
	vec_each(cpu, &context->state->cpus)
		dropped += cpu->dropped.value;
	if (dropped >= threshold(host, drops_noted))
		note(context, "full backlogs have dropped %" PRIu64 " packets since boot", dropped);
	vec_each(device, &context->state->devices->all) {
		const struct tx_queue *queue = dropping_queue(device);

		context->at = at_device(device);
		if (queue && queue->qdisc.drops.value >= threshold(host, drops_noted) &&
		    device_should_work(device))
			note(context, "%s has dropped %" PRIu64 " packets, at unknown times",
			     queue->qdisc.kind, queue->qdisc.drops.value);
	}
}

static const struct check drops = { "drops", LAYER_DROPS, .run = run };
CHECK(drops);
