// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/state.h"

#include "events/fields.h"
#include "report/views.h"
#include "util/text.h"

/* With more than this many devices or CPUs, or queues on a device, the idle ones are folded. */
#define MOST_SHOWN_IDLE 16

struct lines state_softirq_names(struct scope *scope, uint64_t pending)
{
	struct lines names = { 0 };

	for (uint32_t vec = 0; softirq_name(vec); vec++)
		if (pending >> vec & 1)
			*vec_push(scope, &names) = softirq_name(vec);
	return names;
}

struct lines state_lower_names(const struct snapshot *snapshot, const struct net_device *device)
{
	struct lines names = { 0 };

	vec_each(lower, &device->lowers)
		*vec_push(snapshot->target->scope, &names) = (*lower)->name;
	return names;
}

static const char *or_unknown(const char *text)
{
	return text ? text : "unknown";
}

static const char *either(struct maybe value, const char *yes, const char *no, const char *unknown)
{
	return !value.known ? unknown : value.value ? yes : no;
}

static void put_task(struct out *out, const struct task *task)
{
	if (!task->address) {
		out_text(out, "unknown");
		return;
	}
	out_printf(out, "%d:%s (task_struct 0x%" PRIx64 ")", task->pid, task->comm, task->address);
	if (task->on_cpu && task->pid && task->running_for != NO_TIME)
		out_printf(out, " for %s", say_duration(task->running_for).text);
	else if (!task->on_cpu)
		out_printf(out, ", state %c", task->state);
}

static bool queue_is_idle(const struct tx_queue *queue)
{
	return known_zero(queue->state) && !queue->bytes_in_flight.value &&
	       !queue->timeouts.value && known_zero(queue->qdisc.packets) &&
	       (!queue->ring || queue->ring->offered == queue->ring->reaped);
}

static bool napi_is_idle(const struct napi *napi)
{
	return napi->state.known && !napi->scheduled;
}

static bool device_is_idle(const struct net_device *device)
{
	vec_each(queue, &device->queues)
		if (!queue_is_idle(queue) && !known_zero(device->up))
			return false;
	vec_each(napi, &device->napis)
		if (!napi_is_idle(napi))
			return false;
	return !device->damaged;
}

static void put_queue(struct out *out, const struct tx_queue *queue)
{
	const struct qdisc *qdisc = &queue->qdisc;

	out_printf(out, "  txq %d  netdev_queue 0x%" PRIx64 "  %s\n", queue->index, queue->address,
		   queue_state_names(queue));
	if (queue->trans_start_age != NO_TIME)
		out_printf(out, "    trans_start %s ago, ",
			   say_duration(queue->trans_start_age).text);
	else
		out_printf(out, "    trans_start %s, ", queue->state.known ? "not set" : "unknown");
	out_printf(out, "timeouts %s, ", say_number(queue->timeouts).text);
	if (queue->bytes_in_flight.known)
		out_printf(out, "BQL %" PRIu64 " bytes in flight (limit %s)",
			   queue->bytes_in_flight.value, say_number(queue->bql_limit).text);
	else
		out_text(out, queue->state.known ? "BQL not in use" : "BQL unknown");
	if (queue->lock_owner >= 0)
		out_printf(out, ", locked by CPU %d", queue->lock_owner);
	out_printf(out, "\n    qdisc %s  Qdisc 0x%" PRIx64, or_unknown(qdisc->kind),
		   qdisc->address);
	if (!same_text(qdisc->kind, "noqueue") && !same_text(qdisc->kind, "noop"))
		out_printf(out, "  %s packets, %s bytes, %s dropped%s%s%s",
			   say_number(qdisc->packets).text, say_number(qdisc->bytes).text,
			   say_number(qdisc->drops).text, qdisc->shared ? ", shared" : "",
			   qdisc->running.value ? ", running" : "",
			   qdisc->scheduled.value ? ", scheduled" : "");
	out_char(out, '\n');
}

