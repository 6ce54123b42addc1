// SPDX-License-Identifier: GPL-2.0-or-later
#include "events/fields.h"
#include "netdev/host.h"
#include "netdev/tc.h"
#include "report/link.h"
#include "report/rings.h"
#include "report/views.h"

/* With more than this many devices or CPUs, or queues on a device, the idle ones are folded. */
#define MAX_SHOWN_IDLE 16

static bool folds(const struct request *request, size_t count)
{
	return count > MAX_SHOWN_IDLE && !request->json && !request->settings.all;
}

static void print_folded(struct writer writer, size_t count, const char *what)
{
	if (count)
		print_text(writer, "  %zu idle %s%s not shown\n", count, what, plural(count));
}

static bool queue_is_idle(const struct tx_queue *queue)
{
	return known_zero(queue->state) && !queue->bytes_in_flight.value &&
	       !queue->timeouts.value && known_zero(queue->qdisc.packets);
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
	vec_each(ring, &device->hardware.rings)
		if (ring_is_troubled(device, ring))
			return false;
	return !device->damaged && !device->hardware.rings_damaged && !device->hardware.resetting &&
	       !device->hardware.failed;
}

static void print_task(struct writer writer, const char *key, const struct task *task)
{
	if (!task->address) {
		print_string(writer, key, "{}", NULL);
		return;
	}
	open_object(writer, key);
	print_index(writer, "pid", "{}", task->pid);
	print_string(writer, "comm", ":{}", task->comm);
	print_address(writer, "address", " (task_struct {})", task->address);
	/* 0 only means that the scheduler's clock has not moved since the task began. */
	print_duration(writer, "running_ns",
		       only_if(task->on_cpu && task->pid && task->running_for &&
				       task->running_for != NO_TIME,
			       " for {}"),
		       task->running_for);
	print_string(writer, "state", only_if(!task->on_cpu, ", state {}"),
		     (char[]){ task->state, 0 });
	print_duration(writer, "idle_ns", NULL, task->idle_for);
	close_object(writer);
}

static void print_qdisc(struct writer writer, const struct qdisc *qdisc)
{
	bool queues = !same_text(qdisc->kind, "noqueue") && !same_text(qdisc->kind, "noop");

	open_object(writer, "qdisc");
	print_string(writer, "kind", "    qdisc {}", qdisc->kind);
	print_address(writer, "address", "  Qdisc {}", qdisc->address);
	print_number(writer, "packets", only_if(queues, "  {} packets"), qdisc->packets);
	print_number(writer, "bytes", only_if(queues, ", {} bytes"), qdisc->bytes);
	print_number(writer, "drops", only_if(queues, ", {} dropped"), qdisc->drops);
	print_flag(writer, "shared", only_if(queues, ", shared"), known(qdisc->shared));
	print_flag(writer, "running", only_if(queues, ", running"), qdisc->running);
	print_flag(writer, "scheduled", only_if(queues, ", scheduled"), qdisc->scheduled);
	print_text(writer, "\n");
	close_object(writer);
}

static void print_queue(struct writer writer, const struct tx_queue *queue)
{
	bool readable = queue->state.known, has_bql = queue->bytes_in_flight.known;

	open_object(writer, NULL);
	print_index(writer, "queue", "  txq {}", queue->index);
	print_address(writer, "address", "  netdev_queue {}", queue->address);
	print_string(writer, "state", "  {}\n    trans_start ",
		     readable ? queue_state_names(queue) : NULL);
	print_flag(writer, "stopped", NULL, readable ? known(queue_is_stopped(queue)) : UNKNOWN);
	print_duration(writer, "trans_start_age_ns",
		       queue->trans_start_age != NO_TIME ? "{} ago"
		       : readable			 ? "not set"
							 : "{}",
		       queue->trans_start_age);
	print_number(writer, "timeouts", ", timeouts {}, BQL ", queue->timeouts);
	print_number(writer, "bytes_in_flight",
		     has_bql	? "{} bytes in flight"
		     : readable ? "not in use"
				: "{}",
		     queue->bytes_in_flight);
	print_number(writer, "bql_limit", only_if(has_bql, " (limit {})"), queue->bql_limit);
	print_number(writer, "bql_completed", NULL, queue->bql_completed);
	print_index(writer, "lock_owner_cpu", ", locked by CPU {}", queue->lock_owner);
	print_text(writer, "\n");
	print_qdisc(writer, &queue->qdisc);
	close_object(writer);
}

