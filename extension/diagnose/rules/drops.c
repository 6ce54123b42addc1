// SPDX-License-Identifier: GPL-2.0-or-later
/* A large share of the packets is lost because some queue is full. */
#include "diagnose/rules.h"

#define FEWEST_DROPS 100

enum overload {
	NO_OVERLOAD,
	QDISC_FULL,
	BACKLOG_FULL,
	RING_FULL,
	NO_MEMORY
};

static const struct {
	const char *reasons, *summary, *next_step;
} overloads[] = {
	[QDISC_FULL] = { "QDISC_DROP QDISC_OVERLIMIT FQ_BAND_LIMIT FQ_FLOW_LIMIT", "qdisc full",
			 "compare the offered rate with the link or shaper; raise the qdisc's "
			 "limit" },
	[BACKLOG_FULL] = { "CPU_BACKLOG", "CPU backlog full",
			   "raise net.core.netdev_max_backlog, or spread the load over more CPUs" },
	[RING_FULL] = { "FULL_RING", "ring full", "find out why the ring's reader is slow" },
	[NO_MEMORY] = { "NOMEM PROTO_MEM", "no memory",
			"check free memory and the protocols' memory limits" },
};

static enum overload overload_of(struct trace *trace, const struct drop_key *key)
{
	const char *place = target_symbolize(trace->target, key->location)->name;

	if (reason_is_specific(&trace->reasons, key->reason)) {
		for (enum overload kind = QDISC_FULL; kind <= NO_MEMORY; kind++)
			if (text_in_list(reason_name(&trace->reasons, key->reason),
					 overloads[kind].reasons))
				return kind;
		return NO_OVERLOAD;
	}
	if (text_in_list(place, "enqueue_to_backlog"))
		return BACKLOG_FULL;
	return key->direction == DIRECTION_TX &&
			       text_in_list(place, "__dev_queue_xmit dev_queue_xmit __dev_xmit_skb "
						   "kfree_skb_list")
		       ? QDISC_FULL
		       : NO_OVERLOAD;
}

/* The queue whose qdisc has dropped most. While the link is down, a stand-in does the dropping. */
static const struct tx_queue *dropping_queue(const struct net_device *device)
{
	const struct tx_queue *found = NULL;

	vec_each(queue, &device->queues)
		if (queue->qdisc.drops.value > (found ? found->qdisc.drops.value : 0))
			found = queue;
	return found;
}

/* A burst is weighed against at least one stall time's packets, so a blip does not count. */
static uint64_t packets_around(const struct inquiry *inquiry, const struct drop_key *key,
			       struct drop_burst burst)
{
	const struct device_activity *device = activity_of_device(inquiry->activity, key->dev);
	uint64_t total = key->direction == DIRECTION_TX	  ? device->queued
			 : key->direction == DIRECTION_RX ? device->received.count
							  : inquiry->activity->received;
	uint64_t stalls = elapsed(inquiry->trace->first_time, inquiry->trace->last_time) /
			  inquiry->thresholds.stall;
	uint64_t packets =
		max_u64(burst.packets_after - burst.packets_before, total / max_u64(stalls, 1));

	return max_u64(packets + (key->dev ? 0 : burst.drops.count), burst.drops.count);
}

static bool is_heavy(const struct inquiry *inquiry, const struct drop_key *key,
		     struct drop_burst burst)
{
	return burst.drops.count >= FEWEST_DROPS &&
	       100 * burst.drops.count >=
		       inquiry->thresholds.loss * packets_around(inquiry, key, burst);
}

static void check_group(struct inquiry *inquiry, const struct drop_activity *drops)
{
	struct trace *trace = inquiry->trace;
	const struct drop_key *key = drops->key;
	struct drop_burst burst =
		is_heavy(inquiry, key, drops->latest) ? drops->latest : drops->largest;
	uint32_t name = key->dev || drops->several_polled ? key->dev : drops->polled_dev;
	const struct net_device *device = device_of_name(inquiry, name);
	const struct tx_queue *queue = device ? dropping_queue(device) : NULL;
	const char *reason = reason_name(&trace->reasons, key->reason);
	const char *place = target_symbolize(trace->target, key->location)->text;
	enum overload overload = overload_of(trace, key);

	if (!drops_is_real(inquiry->activity->drop_totals, key) || !is_heavy(inquiry, key, burst))
		return;
	if (overload == QDISC_FULL && (!queue || (qdisc_drops_on_purpose(&queue->qdisc) &&
						  !same_text(reason, "QDISC_OVERLIMIT"))))
		overload = NO_OVERLOAD;
	if (overload == NO_OVERLOAD) {
		note(inquiry, device, "%" PRIu64 " drops%s%s at %s, not known to be overload",
		     burst.drops.count, reason ? " for " : "", reason ? reason : "", place);
		return;
	}

	struct finding *finding = report(inquiry, CLASS_DROPS, device, "dropping packets (%s)",
					 overloads[overload].summary);

	date_by_episode(inquiry, finding, burst.drops);
	cite(inquiry, finding, FROM_TRACE, "%" PRIu64 " of %" PRIu64 " packets dropped%s%s at %s",
	     burst.drops.count, packets_around(inquiry, key, burst), reason ? " for " : "",
	     reason ? reason : "", place);
	if (overload == QDISC_FULL) {
		finding->queue = queue->qdisc.shared ? NO_INDEX : queue->index;
		cite(inquiry, finding, FROM_STATE, "%s has dropped %" PRIu64 " packets in all",
		     queue->qdisc.kind, queue->qdisc.drops.value);
	}
	rule_out(inquiry, finding, "background drops, a firewall, active queue management");
	rate(finding, CONFIDENCE_HIGH, "each drop is on record");
	suggest_check(inquiry, finding, "netdev_times drops since=%s",
		      say_time(burst.drops.from).text);
	finding->next_step = overloads[overload].next_step;
}

/* Counters have no dates, so they are only worth a mention. */
static void note_counters(struct inquiry *inquiry)
{
	uint64_t backlog_drops = 0;

	vec_each(cpu, &inquiry->snapshot->cpus)
		backlog_drops += cpu->dropped.value;
	if (backlog_drops >= FEWEST_DROPS)
		note(inquiry, NULL, "full backlogs have dropped %" PRIu64 " packets since boot",
		     backlog_drops);
	vec_each(device, &inquiry->snapshot->devices->all) {
		const struct tx_queue *queue = dropping_queue(device);

		if (queue && queue->qdisc.drops.value >= FEWEST_DROPS && device_should_work(device))
			note(inquiry, device,
			     "%s has dropped %" PRIu64 " packets, at unknown times",
			     queue->qdisc.kind, queue->qdisc.drops.value);
	}
}

void check_drops(struct inquiry *inquiry)
{
	if (!inquiry->trace || !trace_records(inquiry->trace, EV_KFREE)) {
		note_counters(inquiry);
		return;
	}
	vec_each(drops, &inquiry->activity->drops)
		check_group(inquiry, *drops);
}
