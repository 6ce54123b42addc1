// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/activity.h"

#include "events/cursor.h"

#define ACTIVITY_KINDS (TX_KINDS | RX_END_KINDS | IRQ_KINDS | SOFTIRQ_KINDS | KIND(EV_POLL))

/* Interrupts are judged in batches, and a batch with fewer packets than this was in vain. */
#define STORM_WINDOW 200
#define STORM_WINDOW_WORK 10

struct device_activity *activity_add_device(struct activity *activity, uint32_t name)
{
	struct scope *scope = activity->trace->scope;
	struct device_activity *added = scope_alloc(scope, 1, sizeof(*added));

	added->name = name;
	added->interrupts = &activity->no_interrupts;
	return *vec_reach(scope, &activity->devices, name) = added;
}

uint64_t activity_awake_time(const struct activity *activity, uint64_t from, uint64_t until)
{
	uint64_t awake = elapsed(from, until);

	for (size_t i = activity->silences.count; i-- && awake != NO_TIME;) {
		struct episode silence = activity->silences.items[i];

		if (silence.until <= from)
			break;
		awake -= min_u64(
			awake, elapsed(max_u64(silence.from, from), min_u64(silence.until, until)));
	}
	return awake;
}

static void *record_at(struct activity *activity, struct map *map, uint64_t key, size_t size)
{
	void *record = map_get(map, key);

	if (!record) {
		record = scope_alloc(activity->trace->scope, 1, size);
		map_put(activity->trace->scope, map, key, record);
	}
	return record;
}

static void keep_longest(struct episode *longest, struct episode episode)
{
	if (episode.count > longest->count)
		*longest = episode;
}

static void count_towards_storm(struct activity *activity, struct irq_activity *irq, uint64_t time)
{
	const struct device_activity *device = irq->device;
	uint64_t work = device->sent + max_u64(device->polled_work, device->received.count);

	if (activity->blind.cpus) {
		irq->window.count = 0;
		irq->work_before_window = work;
		return;
	}
	irq->first = min_u64(irq->first, time);
	episode_add(&irq->window, time);
	if (irq->window.count < STORM_WINDOW)
		return;
	if (episode_length(irq->window) <= STORM_WINDOW * NS_PER_SEC / activity->storm_rate &&
	    work - irq->work_before_window < STORM_WINDOW_WORK) {
		if (elapsed(irq->storm.until, irq->window.from) >= activity->stall ||
		    !irq->storm.count)
			irq->storm = (struct episode){ .from = irq->window.from };
		irq->storm.until = time;
		irq->storm.count += STORM_WINDOW;
		keep_longest(&irq->longest_storm, irq->storm);
	}
	irq->work_before_window = work;
	irq->window.count = 0;
}

static uint64_t irq_key(int32_t number, uint32_t name)
{
	return (uint64_t)name << 32 | (uint32_t)number;
}

static void on_irq_entry(struct activity *activity, struct cpu_activity *cpu,
			 const struct event *event)
{
	cpu->in_irq = map_get(&activity->irqs, irq_key(event->irq, event->name));
	if (!cpu->in_irq)
		return;
	recent_add(cpu->in_irq->device->interrupts, event->time);
	if (!cpu->in_irq->line->shared)
		count_towards_storm(activity, cpu->in_irq, event->time);
}

/* On a shared line, every handler also runs for the other devices' interrupts. */
static void on_irq_exit(struct activity *activity, struct cpu_activity *cpu,
			const struct event *event)
{
	if (cpu->in_irq && cpu->in_irq->line->shared && event->handled > 0)
		count_towards_storm(activity, cpu->in_irq, event->time);
	cpu->in_irq = NULL;
}

static void on_softirq(struct activity *activity, struct cpu_activity *cpu,
		       const struct event *event)
{
	if (event->vec != SOFTIRQ_NET_RX && event->vec != SOFTIRQ_NET_TX)
		return;

	size_t which = event->vec == SOFTIRQ_NET_RX;
	uint64_t raised = cpu->raised_at[which];

	if (event->kind == EV_SOFTIRQ_RAISE) {
		if (raised == NO_TIME) {
			cpu->raised_at[which] = event->time;
			cpu->raised_behind[which] = event->pid;
		}
		return;
	}
	cpu->in_net_rx_since = which && event->kind == EV_SOFTIRQ_ENTRY ? event->time : NO_TIME;
	if (event->kind == EV_SOFTIRQ_EXIT)
		return;
	if (at_least(elapsed(raised, event->time),
		     max_u64(activity->stall, episode_length(cpu->longest_wait))) &&
	    activity_awake_time(activity, raised, event->time) >= activity->stall) {
		cpu->longest_wait = (struct episode){ raised, event->time, 1 };
		cpu->waited_behind = cpu->raised_behind[which];
		cpu->polled_after_wait = 0;
		cpu->wait_just_ended = which;
	}
	cpu->raised_at[which] = NO_TIME;
	cpu->completed = NULL;
	cpu->dropped = NULL;
}

