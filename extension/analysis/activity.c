// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/activity.h"

struct device_activity *activity_of_name(struct activity *activity, uint32_t name)
{
	struct device_activity *found = vec_get(&activity->by_name, name);
	struct trace *trace = activity->trace;

	if (found)
		return found;

	struct host_device *device =
		name ? host_device(activity->host, trace_device(trace, name)) : NULL;

	found = device ? device->activity : NULL;
	if (!found)
		found = scope_alloc(trace->scope, 1, sizeof(*found));
	found->device = device;
	if (device)
		device->activity = found;
	return *vec_reach(trace->scope, &activity->by_name, name) = found;
}

struct queue_activity *activity_of_queue(struct activity *activity, struct device_activity *device,
					 int32_t queue)
{
	struct scope *scope = activity->trace->scope;
	size_t index = queue < 0 || queue >= MAX_QUEUES ? 0 : (size_t)queue + 1;
	struct queue_activity *found = vec_get(&device->queues, index);

	if (found)
		return found;
	found = scope_alloc(scope, 1, sizeof(*found));
	found->last_completion = found->last_progress = NO_TIME;
	found->last_send = found->last_completed_send = NO_TIME;
	if (index && device->device && index <= device->device->channels.count) {
		found->channel = &device->device->channels.items[index - 1];
		found->channel->activity = found;
	}
	return *vec_reach(scope, &device->queues, index) = found;
}

bool activity_spans_stall(const struct activity *activity, uint64_t from, uint64_t until)
{
	uint64_t awake = elapsed(from, until);

	for (size_t i = activity->silences.count; i-- && awake != NO_TIME;) {
		struct streak silence = activity->silences.items[i];

		if (silence.until <= from)
			break;
		awake -= min_u64(
			awake, elapsed(max_u64(silence.from, from), min_u64(silence.until, until)));
	}
	return awake != NO_TIME && awake >= activity->host->thresholds.stall;
}