static void print_napi(struct writer writer, const struct napi *napi)
{
	open_object(writer, NULL);
	print_address(writer, "address", "  napi   napi_struct {}", napi->address);
	print_string(writer, "poll", "  {}", napi->poll);
	print_string(writer, "state", "  {}", napi->state.known ? napi->state_names : NULL);
	print_flag(writer, "disabled", " (disabled)",
		   napi->state.known ? known(napi->disabled) : UNKNOWN);
	print_number(writer, "weight", NULL, napi->weight);
	print_index(writer, "irq", ", irq {}", napi->irq);
	print_index(writer, "listed_on_cpu", ", on CPU {}'s poll list", napi->listed_on_cpu);
	if (napi->listed_on_cpu == NO_INDEX && napi->scheduled && known_zero(napi->linked))
		print_text(writer, ", on no poll list");
	if (napi->thread.address || writer.json) {
		print_text(writer, "\n    thread ");
		print_task(writer, "thread", &napi->thread);
	}
	print_text(writer, "\n");
	close_object(writer);
}

static void print_irq(struct writer writer, const struct irq_line *irq)
{
	open_object(writer, NULL);
	print_index(writer, "irq", "  irq {}", irq->number);
	print_address(writer, "address", "  irq_desc {}", irq->address);
	print_string(writer, "name", "  {}", irq->name);
	print_number(writer, "count", ", count {}", irq->count);
	print_index(writer, "busiest_cpu", ", most on CPU {}", irq->busiest_cpu);
	print_number(writer, "depth", only_if(irq->depth.value, ", DISABLED (depth {})"),
		     irq->depth);
	print_flag(writer, "masked", ", masked", known(irq->masked));
	print_flag(writer, "spurious", ", as spurious", known(irq->spurious));
	print_flag(writer, "shared", ", shared", known(irq->shared));
	print_text(writer, "\n");
	close_object(writer);
}

static void print_heading(struct request *request, const struct net_device *device)
{
	struct writer writer = request_writer(request);
	struct lines lowers = { 0 }, uppers = { 0 };
	const struct net_device *peer = device->peer;

	vec_each(lower, &device->lowers)
		*vec_push(request->scope, &lowers) = (*lower)->name;
	vec_each(upper, &device->uppers)
		*vec_push(request->scope, &uppers) = (*upper)->name;
	print_string(writer, "name", "\n{}", device->name);
	print_address(writer, "address", "  net_device {}", device->address);
	print_number(writer, "netns", "  netns {}", device->namespace);
	print_number(writer, "ifindex", ", ifindex {}\n", device->ifindex);
	print_string(writer, "driver", "  driver {}", device->driver);
	print_string(writer, "bus_address", only_if(device->bus_address, " at {}"),
		     device->bus_address);
	print_choice(writer, "up", ", up|, down|, state unknown", device->up);
	print_choice(writer, "present", "|, detached|", device->present);
	print_choice(writer, "carrier", ", carrier|, no carrier|, carrier unknown",
		     device->carrier);
	print_duration(writer, "watchdog_ns",
		       device->watchdog_period ? ", watchdog {}" : ", no watchdog",
		       device->watchdog_period);
	print_number(writer, "rx_missed",
		     only_if(device->hardware.rx_missed.value, ", {} rx missed"),
		     device->hardware.rx_missed);
	print_flag(writer, "damaged", NULL, known(device->damaged));
	print_list(writer, "lowers", only_if(lowers.count, ", over {}"), &lowers, MAX_SHOWN_IDLE);
	print_list(writer, "uppers", only_if(uppers.count, ", under {}"), &uppers, MAX_SHOWN_IDLE);
	print_string(writer, "peer", only_if(peer, ", peer {}"), peer ? peer->name : NULL);
	print_number(writer, "peer_netns",
		     only_if(peer && peer->net != device->net, " in netns {}"),
		     peer ? peer->namespace : UNKNOWN);
	print_text(writer, "\n");
}

