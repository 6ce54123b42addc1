// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/drop_bursts.h"

static enum overload overload_of(struct trace *trace, const struct drop_key *key)
{
	static const char *const reasons[] = {
		[QDISC_FULL] = "QDISC_DROP QDISC_OVERLIMIT FQ_BAND_LIMIT FQ_FLOW_LIMIT",
		[BACKLOG_FULL] = "CPU_BACKLOG",
		[RING_FULL] = "FULL_RING",
		[NO_MEMORY] = "NOMEM PROTO_MEM",
	};
	const char *place = target_symbolize(trace->target, key->location)->name;

	if (reason_is_specific(&trace->reasons, key->reason)) {
		for (enum overload kind = QDISC_FULL; kind <= NO_MEMORY; kind++)
			if (text_in_list(reason_name(&trace->reasons, key->reason), reasons[kind]))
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

/* A burst is set against at least one stall time's packets, so a blip does not count. */
static uint64_t packets_around(const struct host *host, const struct drop_key *key,
			       const struct drop_streak *burst)
{
	const struct device_activity *device = activity_of_name(host->activity, key->dev);
	uint64_t total = key->direction == DIRECTION_TX	  ? device->queued
			 : key->direction == DIRECTION_RX ? device->received
							  : host->activity->received;
	uint64_t stalls = elapsed(host->coverage.first_event, host->coverage.last_event) /
			  host->thresholds.stall;
	uint64_t packets =
		max_u64(burst->packets_after - burst->packets_before, total / max_u64(stalls, 1));

	return max_u64(packets + (key->dev ? 0 : burst->drops.count), burst->drops.count);
}

void drop_bursts_collect(struct host *host)
{
	struct trace *trace = host->activity->trace;

	vec_each(entry, &host->activity->drops) {
		const struct drop_activity *drops = *entry;
		const struct drop_key *key = drops->key;
		const struct device_activity *device =
			key->dev		? activity_of_name(host->activity, key->dev)
			: drops->several_polled ? NULL
						: drops->polled;

		vec_each(streak, &drops->bursts) {
			if (streak->drops.count < MIN_DROPS ||
			    !drops_is_real(host->activity->drop_totals, key))
				continue;

			enum overload overload = overload_of(trace, key);
			/* With no direction, the device whose qdisc dropped them was not recorded.
			 */
			bool is_counted = overload != QDISC_FULL || key->direction == DIRECTION_TX;

			*vec_push(host->scope, &host->drop_bursts) = (struct drop_burst){
				device && device->device ? device->device->state : NULL,
				overload,
				reason_name(&trace->reasons, key->reason),
				target_symbolize(trace->target, key->location)->text,
				streak->drops,
				is_counted ? known(packets_around(host, key, streak)) : UNKNOWN,
			};
		}
	}
}
