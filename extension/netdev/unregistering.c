// SPDX-License-Identifier: GPL-2.0-or-later
/* Devices and namespaces on their way out. They are on no list, but on the stack of who waits. */
#include "netdev/parts.h"
#include "util/text.h"

static struct maybe count_references(struct target *target, uint64_t device)
{
	struct maybe counters = field_read(target, device, DEV_CPU_REFERENCES);
	uint32_t sum = 0;

	if (!counters.known)
		return field_read(target, device, DEV_REFERENCES);
	/* One CPU may put what another took, so only the sum means anything. */
	for (uint32_t cpu = 0; cpu < target->cpu_count; cpu++)
		sum += (uint32_t)target_uint(target, target_percpu(target, counters, cpu), 4).value;
	return sum <= INT32_MAX ? known(sum) : UNKNOWN;
}

static bool is_unregistering(const struct snapshot *snapshot, uint64_t address)
{
	struct target *target = snapshot->target;

	vec_each(known_already, &snapshot->unregistering.devices)
		if (known_already->device.address == address)
			return false;
	return !map_get(&snapshot->devices->by_address, address) &&
	       list_is_linked(target, field_address(target, address, DEV_TODO_LINK)).known &&
	       field_pointer(target, field_pointer(target, address, DEV_QUEUES), TXQ_DEV) ==
		       address &&
	       field_chars(target, address, DEV_NAME);
}

static void add_device(struct snapshot *snapshot, uint64_t address, const struct task *waiter)
{
	struct target *target = snapshot->target;

	if (!address || !is_unregistering(snapshot, address))
		return;

	uint64_t net = field_pointer(target, address, DEV_NET);

	*vec_push(target->scope, &snapshot->unregistering.devices) = (struct unregistering_device){
		.device = { .address = address,
			    .name = field_chars(target, address, DEV_NAME),
			    .net = net,
			    .namespace = field_read(target, net, NET_INODE),
			    .unregistered = true },
		.references = count_references(target, address),
		.waiter = *waiter,
	};
}

static void look_at_stack(struct snapshot *snapshot, const struct task *task)
{
	struct target *target = snapshot->target;
	struct addresses words = task_stack_words(target, task);
	struct lines functions = task_stack_functions(target, &words);

	if (functions_include(&functions,
			      "netdev_run_todo netdev_wait_allrefs netdev_wait_allrefs_any")) {
		/* The list of those that it waits for begins on its stack. */
		vec_each(word, &words) {
			add_device(snapshot, *word, task);
			add_device(snapshot, field_container(target, *word, DEV_TODO_LINK), task);
		}
	} else if (functions_include(&functions, "cleanup_net") &&
		   starts_with(task->comm, "kworker")) {
		snapshot->unregistering.cleanup_worker = *task;
		snapshot->unregistering.cleanup_functions = functions;
	}
	scope_free(target->scope, words.items);
}

/* A running task's stack cannot be read, but its struct worker says what it does. */
static void look_at_worker(struct snapshot *snapshot, uint64_t address)
{
	struct target *target = snapshot->target;
	uint64_t worker =
		field_pointer(target, field_pointer(target, address, TASK_KTHREAD), KTHREAD_DATA);
	uint64_t function = field_pointer(target, worker, WORKER_FUNCTION);
	struct maybe run_time = field_read(target, address, TASK_RUN_TIME);

	if (!function || function != target_symbol(target, "cleanup_net").value)
		return;
	snapshot->unregistering.cleanup_worker = task_read(snapshot, address);
	snapshot->unregistering.cleanup_busy_for =
		run_time.known ? min_u64(run_time.value,
					 clock_age(snapshot,
						   field_read(target, worker, WORKER_LAST_ACTIVE)))
			       : NO_TIME;
	snapshot->unregistering.cleanup_has_backlog =
		target_variable(target, "cleanup_list", target->word_size).value;
}

void unregistering_read(struct snapshot *snapshot)
{
	struct target *target = snapshot->target;

	if (snapshot->unregistering.searched)
		return;
	snapshot->unregistering.searched = true;

	const struct task_list *tasks = tasks_list(snapshot);

	for (size_t i = 0; i < tasks->all.count; i++) {
		uint64_t address = tasks->all.items[i].address;

		if (i % 256 == 0 && target_cancelled(target))
			return;

		char state = task_state(target, address);

		if (state == 'R' && starts_with(tasks->all.items[i].comm, "kworker"))
			look_at_worker(snapshot, address);
		if (state != 'D')
			continue;

		struct task task = task_read(snapshot, address);

		if (task.address)
			look_at_stack(snapshot, &task);
	}
	snapshot->unregistering.known = tasks->whole && field_exists(target, TASK_STACK_POINTER);
}
