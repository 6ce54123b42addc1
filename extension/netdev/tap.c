// SPDX-License-Identifier: GPL-2.0-or-later
/* Who should read each queue of a tun or tap device. */
#include "netdev/parts.h"
#include "netdev/tables.h"

#define VHOST_PREFIX "vhost-"

struct workers {
	VEC(struct task) all;
};

/* A worker is named after the thread that set its device up. The map is by that thread's pid. */
static struct map find_vhost_workers(struct snapshot *snapshot)
{
	struct target *target = snapshot->target;
	struct map by_owner = { 0 };
	const struct task_list *tasks = tasks_list(snapshot);

	vec_each(task, &tasks->all) {
		if (!starts_with(task->comm, VHOST_PREFIX))
			continue;

		uint64_t owner = strtoul(task->comm + strlen(VHOST_PREFIX), NULL, 10);
		struct workers *workers = map_get(&by_owner, owner);

		if (!workers) {
			workers = scope_new(target->scope, struct workers);
			map_put(target->scope, &by_owner, owner, workers);
		}
		*vec_push(target->scope, &workers->all) = task_read(snapshot, task->address);
	}
	return by_owner;
}

static void add_workers(struct scope *scope, struct tap_queue *queue, const struct map *by_owner,
			const struct process *process)
{
	vec_each(thread, &process->threads) {
		const struct workers *workers = map_get(by_owner, (uint64_t)thread->pid);

		if (workers)
			vec_each(worker, &workers->all)
				*vec_push(scope, &queue->vhost_workers) = *worker;
	}
}

static void read_queues(struct snapshot *snapshot, struct net_device *device,
			const struct map *workers)
{
	struct target *target = snapshot->target;
	struct link *link = &device->link;
	struct object tun = module_object(target, "tun", "tun_net_xmit", "tun_struct",
					  device_private(target, device));
	uint64_t count = object_read(tun, "numqueues").value;

	if (!tun.type) {
		table_lacks_types(target, &link->taps, "tun");
		return;
	}
	if (object_read(tun, "dev").value != device->address ||
	    count > object_count(object_get(tun, "tfiles"))) {
		table_is_damaged(target, &link->taps, "the tun_struct", tun.address);
		return;
	}
	for (uint64_t i = 0; i < count; i++) {
		struct tap_queue *queue = vec_push(target->scope, &link->tap_queues);
		const struct process *previous = NULL;

		queue->address = object_number(object_find(tun, "tfiles[#]", i)).value;
		queue->holders = files_holders(snapshot, queue->address);
		vec_each(holder, &queue->holders) {
			if (holder->process != previous)
				add_workers(target->scope, queue, workers, holder->process);
			previous = holder->process;
		}
	}
}

void taps_read(struct snapshot *snapshot)
{
	struct map workers = { 0 };
	bool is_first = true;

	vec_each(device, &snapshot->devices->all) {
		if (!same_text(device->driver, "tun") || !table_begin(&device->link.taps))
			continue;
		if (is_first)
			workers = find_vhost_workers(snapshot);
		is_first = false;
		read_queues(snapshot, device, &workers);
		device->damaged |= device->link.taps.damaged;
	}
}