static void print_queues(struct request *request, const struct net_device *device)
{
	struct writer writer = request_writer(request);
	struct maybe wanted = request->settings.filter.queue;
	size_t idle = 0;

	if (!device->queue_count.known)
		print_text(writer, "  txq    unknown\n");
	open_array(writer, "queues");
	vec_each(queue, &device->queues) {
		if (folds(request, device->queues.count) && !wanted.known && queue_is_idle(queue))
			idle++;
		else if (filter_number(wanted, queue->index))
			print_queue(writer, queue);
	}
	close_array(writer);
	print_folded(writer, idle, "queue");
}

static void print_rings(struct request *request, const struct net_device *device)
{
	struct writer writer = request_writer(request);
	bool picked = request->settings.filter.queue.known;
	size_t idle = 0;

	open_array(writer, "rings");
	vec_each(ring, &device->hardware.rings) {
		if (folds(request, device->hardware.rings.count) && !picked &&
		    !ring_is_troubled(device, ring)) {
			idle++;
		} else if (request->json || ring_is_wanted(request, ring)) {
			open_object(writer, NULL);
			ring_describe(writer, ring);
			close_object(writer);
		}
	}
	close_array(writer);
	print_folded(writer, idle, "ring");
}

static void print_tc_filters(struct request *request, const struct net_device *device)
{
	struct writer writer = request_writer(request);

	open_array(writer, "tc_filters");
	for (int ingress = 0; ingress < 2; ingress++) {
		struct tc_hook hook = tc_hook_read(request->snapshot, device, ingress);

		vec_each(filter, &hook.filters) {
			open_object(writer, NULL);
			print_string(writer, "hook", "  tc {}", ingress ? "ingress" : "egress");
			print_number(writer, "pref", "  pref {}", known(filter->priority));
			print_string(writer, "kind", " {}", filter->kind);
			print_string(writer, "detail", only_if(filter->detail, " {}"),
				     filter->detail);
			print_choice(writer, "drops_all", " action drop||",
				     (struct maybe){ filter->effect == TC_DROPS,
						     filter->effect != TC_UNREAD });
			print_number(writer, "qdisc_drops", "; its qdisc has dropped {}",
				     hook.drops);
			print_number(writer, "qdisc_packets", " of {} packets\n", hook.packets);
			close_object(writer);
		}
	}
	close_array(writer);
}

static void print_device(struct request *request, const struct net_device *device)
{
	struct writer writer = request_writer(request);
	size_t idle_napis = 0, idle_irqs = 0;

	open_object(writer, NULL);
	print_heading(request, device);
	link_describe(writer, device);
	print_queues(request, device);
	print_tc_filters(request, device);
	open_array(writer, "napis");
	vec_each(napi, &device->napis) {
		if (folds(request, device->napis.count) && napi_is_idle(napi))
			idle_napis++;
		else
			print_napi(writer, napi);
	}
	close_array(writer);
	print_folded(writer, idle_napis, "NAPI");
	open_array(writer, "irqs");
	vec_each(irq, &device->irqs) {
		if (folds(request, device->irqs.count) && known_zero(irq->depth) && !irq->masked)
			idle_irqs++;
		else
			print_irq(writer, irq);
	}
	close_array(writer);
	print_folded(writer, idle_irqs, "interrupt");
	print_rings(request, device);
	hardware_describe(writer, device);
	close_object(writer);
}