static void put_napi(struct out *out, const struct napi *napi)
{
	out_printf(out, "  napi   napi_struct 0x%" PRIx64 "  %s  %s%s", napi->address,
		   or_unknown(napi->poll), napi->state_names, napi->disabled ? " (disabled)" : "");
	if (napi->irq != NO_INDEX)
		out_printf(out, ", irq %d", napi->irq);
	if (napi->listed_on_cpu != NO_INDEX)
		out_printf(out, ", on CPU %d's list", napi->listed_on_cpu);
	else if (napi->scheduled && known_zero(napi->linked))
		out_text(out, ", on no list");
	if (napi->thread.address) {
		out_text(out, "\n    thread ");
		put_task(out, &napi->thread);
	}
	out_char(out, '\n');
}

static void put_irq(struct out *out, const struct irq_line *irq)
{
	out_printf(out, "  irq %d  irq_desc 0x%" PRIx64 "  %s, count %s", irq->number, irq->address,
		   irq->name, say_number(irq->count).text);
	if (irq->busiest_cpu != NO_INDEX)
		out_printf(out, ", most on CPU %d", irq->busiest_cpu);
	if (irq->depth.value)
		out_printf(out, ", DISABLED (depth %" PRIu64 ")", irq->depth.value);
	out_printf(out, "%s%s%s\n", irq->masked ? ", masked" : "",
		   irq->spurious ? ", as spurious" : "", irq->shared ? ", shared" : "");
}

static void put_heading(struct request *request, const struct snapshot *snapshot,
			const struct net_device *device)
{
	struct lines lowers = state_lower_names(snapshot, device);
	struct out *out = request->out;

	out_printf(out, "\n%s  net_device 0x%" PRIx64 "  netns %s, ifindex %s\n", device->name,
		   device->address, say_number(device->namespace).text,
		   say_number(device->ifindex).text);
	out_printf(out, "  driver %s", or_unknown(device->driver));
	if (device->bus_address)
		out_printf(out, " at %s", device->bus_address);
	out_printf(out, ", %s%s, %s, ", either(device->up, "up", "down", "state unknown"),
		   either(device->present, "", ", detached", ""),
		   either(device->carrier, "carrier", "no carrier", "carrier unknown"));
	if (device->watchdog_period)
		out_printf(out, "watchdog %s", say_duration(device->watchdog_period).text);
	else
		out_text(out, "no watchdog");
	if (device->rx_missed.value)
		out_printf(out, ", %" PRIu64 " rx missed", device->rx_missed.value);
	if (lowers.count)
		out_printf(out, ", over %s", lines_join(request->scope, &lowers, MOST_SHOWN_IDLE));
	out_char(out, '\n');
}

static void put_folded(struct out *out, size_t count, const char *what)
{
	if (count)
		out_printf(out, "  %zu idle %s%s not shown\n", count, what, plural(count));
}

static void put_device(struct request *request, const struct snapshot *snapshot,
		       const struct net_device *device)
{
	struct maybe wanted = request->settings.filter.queue;
	bool fold = device->queues.count > MOST_SHOWN_IDLE && !wanted.known;
	struct out *out = request->out;
	size_t idle_queues = 0, idle_napis = 0, calm_irqs = 0;

	put_heading(request, snapshot, device);
	if (!device->queue_count.known)
		out_text(out, "  txq    unknown\n");
	vec_each(queue, &device->queues) {
		if (fold && queue_is_idle(queue))
			idle_queues++;
		else if (filter_number(wanted, queue->index))
			put_queue(out, queue);
	}
	put_folded(out, idle_queues, "queue");
	vec_each(napi, &device->napis) {
		if (device->napis.count > MOST_SHOWN_IDLE && napi_is_idle(napi))
			idle_napis++;
		else
			put_napi(out, napi);
	}
	put_folded(out, idle_napis, "NAPI");
	vec_each(irq, &device->irqs) {
		if (device->irqs.count > MOST_SHOWN_IDLE && known_zero(irq->depth) && !irq->masked)
			calm_irqs++;
		else
			put_irq(out, irq);
	}
	put_folded(out, calm_irqs, "interrupt");
	vec_each(ring, &device->rings)
		out_printf(out,
			   "  ring %s  vring_virtqueue 0x%" PRIx64
			   "  %u of %u free; avail %u, used %u, reaped %u\n",
			   ring->name, ring->address, ring->free, ring->size, ring->offered,
			   ring->used, ring->reaped);
	if (same_text(device->driver, "virtio_net") && !device->rings.count)
		out_text(out, "  ring indexes unknown: `mod -s virtio_ring` loads their types\n");
}

