// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/parts.h"
#include "netdev/tree.h"

static struct addresses waiting_tasks(struct target *target, uint64_t mutex)
{
	struct addresses waiters = { 0 };

	if (field_exists(target, MUTEX_RT_BASE)) {
		tree_collect(target, field_pointer(target, mutex, MUTEX_RT_WAITERS), MAX_WAITERS,
			     &waiters);
		vec_each(node, &waiters)
			*node = field_pointer(target,
					      field_container(target, *node, RT_WAITER_NODE),
					      RT_WAITER_TASK);
		return waiters;
	}

	/* The newer list has no head: the waiters form a ring. */
	uint64_t first = field_pointer(target, mutex, MUTEX_FIRST_WAITER);

	if (first)
		*vec_push(target->scope, &waiters) = first;
	list_collect(target,
		     first ? field_address(target, first, WAITER_LINK)
			   : field_address(target, mutex, MUTEX_WAITERS),
		     WAITER_LINK, MAX_WAITERS, &waiters);
	vec_each(waiter, &waiters)
		*waiter = field_pointer(target, *waiter, WAITER_TASK);
	return waiters;
}

void rtnl_read(struct snapshot *snapshot)
{
	struct target *target = snapshot->target;
	struct rtnl *rtnl = &snapshot->rtnl;

	rtnl->address = target_symbol(target, "rtnl_mutex").value;

	struct maybe owner = field_read(target, rtnl->address, MUTEX_OWNER);

	owner.value &= ~MUTEX_FLAGS;
	rtnl->locked = owner.known ? known(owner.value != 0) : UNKNOWN;
	rtnl->owner = task_read(snapshot, owner.value);
	if (!rtnl->owner.address)
		return;

	struct addresses words = task_stack_words(target, &rtnl->owner);
	struct addresses waiters = waiting_tasks(target, rtnl->address);

	rtnl->functions = task_stack_functions(target, &words);
	vec_each(word, &words)
		if (!rtnl->device)
			rtnl->device = map_get(&snapshot->devices->by_address, *word);
	vec_each(waiter, &waiters) {
		struct task task = task_read(snapshot, *waiter);

		if (task.address)
			*vec_push(target->scope, &rtnl->waiters) = task;
		if (target_cancelled(target))
			break;
	}
}

struct age rtnl_held_for(const struct snapshot *snapshot)
{
	const struct rtnl *rtnl = &snapshot->rtnl;
	uint64_t held = rtnl->owner.address ? rtnl->owner.idle_for : NO_TIME;

	vec_each(waiter, &rtnl->waiters)
		held = known_max(held, waiter->idle_for);
	return sched_age(&snapshot->dump, held, "nothing dates the sleep of its owner");
}
