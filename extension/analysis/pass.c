// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/pass.h"

#include "events/cursor.h"
#include "analysis/completions.h"

#define PASS_KINDS (TX_KINDS | RX_END_KINDS | IRQ_KINDS | SOFTIRQ_KINDS | KIND(EV_POLL))

/* Interrupts are judged in batches, and a batch with fewer packets than this brought no work. */
#define STORM_WINDOW 200
#define STORM_WINDOW_WORK 10

static void *record_at(struct activity *activity, struct map *map, uint64_t key, size_t size)
{
	void *record = map_get(map, key);

	if (!record) {
		record = scope_alloc(activity->trace->scope, 1, size);
		map_put(activity->trace->scope, map, key, record);
	}
	return record;
}

static uint64_t work_of(const struct irq_activity *irq)
{
	const struct device_activity *device = irq->device;

	if (irq->irq->napi && device->device->napis.count > 1)
		return irq->irq->napi->activity->work;
	return device->sent + max_u64(device->polled_work, device->received);
}

static void count_towards_storm(struct activity *activity, struct irq_activity *irq, uint64_t time)
{
	const struct host *host = activity->host;
	uint64_t work = work_of(irq);

	if (activity->blind.cpus) {
		irq->window.count = 0;
		irq->work_before_window = work;
		return;
	}
	irq->first = min_u64(irq->first, time);
	streak_add(&irq->window, time);
	if (irq->window.count < STORM_WINDOW)
		return;
	if (streak_length(irq->window) <= STORM_WINDOW * NS_PER_SEC / host->thresholds.storm &&
	    work - irq->work_before_window < STORM_WINDOW_WORK) {
		if (!irq->bursts.count ||
		    spans_stall(host, vec_last(&irq->bursts)->until, irq->window.from))
			activity_push(activity, &irq->bursts)->from = irq->window.from;
		vec_last(&irq->bursts)->until = time;
		vec_last(&irq->bursts)->count += STORM_WINDOW;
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
	struct irq_activity *irq = map_get(&activity->irqs, irq_key(event->irq, event->name));

	cpu->in_irq = irq;
	if (!irq)
		return;
	recent_add(&irq->interrupts, event->time);
	recent_add(irq->device->interrupts, event->time);
	if (irq->irq->state->cpu == NO_INDEX)
		irq->irq->cpu = (int32_t)event->cpu;
	if (!irq->irq->state->shared)
		count_towards_storm(activity, irq, event->time);
}

/* On a shared line, every handler also runs for the other devices' interrupts. */
static void on_irq_exit(struct activity *activity, struct cpu_activity *cpu,
			const struct event *event)
{
	if (cpu->in_irq && cpu->in_irq->irq->state->shared && event->handled > 0)
		count_towards_storm(activity, cpu->in_irq, event->time);
	cpu->in_irq = NULL;
}

static void on_softirq(struct activity *activity, struct cpu_activity *cpu,
		       const struct event *event)
{
	if (event->vec != SOFTIRQ_NET_RX && event->vec != SOFTIRQ_NET_TX)
		return;

	bool rx = event->vec == SOFTIRQ_NET_RX;
	struct softirq_wait *raised = &cpu->raised[rx];

	if (event->kind == EV_SOFTIRQ_RAISE) {
		if (raised->from == NO_TIME)
			*raised = (struct softirq_wait){ event->time, NO_TIME, event->pid, NULL };
		if (rx)
			cpu->next =
				(struct raisers){ event->flags & IN_HARDIRQ ? cpu->in_irq : NULL,
						  cpu->next.count + 1 };
		return;
	}
	cpu->in_net_rx_since = rx && event->kind == EV_SOFTIRQ_ENTRY ? event->time : NO_TIME;
	cpu->running.count = 0;
	if (event->kind == EV_SOFTIRQ_EXIT)
		return;
	if (rx) {
		cpu->running = cpu->next;
		cpu->next.count = 0;
	}
	if (spans_stall(activity->host, raised->from, event->time) &&
	    activity_spans_stall(activity, raised->from, event->time)) {
		raised->until = event->time;
		*activity_push(activity, &cpu->long_waits) = *raised;
		cpu->wait_just_ended = rx;
	}
	raised->from = NO_TIME;
	cpu->work = 0;
	cpu->completed = NULL;
	cpu->dropped = NULL;
}

/* The first poll of a softirq that one interrupt alone has raised is that interrupt's. */
static void learn_links(struct cpu_activity *cpu, struct napi_activity *napi)
{
	struct irq_activity *irq = cpu->running.count == 1 ? cpu->running.irq : NULL;
	struct channel *channel = cpu->completed ? cpu->completed->channel : NULL;

	if (channel && !channel->napi &&
	    vec_get(&napi->device->queues, (size_t)channel->queue->index + 1) == cpu->completed)
		channel->napi = napi->napi;
	if (!irq || irq->device != napi->device)
		return;
	irq->irq->serves_napi = true;
	if (irq->irq->napi && !irq->follower)
		return;
	irq->several_follow |= irq->follower && irq->follower != napi;
	irq->follower = napi;
	irq->irq->napi = irq->several_follow ? NULL : napi->napi;
	if (!napi->napi->irq)
		napi->napi->irq = irq->irq;
}

static void count_poll(struct activity *activity, struct cpu_activity *cpu,
		       struct napi_activity *napi, const struct event *event)
{
	struct device_activity *device = napi->device;
	uint64_t work = event->work > 0 ? (uint32_t)event->work : 0;
	struct streak *idle = napi->idle_polls.count ? vec_last(&napi->idle_polls) : NULL;

	device->received_in_polls += cpu->receiver == device ? cpu->received : 0;

	/* With RPS, another CPU's backlog receives what this one has polled. */
	uint64_t steered = device->received - device->received_in_polls;
	bool handled = cpu->work || activity->blind.cpus || steered > napi->steered;

	napi->steered = steered;
	napi->covered_polls += !activity->blind.cpus;
	napi->work += max_u64(work, cpu->work);
	recent_add(&napi->polls, event->time);
	device->polled_work += work;
	if (work)
		device->last_polled_work = event->time;
	if (!handled && event->budget > 0 && event->work >= event->budget)
		streak_add(idle ? idle : activity_push(activity, &napi->idle_polls), event->time);
	else if (idle && idle->count >= MIN_IDLE_POLLS)
		(void)activity_push(activity, &napi->idle_polls);
	else if (idle)
		idle->count = 0;
}

static void add_to_burst(struct activity *activity, struct device_activity *device, uint64_t time,
			 uint64_t count)
{
	if (spans_stall(activity->host, device->rx_burst.until, time))
		device->rx_burst.count = 0;
	streak_add(&device->rx_burst, time);
	device->rx_burst.count += count - 1;
}

static void add_received(struct activity *activity, struct device_activity *device, uint64_t time,
			 uint64_t count)
{
	add_to_burst(activity, device, time, count);
	device->received += count;
	activity->received += count;
}

static void on_poll(struct activity *activity, struct cpu_activity *cpu, const struct event *event)
{
	struct napi_activity *napi = map_get(&activity->napis, event->address);
	struct device_activity *device = napi ? napi->device : NULL;

	activity->polls_tell_work |= event->work != ABSENT;
	if (napi) {
		count_poll(activity, cpu, napi, event);
		learn_links(cpu, napi);
		if (event->work > 0 && !trace_records(activity->trace, EV_RECEIVE))
			add_received(activity, device, event->time, (uint32_t)event->work);
		/* RPS takes them to another CPU, where nothing tells them from those of another
		 * device of that name. */
		else if (event->work > 0 && !cpu->received && device->device->state->name_is_shared)
			add_to_burst(activity, device, event->time, (uint32_t)event->work);
	}
	if (cpu->dropped) {
		cpu->dropped->several_polled |=
			cpu->dropped->polled && cpu->dropped->polled != device;
		cpu->dropped->polled = device;
	}
	if (cpu->wait_just_ended)
		vec_last(&cpu->long_waits)->polled_next = device;
	cpu->wait_just_ended = false;
	cpu->work = cpu->received = cpu->running.count = 0;
	cpu->completed = NULL;
	cpu->dropped = NULL;
}

static void on_receive(struct activity *activity, struct cpu_activity *cpu,
		       const struct event *event)
{
	struct device_activity *device = activity_of_name(activity, event->name);

	add_received(activity, device, event->time, 1);
	cpu->received = cpu->receiver == device ? cpu->received + 1 : 1;
	cpu->receiver = device;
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
	struct device_activity *device = activity_of_name(activity, event->name);

	if (event->kind == EV_QUEUE) {
		device->queued++;
		if (!activity->blind.cpus)
			streak_add(&device->unsent, event->time);
	} else if (event->kind == EV_TIMEOUT) {
		struct queue_activity *queue = activity_of_queue(activity, device, event->queue);

		*activity_push(activity, &queue->timeouts) = event->time;
	} else {
		device->sent += event->kind == EV_XMIT || !trace_records(activity->trace, EV_XMIT);
		device->unsent.count = 0;
	}
}

static void on_drop(struct activity *activity, struct cpu_activity *cpu, const struct drop_key *key)
{
	struct drop_activity *drops =
		record_at(activity, &activity->drops_by_key, (uintptr_t)key, sizeof(*drops));
	const struct device_activity *device = activity_of_name(activity, key->dev);
	struct drop_streak *burst = drops->key ? vec_last(&drops->bursts) : NULL;
	uint64_t time = activity->event->time;
	/* A packet of no known device was dropped before it could be counted as received. */
	uint64_t packets = key->direction == DIRECTION_TX   ? device->queued
			   : key->direction == DIRECTION_RX ? device->received
							    : activity->received;

	if (!drops->key)
		*vec_push(activity->trace->scope, &activity->drops) = drops;
	if (!burst || spans_stall(activity->host, burst->drops.until, time)) {
		if (!burst || burst->drops.count >= MIN_DROPS)
			burst = activity_push(activity, &drops->bursts);
		*burst = (struct drop_streak){ .packets_before = packets - (packets && key->dev) };
	}
	drops->key = key;
	streak_add(&burst->drops, time);
	burst->packets_after = packets;
	if (!key->dev && (activity->event->flags & IN_SOFTIRQ))
		cpu->dropped = drops;
}

static void forget_cpu(struct cpu_activity *cpu)
{
	*cpu = (struct cpu_activity){ .raised = { { .from = NO_TIME }, { .from = NO_TIME } },
				      .long_waits = cpu->long_waits,
				      .in_net_rx_since = NO_TIME };
}

static void dispatch(struct activity *activity, const struct event *event)
{
	struct cpu_activity *cpu = &activity->cpus[event->cpu];
	const struct drop_key *drop = KIND(event->kind) & (TX_KINDS | RX_END_KINDS)
					      ? drops_feed(activity->drop_totals, event)
					      : NULL;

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
		return on_receive(activity, cpu, event);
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

static void take_event(void *context, const struct event *traced)
{
	struct activity *activity = context;
	struct event event = *traced;

	event.time = on_log_clock(&activity->host->coverage, traced->time);
	if (event.time > activity->latest &&
	    spans_stall(activity->host, activity->latest, event.time))
		*vec_push(activity->trace->scope, &activity->silences) =
			(struct streak){ activity->latest, event.time, 1 };
	activity->latest = max_u64(activity->latest, event.time);
	activity->event = &event;
	dispatch(activity, &event);
	activity->event = NULL;
}

static void add_device(struct activity *activity, struct host_device *device)
{
	struct trace *trace = activity->trace;
	struct scope *scope = trace->scope;

	if (!device->napis.count && !device->irqs.count)
		return;

	struct device_activity *traced = device->activity = scope_alloc(scope, 1, sizeof(*traced));

	traced->device = device;
	if (device->irqs.count)
		traced->interrupts = scope_new(scope, struct recent);
	vec_each(napi, &device->napis) {
		napi->activity = record_at(activity, &activity->napis, napi->state->address,
					   sizeof(*napi->activity));
		*napi->activity = (struct napi_activity){ .napi = napi, .device = traced };
	}
	vec_each(irq, &device->irqs) {
		irq->activity = record_at(
			activity, &activity->irqs,
			irq_key(irq->state->number, trace_name_id(trace, irq->state->name)),
			sizeof(*irq->activity));
		*irq->activity =
			(struct irq_activity){ .irq = irq, .device = traced, .first = NO_TIME };
	}
}

void pass_collect(struct host *host, struct trace *trace)
{
	const struct devices *devices = host->state->devices;
	struct scope *scope = trace->scope;
	struct activity *activity = host->activity = scope_new(scope, struct activity);
	struct tx_tracker *tx = tx_open(trace, devices, completions_take_packet, activity);

	tx_keep_while_blind(tx);
	*activity = (struct activity){
		.host = host,
		.trace = trace,
		.cpus = scope_array(scope, trace->target->cpu_count, struct cpu_activity),
		.drop_totals = drops_open(trace, scope_new(scope, struct filter), tx),
		.latest = host->coverage.first_event,
		.frees_are_deferred = kernel_defers_frees(trace->target),
	};
	for (uint32_t cpu = 0; cpu < trace->target->cpu_count; cpu++)
		forget_cpu(&activity->cpus[cpu]);
	for (size_t i = 0; i < devices->all.count; i++)
		add_device(activity, &host->devices.items[i]);
	trace_plan_passes(trace, 1);
	pass_run(trace, PASS_KINDS, take_event, activity);
	drops_finish(activity->drop_totals);
}