static void put_devices(struct request *request, const struct snapshot *snapshot)
{
	const struct filter *filter = &request->settings.filter;
	struct lines idle = { 0 };
	size_t wanted = 0, idle_hardware = 0;

	vec_each(device, &snapshot->devices->all)
		wanted += filter_wants(filter, device);
	vec_each(device, &snapshot->devices->all) {
		if (!filter_wants(filter, device) || request->out->failed)
			continue;
		if (wanted > MOST_SHOWN_IDLE && device_is_idle(device) &&
		    (!device->bus_address || idle_hardware++ >= MOST_SHOWN_IDLE))
			*vec_push(request->scope, &idle) = device->name;
		else
			put_device(request, snapshot, device);
	}
	if (idle.count)
		out_printf(request->out, "\n%zu idle device%s (dev=NAME shows one): %s\n",
			   idle.count, plural(idle.count), lines_join(request->scope, &idle, 4));
}

static void put_cpu(struct request *request, const struct cpu_state *cpu)
{
	struct lines pending = state_softirq_names(request->scope, cpu->pending.value);
	struct out *out = request->out;

	out_printf(out, "CPU %u  softnet_data 0x%" PRIx64 "  backlog %s, dropped %s, squeezed %s\n",
		   cpu->cpu, cpu->softnet, say_number(cpu->backlog).text,
		   say_number(cpu->dropped).text, say_number(cpu->squeezed).text);
	out_printf(out, "  pending softirqs: %s%s%s\n  running ",
		   either(cpu->pending, lines_join(request->scope, &pending, pending.count), "none",
			  "unknown"),
		   cpu->in_softirq.value ? "; inside a softirq" : "",
		   cpu->softirqs_disabled.value ? "; softirqs disabled" : "");
	put_task(out, &cpu->current);
	out_char(out, '\n');
}

void state_text(struct request *request, const struct snapshot *snapshot)
{
	const struct filter *filter = &request->settings.filter;
	const struct rtnl *rtnl = &snapshot->rtnl;
	struct out *out = request->out;
	size_t idle_cpus = 0;

	out_printf(out, "state at the dump, %s s after boot; HZ %s\n", say_time(snapshot->now).text,
		   say_number(snapshot->hz).text);
	put_devices(request, snapshot);
	out_char(out, '\n');
	vec_each(cpu, &snapshot->cpus) {
		if (snapshot->cpus.count > MOST_SHOWN_IDLE && !filter->cpus.count &&
		    !cpu->pending.value && !cpu->backlog.value && !cpu->current.pid)
			idle_cpus++;
		else if (filter_cpu(filter, cpu->cpu))
			put_cpu(request, cpu);
	}
	put_folded(out, idle_cpus, "CPU");
	out_printf(out, "RTNL   mutex 0x%" PRIx64 "  %s", rtnl->address,
		   either(rtnl->locked, "held by ", "free", "unknown"));
	if (rtnl->locked.value) {
		put_task(out, &rtnl->owner);
		out_printf(out, "; %zu waiting", rtnl->waiters.count);
	}
	out_char(out, '\n');
}

void view_state(struct request *request)
{
	if (request->json)
		state_json(request, request_snapshot(request));
	else
		state_text(request, request_snapshot(request));
}