static struct napi_activity *napi_at(struct activity *activity, struct device_activity *device,
				     uint64_t address)
{
	if (!device->latest_napi || device->latest_napi->address != address) {
		device->latest_napi = record_at(activity, &activity->napis, address,
						sizeof(struct napi_activity));
		device->latest_napi->address = address;
	}
	return device->latest_napi;
}

static void on_poll(struct activity *activity, struct cpu_activity *cpu, const struct event *event)
{
	struct device_activity *device = activity_of_device(activity, event->name);
	struct napi_activity *napi = napi_at(activity, device, event->address);
	bool used_budget = event->budget > 0 && event->work >= event->budget;

	/* With RPS, another CPU logs what this one polled. */
	bool in_vain =
		!cpu->work && napi->received == device->received.count && !activity->blind.cpus;

	napi->received = device->received.count;
	napi->covered_polls += !activity->blind.cpus;
	recent_add(&napi->polls, event->time);
	device->polls_since_receive++;
	device->polled_work += event->work > 0 ? (uint32_t)event->work : 0;
	if (used_budget && in_vain) {
		episode_add(&napi->spin, event->time);
		keep_longest(&napi->longest_spin, napi->spin);
	} else {
		napi->spin.count = 0;
	}
	if (cpu->completed)
		cpu->completed->napi = napi;
	if (cpu->dropped) {
		cpu->dropped->several_polled |=
			cpu->dropped->polled_dev && cpu->dropped->polled_dev != event->name;
		cpu->dropped->polled_dev = event->name;
	}
	if (cpu->wait_just_ended)
		cpu->polled_after_wait = event->name;
	cpu->wait_just_ended = false;
	cpu->work = 0;
	cpu->completed = NULL;
	cpu->dropped = NULL;
}

static void on_receive(struct activity *activity, const struct event *event)
{
	struct device_activity *device = activity_of_device(activity, event->name);

	if (elapsed(device->rx_flow.until, event->time) >= activity->stall)
		device->rx_flow.count = 0;
	episode_add(&device->rx_flow, event->time);
	episode_add(&device->received, event->time);
	device->polls_since_receive = 0;
	activity->received++;
}

static void on_read(struct activity *activity, const struct event *event)
{
	if (event->flags & (IN_HARDIRQ | IN_SOFTIRQ))
		return;

	struct reader_activity *reader =
		record_at(activity, &activity->readers, (uint32_t)event->pid, sizeof(*reader));

	if (reader->last_read)
		reader->longest_pause =
			max_u64(reader->longest_pause, elapsed(reader->last_read, event->time));
	reader->last_read = event->time;
}

static void on_transmit(struct activity *activity, const struct event *event)
{
	struct device_activity *device = activity_of_device(activity, event->name);

	if (event->kind == EV_QUEUE) {
		device->queued++;
		episode_add(&device->unsent, event->time);
	} else if (event->kind == EV_TIMEOUT) {
		struct queue_activity *queue = activity_of_queue(activity, device, event->queue);

		episode_add(&queue->timeouts, event->time);
		queue->awaits_recovery = true;
	} else {
		device->sent += event->kind == EV_XMIT || !trace_records(activity->trace, EV_XMIT);
		device->unsent.count = 0;
	}
}

static void on_drop(struct activity *activity, struct cpu_activity *cpu, const struct drop_key *key)
{
	struct drop_activity *drops =
		record_at(activity, &activity->drops_by_key, (uintptr_t)key, sizeof(*drops));
	const struct device_activity *device = activity_of_device(activity, key->dev);
	uint64_t time = activity->event->time;
	/* A packet of no known device was dropped before it could be counted as received. */
	uint64_t packets = key->direction == DIRECTION_TX   ? device->queued
			   : key->direction == DIRECTION_RX ? device->received.count
							    : activity->received;

	if (!drops->key)
		*vec_push(activity->trace->scope, &activity->drops) = drops;
	if (!drops->key || elapsed(drops->latest.drops.until, time) >= activity->stall)
		drops->latest = (struct drop_burst){ .packets_before = packets - (key->dev != 0) };
	drops->key = key;
	episode_add(&drops->latest.drops, time);
	drops->latest.packets_after = packets;
	if (drops->latest.drops.count > drops->largest.drops.count)
		drops->largest = drops->latest;
	if (!key->dev && (activity->event->flags & IN_SOFTIRQ))
		cpu->dropped = drops;
}

