// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/parts.h"

#define SERVING_SOFTIRQ 0x100
#define SOFTIRQS_DISABLED 0xfe00
#define PENDING_TIMER (1 << 1)
#define PENDING_SCHED (1 << 7)

static uint64_t percpu_symbol(struct target *target, const char *name, uint32_t cpu)
{
	return target_percpu(target, target_symbol(target, name), cpu);
}

/* x86 has moved this mask twice; s390 keeps it in the lowcore, which is not read. */
static struct maybe read_pending(struct target *target, uint32_t cpu)
{
	struct maybe pending =
		target_uint(target, percpu_symbol(target, "__softirq_pending", cpu), 2);

	if (!pending.known)
		pending = field_read(target, percpu_symbol(target, "pcpu_hot", cpu), HOT_PENDING);
	if (!pending.known)
		pending = field_read(target, percpu_symbol(target, "irq_stat", cpu),
				     IRQ_STAT_PENDING);
	return pending;
}

static struct maybe read_preempt_count(struct target *target, const struct cpu_state *state)
{
	struct maybe count =
		target_uint(target, percpu_symbol(target, "__preempt_count", state->cpu), 4);

	if (!count.known)
		count = field_read(target, percpu_symbol(target, "pcpu_hot", state->cpu),
				   HOT_PREEMPT_COUNT);
	if (!count.known)
		count = field_read(target, state->current.address, TASK_PREEMPT_COUNT);
	return count;
}

/*
 * No record says when a softirq was raised. But the timer and scheduler softirqs are raised when a
 * stored deadline passes, so while one of them is pending, its deadline dates the wait.
 */
static uint64_t softirqs_overdue(const struct snapshot *snapshot, const struct cpu_state *state)
{
	struct target *target = snapshot->target;
	uint64_t overdue = state->pending.known ? 0 : NO_TIME;

	if (state->pending.value & PENDING_TIMER)
		overdue = known_max(
			overdue, clock_age(snapshot, field_read(target,
								percpu_symbol(target, "timer_bases",
									      state->cpu),
								TIMER_BASE_NEXT)));
	/* A CPU that was idle has an old deadline for balancing, for a good reason. */
	if (state->pending.value & PENDING_SCHED && state->current.pid)
		overdue = known_max(
			overdue, clock_age(snapshot,
					   field_read(target, clock_run_queue(snapshot, state->cpu),
						      RQ_NEXT_BALANCE)));

	return state->current.pid ? min_u64(overdue, state->current.running_for) : overdue;
}

static void read_cpu(struct snapshot *snapshot, struct cpu_state *state)
{
	struct target *target = snapshot->target;
	uint64_t run_queue = clock_run_queue(snapshot, state->cpu);
	uint64_t clock = field_read(target, run_queue, RQ_CLOCK).value;

	state->softnet = percpu_symbol(target, "softnet_data", state->cpu);
	state->backlog = field_read(target, state->softnet, SOFTNET_INPUT);
	state->backlog.value += field_read(target, state->softnet, SOFTNET_PROCESS).value;
	state->dropped =
		drop_count(target, field_address(target, state->softnet, SOFTNET_SPLIT_DROPS),
			   field_read(target, state->softnet, SOFTNET_DROPPED));
	state->squeezed = field_read(target, state->softnet, SOFTNET_SQUEEZED);
	state->pending = read_pending(target, state->cpu);
	state->current = task_read(snapshot, field_pointer(target, run_queue, RQ_CURRENT));
	state->in_softirq = state->softirqs_disabled = read_preempt_count(target, state);
	state->in_softirq.value &= SERVING_SOFTIRQ;
	state->softirqs_disabled.value &= SOFTIRQS_DISABLED;
	/* An idle CPU stops its tick, and with nohz_full so may a busy one. */
	bool ticks =
		state->current.pid && !target_variable(target, "tick_nohz_full_running", 1).value;

	state->tick_overdue = clock && ticks ? elapsed(clock, snapshot->now) : NO_TIME;
	state->softirqs_overdue = state->current.pid || state->in_softirq.value
					  ? softirqs_overdue(snapshot, state)
					  : NO_TIME;
}

void cpus_read(struct snapshot *snapshot)
{
	struct target *target = snapshot->target;

	for (uint32_t cpu = 0; cpu < target->cpu_count && !target_cancelled(target); cpu++) {
		struct cpu_state *state = vec_push(target->scope, &snapshot->cpus);

		state->cpu = cpu;
		read_cpu(snapshot, state);
	}
}
