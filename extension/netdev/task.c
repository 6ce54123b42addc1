// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/parts.h"

#define TASK_INTERRUPTIBLE 1
#define TASK_UNINTERRUPTIBLE 2
#define TASK_STOPPED_OR_TRACED 12
#define MUTEX_FLAGS UINT64_C(7)

static char state_letter(struct maybe state)
{
	if (known_zero(state))
		return 'R';
	if (state.value & TASK_STOPPED_OR_TRACED)
		return 'T';
	if (state.value & TASK_UNINTERRUPTIBLE)
		return 'D';
	return state.value & TASK_INTERRUPTIBLE ? 'S' : '?';
}

static uint64_t since_stamp(const struct snapshot *snapshot, uint64_t stamp)
{
	return stamp ? elapsed(stamp, snapshot->now) : NO_TIME;
}

/* exec_start is on its run queue's task clock, which lags by interrupt and stolen time. */
static uint64_t time_since_it_ran(const struct snapshot *snapshot, const struct task *task)
{
	struct target *target = snapshot->target;
	uint64_t last_ran = field_read(target, task->address, TASK_LAST_RAN).value;
	uint64_t queue = task->cpu < 0 ? 0 : clock_run_queue(snapshot, (uint32_t)task->cpu);
	struct maybe clock = field_read(target, queue, RQ_CLOCK);
	struct maybe task_clock = field_read(target, queue, RQ_CLOCK_TASK);

	if (!last_ran || !clock.known || !task_clock.known)
		return NO_TIME;
	return since_stamp(snapshot, last_ran + elapsed(task_clock.value, clock.value));
}

struct task task_read(const struct snapshot *snapshot, uint64_t address)
{
	struct target *target = snapshot->target;
	struct maybe pid = field_read(target, address, TASK_PID);
	struct task task = { .idle_for = NO_TIME, .running_for = NO_TIME, .waiting_for = NO_TIME };

	task.comm = field_chars(target, address, TASK_COMM);
	if (!pid.known || !task.comm)
		return task;

	struct maybe cpu = field_read(target, address, TASK_CPU);

	task.address = address;
	task.pid = (int32_t)pid.value;
	task.cpu = cpu.known && cpu.value < target->cpu_count ? (int32_t)cpu.value : NO_INDEX;
	task.state = state_letter(field_read(target, address, TASK_STATE));
	task.on_cpu = field_read(target, address, TASK_ON_CPU).value;
	task.idle_for = task.on_cpu ? 0 : time_since_it_ran(snapshot, &task);
	if (task.on_cpu && field_exists(target, TASK_ARRIVED))
		task.running_for =
			since_stamp(snapshot, field_read(target, address, TASK_ARRIVED).value);
	else if (task.on_cpu && field_exists(target, TASK_RUN_TIME_BEFORE))
		task.running_for = elapsed(field_read(target, address, TASK_RUN_TIME_BEFORE).value,
					   field_read(target, address, TASK_RUN_TIME).value);
	else if (task.state == 'R')
		task.waiting_for =
			since_stamp(snapshot, field_read(target, address, TASK_QUEUED).value);
	return task;
}

static void scan_owner_stack(struct snapshot *snapshot, struct rtnl *rtnl)
{
	struct target *target = snapshot->target;
	uint64_t bottom = field_pointer(target, rtnl->owner.address, TASK_STACK);
	uint64_t at = field_pointer(target, rtnl->owner.address, TASK_STACK_POINTER);

	for (; at >= bottom && at - bottom < target->stack_size; at += target->word_size) {
		uint64_t word = target_word(target, at).value;
		const struct symbol *symbol = target_symbolize(target, word);

		if (!rtnl->device)
			rtnl->device = map_get(&snapshot->devices->by_address, word);
		/* A return address is never a function's first byte. */
		if (symbol->name && symbol->offset &&
		    !lines_contain(&rtnl->functions, symbol->name))
			*vec_push(target->scope, &rtnl->functions) = symbol->name;
	}
}

void rtnl_read(struct snapshot *snapshot)
{
	struct target *target = snapshot->target;
	struct rtnl *rtnl = &snapshot->rtnl;
	struct addresses waiters = { 0 };

	rtnl->address = target_symbol(target, "rtnl_mutex").value;

	struct maybe owner = field_read(target, rtnl->address, MUTEX_OWNER);

	owner.value &= ~MUTEX_FLAGS;
	rtnl->locked = owner.known ? known(owner.value != 0) : UNKNOWN;
	rtnl->owner = task_read(snapshot, owner.value);
	if (!rtnl->owner.address)
		return;
	if (!rtnl->owner.on_cpu)
		scan_owner_stack(snapshot, rtnl);
	list_collect(target, field_address(target, rtnl->address, MUTEX_WAITERS), WAITER_LINK,
		     MAX_WAITERS, &waiters);
	vec_each(waiter, &waiters) {
		struct task task = task_read(snapshot, field_pointer(target, *waiter, WAITER_TASK));

		if (task.address)
			*vec_push(target->scope, &rtnl->waiters) = task;
		if (target_cancelled(target))
			break;
	}
}