static void forget_cpu(struct cpu_activity *cpu)
{
	cpu->raised_at[0] = cpu->raised_at[1] = cpu->in_net_rx_since = NO_TIME;
	cpu->completed = NULL;
	cpu->dropped = NULL;
	cpu->in_irq = NULL;
}

static void take_event(struct activity *activity, struct drops *drops, const struct event *event)
{
	struct cpu_activity *cpu = &activity->cpus[event->cpu];
	const struct drop_key *drop =
		KIND(event->kind) & (TX_KINDS | RX_END_KINDS) ? drops_feed(drops, event) : NULL;

	if (drop && !activity->blind.cpus)
		on_drop(activity, cpu, drop);
	cpu->work += (KIND(event->kind) & (KIND(EV_RECEIVE) | FREE_KINDS)) != 0;
	switch (event->kind) {
	case EV_IRQ_ENTRY:
		return on_irq_entry(activity, cpu, event);
	case EV_IRQ_EXIT:
		return on_irq_exit(activity, cpu, event);
	case EV_SOFTIRQ_RAISE:
	case EV_SOFTIRQ_ENTRY:
	case EV_SOFTIRQ_EXIT:
		return on_softirq(activity, cpu, event);
	case EV_POLL:
		return on_poll(activity, cpu, event);
	case EV_RECEIVE:
		return on_receive(activity, event);
	case EV_COPY:
	case EV_CONSUME:
		return on_read(activity, event);
	case EV_QUEUE:
	case EV_START_XMIT:
	case EV_XMIT:
	case EV_TIMEOUT:
		return on_transmit(activity, event);
	case EV_GAP_BEGIN:
	case EV_GAP_END:
		blindness_update(&activity->blind, activity->trace, event);
		return forget_cpu(cpu);
	default:
		return;
	}
}

static void add_interrupts(struct activity *activity, const struct net_device *device)
{
	struct trace *trace = activity->trace;

	vec_each(line, &device->irqs) {
		uint32_t name = trace_name_id(trace, line->name);
		struct irq_activity *irq = record_at(activity, &activity->irqs,
						     irq_key(line->number, name), sizeof(*irq));

		irq->device = activity_of_device(activity, trace_device_id(trace, device));
		if (irq->device->interrupts == &activity->no_interrupts)
			irq->device->interrupts =
				scope_alloc(trace->scope, 1, sizeof(struct recent));
		irq->line = line;
		irq->first = NO_TIME;
	}
}

const struct irq_activity *activity_of_irq(const struct activity *activity,
					   const struct irq_line *line)
{
	return map_get(&activity->irqs,
		       irq_key(line->number, trace_name_id(activity->trace, line->name)));
}

struct activity *activity_collect(struct trace *trace, const struct snapshot *snapshot,
				  uint64_t stall, uint64_t storm_rate)
{
	struct scope *scope = trace->scope;
	struct activity *activity = scope_new(scope, struct activity);
	struct drops *drops =
		drops_open(trace, scope_new(scope, struct filter),
			   tx_open(trace, snapshot->devices, activity_take_packet, activity));
	uint64_t previous = trace->first_time;

	*activity = (struct activity){
		.trace = trace, .stall = stall, .storm_rate = storm_rate, .drop_totals = drops
	};
	activity->cpus = scope_array(scope, trace->target->cpu_count, struct cpu_activity);
	for (uint32_t cpu = 0; cpu < trace->target->cpu_count; cpu++)
		forget_cpu(&activity->cpus[cpu]);
	/* So that fetching an upcoming event's device does not branch on whether it has one. */
	activity_add_device(activity, 0);
	vec_each(device, &snapshot->devices->all)
		add_interrupts(activity, device);

	struct stream *stream = stream_open(trace, ACTIVITY_KINDS);

	while ((activity->event = stream_next(stream))) {
		uint64_t time = activity->event->time;

		if (time > previous && time - previous >= stall)
			*vec_push(scope, &activity->silences) =
				(struct episode){ previous, time, 1 };
		previous = max_u64(previous, time);
		take_event(activity, drops, activity->event);
	}
	stream_close(stream);
	drops_finish(drops);
	return activity;
}
