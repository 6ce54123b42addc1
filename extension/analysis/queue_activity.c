// SPDX-License-Identifier: GPL-2.0-or-later
/* The transmit side of the activity: what each queue completed, and what it held meanwhile. */
#include "analysis/activity.h"

struct queue_activity *activity_new_queue(struct activity *activity)
{
	struct queue_activity *queue = scope_alloc(activity->trace->scope, 1, sizeof(*queue));

	queue->last_completion = queue->last_send = queue->last_completed_send = NO_TIME;
	queue->held = queue->longest_ended = &activity->no_hold;
	return queue;
}

struct queue_activity *activity_of_queue(struct activity *activity, struct device_activity *device,
					 int32_t queue)
{
	struct scope *scope = activity->trace->scope;
	uint32_t index = queue < 0 || queue >= MAX_QUEUES ? 0 : (uint32_t)queue + 1;

	if (device->latest_queue && device->latest_queue->index == index)
		return device->latest_queue;
	if (!*vec_reach(scope, &device->queues, index)) {
		device->queues.items[index] = activity_new_queue(activity);
		device->queues.items[index]->index = index;
	}
	return device->latest_queue = device->queues.items[index];
}

struct hold *activity_own_hold(struct activity *activity, struct hold **hold)
{
	if (*hold == &activity->no_hold)
		*hold = scope_new(activity->trace->scope, struct hold);
	return *hold;
}

static void hold_add(struct hold *hold, const struct tx_packet *packet)
{
	uint64_t handed = tx_handed_at(packet);

	if (!hold->count || handed < tx_handed_at(&hold->first))
		hold->first = *packet;
	hold->count++;
	hold->bytes += packet->len;
	hold->newest = max_u64(hold->newest, handed);
	if (!(hold->count & (hold->count - 1)) && __builtin_ctzll(hold->count) < GROWTH_STEPS)
		hold->doubled_at[__builtin_ctzll(hold->count)] = hold->newest;
}

static void note_long_hold(struct activity *activity, struct device_activity *device,
			   struct queue_activity *queue, const struct tx_packet *packet,
			   uint64_t since)
{
	const struct hold *longest = queue->longest_ended;
	const struct event *event = activity->event;

	if (longest->count && packet->ended - since <= longest->until - hold_since(longest))
		return;
	if (!packet->outlived_timeout &&
	    activity_awake_time(activity, since, packet->ended) < activity->stall)
		return;
	*activity_own_hold(activity, &queue->longest_ended) = (struct hold){
		.after = queue->last_completion,
		.until = packet->ended,
		.polls = queue->napi ? recent_count_after(&queue->napi->polls, since) : 0,
		.interrupts = recent_count_after(device->interrupts, since),
		.ended_in_softirq = event && (event->flags & IN_SOFTIRQ),
		.outlived_timeout = packet->outlived_timeout,
	};
}

static void note_completion(struct activity *activity, struct device_activity *device,
			    struct queue_activity *queue, const struct tx_packet *packet)
{
	uint64_t handed = tx_handed_at(packet);
	uint64_t since = known_max(handed, queue->last_completion);

	queue->completions++;
	queue->last_completed_send = known_max(queue->last_completed_send, handed);
	if (packet->free_was_deferred) {
		/* All that is known is that it was completed some time after this. */
		queue->last_completion = since;
		return;
	}
	if (elapsed(since, packet->ended) >= activity->stall)
		note_long_hold(activity, device, queue, packet, since);
	if (handed < queue->longest_ended->until)
		hold_add(queue->longest_ended, packet);
	if (queue->awaits_recovery && packet->outlived_timeout) {
		queue->awaits_recovery = false;
		queue->recoveries++;
	}
	queue->last_completion = packet->ended;
	if (activity->event && (activity->event->flags & IN_SOFTIRQ))
		activity->cpus[activity->event->cpu].completed = queue;
}

void activity_take_packet(void *context, const struct tx_packet *packet)
{
	struct activity *activity = context;
	uint64_t handed = tx_handed_at(packet);

	/* These never were in a ring of this device. */
	if (packet->looped_back || packet->lower_dev)
		return;

	struct device_activity *device = activity_of_device(activity, packet->dev);

	if (packet->outcome == TX_IN_QDISC)
		episode_add(&device->waiting, packet->queued);
	if (handed == NO_TIME)
		return;

	struct queue_activity *queue = activity_of_queue(activity, device, packet->queue);

	queue->last_send = known_max(queue->last_send, handed);
	if (packet->outcome == TX_IN_DRIVER) {
		struct hold *held = activity_own_hold(activity, &queue->held);

		held->after = queue->last_completion;
		held->until = NO_TIME;
		hold_add(held, packet);
	} else if (packet->ended != NO_TIME &&
		   (packet->outcome == TX_FREED || packet->outlived_timeout)) {
		note_completion(activity, device, queue, packet);
	}
}
