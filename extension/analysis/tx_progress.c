// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/tx_progress.h"

static const struct net_device *first_candidate(const struct tx_progress *progress, uint32_t name)
{
	const struct net_device *device = trace_device(progress->trace, name);

	return device ? device
		      : devices_named(progress->devices, trace_name(progress->trace, name));
}

struct device_progress *progress_add_device(struct tx_progress *progress, uint32_t name)
{
	struct device_progress *added = vec_reach(progress->trace->scope, &progress->by_name, name);

	added->was_looked_up = true;
	added->name_is_shared = trace_is_ambiguous(progress->trace, name);
	added->single_queue = first_candidate(progress, name) != NULL;
	for (const struct net_device *device = first_candidate(progress, name); device;
	     device = added->name_is_shared ? device->next_same_name : NULL)
		added->single_queue &= device->queue_count.value == 1;
	return added;
}

static uint64_t *newest_freed(struct tx_progress *progress, struct device_progress *device,
			      int32_t queue)
{
	if (queue <= 0)
		return queue ? &device->newest_freed_anywhere : &device->newest_freed_first;
	return vec_reach(progress->trace->scope, &device->newest_freed, (size_t)queue);
}

void progress_note(struct tx_progress *progress, struct tx_packet *packet)
{
	struct device_progress *device = progress_of(progress, packet->dev);
	uint64_t handed = tx_handed_at(packet);

	if (packet->queue < 0 && device->single_queue)
		packet->queue = 0;
	if (packet->outcome != TX_FREED || handed == NO_TIME)
		return;
	if (packet->free_was_deferred && !progress->warned_of_deferral) {
		progress->warned_of_deferral = true;
		warn(progress->trace->target->warnings,
		     "the kernel deferred some frees to another CPU; those packets' time in the "
		     "driver is an upper bound");
	}

	uint64_t *newest = newest_freed(progress, device, packet->queue);

	*newest = max_u64(*newest, handed);
}

bool progress_is_deferred(struct tx_progress *progress, const struct event *event)
{
	if (event->kind != EV_CONSUME || event->location == (uint64_t)ABSENT)
		return false;
	if (event->location != progress->last_place) {
		const char *place =
			target_symbolize(progress->trace->target, event->location)->name;

		progress->last_place = event->location;
		progress->last_place_defers = same_text(place, "skb_defer_free_flush") ||
					      same_text(place, "net_rx_action");
	}
	return progress->last_place_defers;
}

bool progress_confirms_held(struct tx_progress *progress, const struct tx_packet *packet)
{
	struct trace *trace = progress->trace;
	struct device_progress *device = progress_of(progress, packet->dev);
	struct maybe *left = &device->bytes_unclaimed;

	if (!kernel_defers_frees(trace->target) || device->last_timeout > tx_handed_at(packet))
		return true;
	for (const struct net_device *named = left->known ? NULL
							  : first_candidate(progress, packet->dev);
	     named; named = device->name_is_shared ? named->next_same_name : NULL)
		*left = known(max_u64(left->value, device_most_bytes_held(trace->target, named)));
	if (left->value < packet->len) {
		*left = known(0);
		return false;
	}
	left->value -= packet->len;
	return true;
}

enum tx_outcome progress_judge(struct tx_progress *progress, const struct tx_packet *packet)
{
	const struct trace *trace = progress->trace;
	struct device_progress *device = progress_of(progress, packet->dev);
	const char *name = trace_name(trace, packet->dev);
	uint64_t handed = tx_handed_at(packet);

	if (packet->looped_back)
		return TX_END_NOT_SEEN;
	if (handed == NO_TIME) {
		bool sees_sends = trace_sees_all(trace, KIND(EV_XMIT), name) ||
				  trace_sees_all(trace, KIND(EV_START_XMIT), name);
		bool overtaken = packet->queued < device->newest_sent;

		if (!sees_sends || !trace_sees_all(trace, FREE_KINDS, NULL) ||
		    (overtaken && packet->queued < progress->first_xmit))
			return TX_END_NOT_SEEN;
		return TX_IN_QDISC;
	}

	/* A ring completes in order, so a packet that later ones overtook was freed unseen. */
	int32_t queue = device->single_queue ? 0 : packet->queue;
	bool overtaken = handed < *newest_freed(progress, device, queue);
	bool same_ring = queue >= 0 && !device->name_is_shared;

	if (!trace_sees_all(trace, FREE_KINDS, NULL) ||
	    (overtaken && (same_ring || handed < progress->first_free)))
		return TX_END_NOT_SEEN;
	return TX_IN_DRIVER;
}
