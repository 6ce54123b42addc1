// SPDX-License-Identifier: GPL-2.0-or-later
#include "events/marks.h"
#include "analysis/watcher.h"

static struct host_device *device_of_mark(const struct host *host, const struct mark *mark)
{
	const struct net_device *device =
		mark->dev ? devices_named(host->state->devices, mark->dev) : NULL;

	while (device && !host->state->target->has_no_state &&
	       !(device->namespace.value == mark->netns.value &&
		 device->ifindex.value == mark->ifindex.value))
		device = device->next_same_name;
	return host_device(host, device);
}

static struct counter_step step_of(const struct mark *mark, uint64_t time)
{
	struct counter_step step = { .time = time };

	vec_each(counter, &mark->counters) {
		if (same_text(counter->name, "rx_packets"))
			step.rx_packets = counter->delta;
		else if (same_text(counter->name, "tx_packets"))
			step.tx_packets = counter->delta;
		else if (same_text(counter->name, "rx_pause"))
			step.rx_pause = counter->delta;
		else if (same_text(counter->name, "carrier_changes"))
			step.carrier_changes = counter->delta;
		/* Some drivers count one frame under several of these. */
		else if (text_in_list(counter->name,
				      "rx_missed_errors rx_fifo_errors rx_over_errors"))
			step.rx_missed = max_u64(step.rx_missed, counter->delta);
	}
	return step;
}

static void take_mark(void *context, uint64_t traced_time, const struct mark *mark)
{
	struct host *host = context;
	struct host_device *device = device_of_mark(host, mark);
	uint64_t time = on_log_clock(&host->coverage, traced_time);

	if (device && mark->kind == MARK_COUNTERS)
		*vec_push(host->scope, &device->counters) = step_of(mark, time);
	if (device && mark->kind == MARK_STALL && mark->for_ms.value <= time / NS_PER_MS)
		*vec_push(host->scope, &device->watcher_reports) =
			(struct watcher_report){ mark->queue.known && mark->queue.value <
									      device->channels.count
							 ? (int32_t)mark->queue.value
							 : NO_INDEX,
						 time - mark->for_ms.value * NS_PER_MS, time };
}

void watcher_collect(struct host *host, struct trace *trace)
{
	marks_each(trace, take_mark, host);
}