static void print_devices(struct request *request, const struct devices *devices)
{
	const struct filter *filter = &request->settings.filter;
	struct writer writer = request_writer(request);
	struct lines idle = { 0 };
	size_t wanted = 0, idle_hardware = 0;

	vec_each(device, &devices->all)
		wanted += filter_wants(filter, device);
	open_array(writer, "devices");
	vec_each(device, &devices->all) {
		if (!filter_wants(filter, device) || request->out->failed)
			continue;
		if (folds(request, wanted) && device_is_idle(device) &&
		    (!device->bus_address || idle_hardware++ >= MAX_SHOWN_IDLE))
			*vec_push(request->scope, &idle) = device->name;
		else
			print_device(request, device);
	}
	close_array(writer);
	if (idle.count)
		print_text(writer, "\n%zu idle device%s (dev=, netns= or `all` shows them): %s\n",
			   idle.count, plural(idle.count), lines_join(request->scope, &idle, 4));
}

static void print_cpu(struct request *request, const struct cpu_state *cpu)
{
	struct writer writer = request_writer(request);
	struct lines pending = { 0 };

	for (uint32_t vec = 0; softirq_name(vec); vec++)
		if (cpu->pending.value >> vec & 1)
			*vec_push(request->scope, &pending) = softirq_name(vec);
	open_object(writer, NULL);
	print_index(writer, "cpu", "CPU {}", cpu->cpu);
	print_address(writer, "softnet_data", "  softnet_data {}", cpu->softnet);
	print_number(writer, "backlog", "  backlog {}", cpu->backlog);
	print_number(writer, "dropped", ", dropped {}", cpu->dropped);
	print_number(writer, "squeezed", ", squeezed {}\n  pending softirqs: ", cpu->squeezed);
	if (cpu->pending.known)
		print_list(writer, "pending", pending.count ? "{}" : "none", &pending,
			   pending.count);
	else
		print_string(writer, "pending", "{}", NULL);
	print_flag(writer, "in_softirq", "; inside a softirq", cpu->in_softirq);
	print_flag(writer, "bh_disabled", "; BH disabled", cpu->softirqs_disabled);
	print_text(writer, "\n  running ");
	print_task(writer, "task", &cpu->current);
	print_text(writer, "\n");
	close_object(writer);
}

static void print_cpus(struct request *request, const struct snapshot *snapshot)
{
	const struct filter *filter = &request->settings.filter;
	struct writer writer = request_writer(request);
	size_t idle = 0;

	open_array(writer, "cpus");
	vec_each(cpu, &snapshot->cpus) {
		if (folds(request, snapshot->cpus.count) && !filter->cpus.count &&
		    !cpu->pending.value && !cpu->backlog.value && !cpu->current.pid)
			idle++;
		else if (filter_cpu(filter, cpu->cpu))
			print_cpu(request, cpu);
	}
	close_array(writer);
	print_folded(writer, idle, "CPU");
}

static void print_rtnl(struct writer writer, const struct rtnl *rtnl)
{
	open_object(writer, "rtnl");
	print_address(writer, "address", "RTNL   mutex {}  ", rtnl->address);
	print_choice(writer, "locked", "held by |free|unknown", rtnl->locked);
	if (rtnl->locked.value || writer.json) {
		print_task(writer, "owner", &rtnl->owner);
		print_text(writer, "; %zu waiting", rtnl->waiters.count);
	}
	print_text(writer, "\n");
	open_array(writer, "waiters");
	vec_each(waiter, &rtnl->waiters)
		if (writer.json)
			print_task(writer, NULL, waiter);
	close_array(writer);
	close_object(writer);
}

void view_state(struct request *request)
{
	struct snapshot *snapshot = request_snapshot(request);
	struct writer writer = request_writer(request);

	links_read(snapshot);
	taps_read(snapshot);
	print_text(writer, "state %s, ", dump_when(&snapshot->dump));
	print_seconds(writer, "dump_time", "{} s after boot", snapshot->now);
	if (request->json)
		json_string(request->json, "boot", host_boot_mark(snapshot));
	print_number(writer, "hz", "; HZ {}\n", snapshot->hz);
	print_devices(request, snapshot->devices);
	print_text(writer, "\n");
	print_cpus(request, snapshot);
	print_rtnl(writer, &snapshot->rtnl);
}
