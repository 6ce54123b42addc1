// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/completions.h"

static void begin_long_wait(struct activity *activity, const struct device_activity *device,
			    struct queue_activity *queue, const struct tx_packet *packet,
			    uint64_t since)
{
	const struct channel *channel = queue->channel;
	const struct event *event = activity->event;

	if (!channel || packet->uncovered ||
	    (!packet->outlived_timeout && !activity_spans_stall(activity, since, packet->ended)))
		return;
	*activity_push(activity, &queue->long_waits) = (struct outstanding){
		.before = queue->completed,
		.after = queue->last_completion,
		.progress_before = queue->last_progress,
		.until = packet->ended,
		.polls = channel->napi ? recent_count_after(&channel->napi->activity->polls, since)
				       : 0,
		.interrupts = recent_count_after(interrupts_of(device, channel), since),
		.ended_in_softirq = event && (event->flags & IN_SOFTIRQ),
		.outlived_timeout = packet->outlived_timeout,
	};
	outstanding_add(vec_last(&queue->long_waits), packet);
}

static void note_completion(struct activity *activity, struct device_activity *device,
			    struct queue_activity *queue, const struct tx_packet *packet)
{
	uint64_t handed = tx_handed_at(packet);
	uint64_t since = known_max(handed, queue->last_completion);
	const struct event *event = activity->event;
	bool in_softirq = event && (event->flags & IN_SOFTIRQ);

	queue->completions++;
	queue->last_completed_send = known_max(queue->last_completed_send, handed);
	if (packet->free_was_deferred) {
		/* All that is known is that it was completed some time after this. */
		queue->last_completion = since;
	} else {
		if (spans_stall(activity->host, since, packet->ended))
			begin_long_wait(activity, device, queue, packet, since);
		else if (queue->long_waits.count && handed < vec_last(&queue->long_waits)->until)
			outstanding_add(vec_last(&queue->long_waits), packet);
		queue->last_completion = packet->ended;
	}
	if (packet->outlived_timeout)
		return;
	queue->last_progress = known_max(queue->last_progress, handed);
	if (in_softirq && !packet->free_was_deferred)
		activity->cpus[event->cpu].completed = queue;
}

void completions_take_packet(void *context, const struct tx_packet *packet)
{
	struct activity *activity = context;
	uint64_t handed = tx_handed_at(packet);

	/* These never were in a ring of this device. */
	if (packet->looped_back || packet->lower_dev)
		return;

	struct device_activity *device = activity_of_name(activity, packet->dev);

	if (packet->outcome == TX_IN_QDISC && !packet->uncovered)
		streak_add(&device->backlog, packet->queued);
	if (handed == NO_TIME)
		return;

	bool has_one_queue = device->device && device->device->channels.count == 1;
	struct queue_activity *queue =
		activity_of_queue(activity, device, has_one_queue ? 0 : packet->queue);

	queue->last_send = known_max(queue->last_send, handed);
	if (packet->outcome == TX_IN_DRIVER && queue->in_flight.count < MAX_PACKETS_KEPT)
		*vec_push(activity->trace->scope, &queue->in_flight) = *packet;
	else if (packet->ended != NO_TIME &&
		 (packet->outcome == TX_FREED || packet->outlived_timeout))
		note_completion(activity, device, queue, packet);
	tx_record_add(&queue->completed, packet);
}
