// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/state.h"

static void json_task_state(struct json *json, const char *key, const struct task *task)
{
	if (!task->address) {
		json_null(json, key);
		return;
	}
	json_object(json, key);
	json_address(json, "address", task->address);
	json_int(json, "pid", task->pid);
	json_string(json, "comm", task->comm);
	json_string(json, "state", (char[]){ task->state, '\0' });
	json_ns(json, "running_ns", task->running_for);
	json_ns(json, "idle_ns", task->idle_for);
	json_end_object(json);
}

static void json_queue(struct json *json, const struct tx_queue *queue)
{
	const struct qdisc *qdisc = &queue->qdisc;

	json_object(json, NULL);
	json_int(json, "queue", queue->index);
	json_address(json, "address", queue->address);
	json_string(json, "state", queue->state.known ? queue_state_names(queue) : NULL);
	json_maybe_bool(json, "stopped",
			queue->state.known ? known(queue_is_stopped(queue)) : UNKNOWN);
	json_ns(json, "trans_start_age_ns", queue->trans_start_age);
	json_maybe(json, "timeouts", queue->timeouts);
	json_maybe(json, "bytes_in_flight", queue->bytes_in_flight);
	json_maybe(json, "bql_limit", queue->bql_limit);
	json_index(json, "lock_owner_cpu", queue->lock_owner);
	json_object(json, "qdisc");
	json_address(json, "address", qdisc->address);
	json_string(json, "kind", qdisc->kind);
	json_maybe(json, "packets", qdisc->packets);
	json_maybe(json, "bytes", qdisc->bytes);
	json_maybe(json, "drops", qdisc->drops);
	json_maybe_bool(json, "running", qdisc->running);
	json_maybe_bool(json, "scheduled", qdisc->scheduled);
	json_end_object(json);
	json_end_object(json);
}

static void json_napi(struct json *json, const struct napi *napi)
{
	json_object(json, NULL);
	json_address(json, "address", napi->address);
	json_string(json, "poll", napi->poll);
	json_string(json, "state", napi->state.known ? napi->state_names : NULL);
	json_maybe_bool(json, "disabled", napi->state.known ? known(napi->disabled) : UNKNOWN);
	json_maybe(json, "weight", napi->weight);
	json_index(json, "listed_on_cpu", napi->listed_on_cpu);
	json_index(json, "irq", napi->irq);
	json_task_state(json, "thread", &napi->thread);
	json_end_object(json);
}

static void json_irq(struct json *json, const struct irq_line *irq)
{
	json_object(json, NULL);
	json_int(json, "irq", irq->number);
	json_address(json, "address", irq->address);
	json_string(json, "name", irq->name);
	json_maybe(json, "count", irq->count);
	json_index(json, "busiest_cpu", irq->busiest_cpu);
	json_maybe(json, "depth", irq->depth);
	json_bool(json, "masked", irq->masked);
	json_bool(json, "spurious", irq->spurious);
	json_bool(json, "shared", irq->shared);
	json_end_object(json);
}

static void json_ring(struct json *json, const struct virtio_ring *ring)
{
	json_object(json, NULL);
	json_string(json, "name", ring->name);
	json_address(json, "address", ring->address);
	json_uint(json, "size", ring->size);
	json_uint(json, "free", ring->free);
	json_uint(json, "avail", ring->offered);
	json_uint(json, "used", ring->used);
	json_uint(json, "reaped", ring->reaped);
	json_end_object(json);
}

static void json_device(struct request *request, const struct snapshot *snapshot,
			const struct net_device *device)
{
	struct lines lowers = state_lower_names(snapshot, device);
	struct json *json = request->json;

	json_object(json, NULL);
	json_string(json, "name", device->name);
	json_address(json, "address", device->address);
	json_maybe(json, "netns", device->namespace);
	json_maybe(json, "ifindex", device->ifindex);
	json_string(json, "driver", device->driver);
	json_string(json, "bus_address", device->bus_address);
	json_maybe_bool(json, "up", device->up);
	json_maybe_bool(json, "present", device->present);
	json_maybe_bool(json, "carrier", device->carrier);
	json_ns(json, "watchdog_ns", device->watchdog_period);
	json_maybe(json, "rx_missed", device->rx_missed);
	json_bool(json, "damaged", device->damaged);
	json_strings(json, "lowers", lowers.items, lowers.count);
	json_array(json, "queues");
	vec_each(queue, &device->queues)
		if (filter_number(request->settings.filter.queue, queue->index))
			json_queue(json, queue);
	json_end_array(json);
	json_array(json, "napis");
	vec_each(napi, &device->napis)
		json_napi(json, napi);
	json_end_array(json);
	json_array(json, "irqs");
	vec_each(irq, &device->irqs)
		json_irq(json, irq);
	json_end_array(json);
	json_array(json, "rings");
	vec_each(ring, &device->rings)
		json_ring(json, ring);
	json_end_array(json);
	json_end_object(json);
}

static void json_cpu(struct request *request, const struct cpu_state *cpu)
{
	struct lines pending = state_softirq_names(request->scope, cpu->pending.value);
	struct json *json = request->json;

	json_object(json, NULL);
	json_uint(json, "cpu", cpu->cpu);
	json_address(json, "softnet_data", cpu->softnet);
	if (cpu->pending.known)
		json_strings(json, "pending", pending.items, pending.count);
	else
		json_null(json, "pending");
	json_maybe_bool(json, "in_softirq", cpu->in_softirq);
	json_maybe(json, "backlog", cpu->backlog);
	json_maybe(json, "dropped", cpu->dropped);
	json_maybe(json, "squeezed", cpu->squeezed);
	json_task_state(json, "task", &cpu->current);
	json_end_object(json);
}

void state_json(struct request *request, const struct snapshot *snapshot)
{
	const struct filter *filter = &request->settings.filter;
	struct json *json = request->json;

	json_seconds(json, "dump_time", snapshot->now);
	json_maybe(json, "hz", snapshot->hz);
	json_array(json, "devices");
	vec_each(device, &snapshot->devices->all)
		if (filter_wants(filter, device) && !request->out->failed)
			json_device(request, snapshot, device);
	json_end_array(json);
	json_array(json, "cpus");
	vec_each(cpu, &snapshot->cpus)
		if (filter_cpu(filter, cpu->cpu))
			json_cpu(request, cpu);
	json_end_array(json);
	json_object(json, "rtnl");
	json_maybe_bool(json, "locked", snapshot->rtnl.locked);
	json_task_state(json, "owner", &snapshot->rtnl.owner);
	json_array(json, "waiters");
	vec_each(waiter, &snapshot->rtnl.waiters)
		json_task_state(json, NULL, waiter);
	json_end_array(json);
	json_end_object(json);
}
