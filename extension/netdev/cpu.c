// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/parts.h"

#define SERVING_SOFTIRQ 0x100
#define SOFTIRQS_DISABLED 0xfe00
#define HARDIRQ_COUNT(count) ((count) >> 16 & 0xf)
#define NMI_COUNT(count) ((count) >> 20 & 0xf)
#define PENDING_TIMER (1 << 1)
#define PENDING_SCHED (1 << 7)
#define SOFTIRQ_COUNT 10
/* The lockup detector wakes a CPU every 4 s. A later event leaves too long a span unseen. */
#define LONGEST_SLEEP (5 * NS_PER_SEC)
#define MAX_IN_BACKLOG (UINT64_C(1) << 30)
/* More than one poll takes, so they have not all come just now. */
#define MIN_LEFT_WAITING 65

static uint64_t percpu_symbol(struct target *target, const char *name, uint32_t cpu)
{
	return target_percpu(target, target_symbol(target, name), cpu);
}

/* s390x keeps a CPU's hottest words in its lowcore. */
static uint64_t lowcore_of(struct target *target, uint32_t cpu)
{
	struct maybe table = target_symbol(target, "lowcore_ptr");

	return table.known ? target_word(target, table.value + cpu * target->word_size).value : 0;
}

/* x86 has moved this mask twice. */
static struct maybe read_pending(struct target *target, uint32_t cpu)
{
	struct maybe pending =
		target_uint(target, percpu_symbol(target, "__softirq_pending", cpu), 2);

	if (!pending.known)
		pending = field_read(target, percpu_symbol(target, "pcpu_hot", cpu), HOT_PENDING);
	if (!pending.known)
		pending = field_read(target, percpu_symbol(target, "irq_stat", cpu),
				     IRQ_STAT_PENDING);
	if (!pending.known)
		pending = field_read(target, lowcore_of(target, cpu), LOWCORE_PENDING);
	return pending;
}

/* Where thread_info is on the stack, ppc64 runs softirqs on a stack with one of its own. */
static uint64_t running_thread_info(struct target *target, const struct cpu_state *state)
{
	struct maybe table = target_symbol(target, "softirq_ctx");
	uint64_t info =
		table.known && !field_exists(target, TASK_THREAD_INFO)
			? target_word(target, table.value + state->cpu * target->word_size).value
			: 0;

	return field_pointer(target, info, THREAD_TASK)
		       ? info
		       : task_thread_info(target, state->current.address);
}

static struct maybe read_preempt_count(struct target *target, const struct cpu_state *state)
{
	/* With PREEMPT_RT softirqs are counted apart, and the task that runs one may be preempted.
	 */
	struct maybe count = field_read(target, percpu_symbol(target, "softirq_ctrl", state->cpu),
					SOFTIRQ_CTRL_COUNT);

	if (!count.known)
		count = target_uint(target, percpu_symbol(target, "__preempt_count", state->cpu),
				    4);
	if (!count.known)
		count = field_read(target, percpu_symbol(target, "pcpu_hot", state->cpu),
				   HOT_PREEMPT_COUNT);
	if (!count.known)
		count = field_read(target, lowcore_of(target, state->cpu), LOWCORE_PREEMPT_COUNT);
	if (!count.known)
		count = field_read(target, running_thread_info(target, state),
				   THREAD_PREEMPT_COUNT);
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
	uint64_t timers = percpu_symbol(target, "timer_bases", state->cpu);
	uint64_t pending =
		state->pending.value |
		target_word(target, percpu_symbol(target, "pending_timer_softirq", state->cpu))
			.value;

	/* Some kernels leave next_expiry behind when timers run, and raise the softirq by clk. */
	if (pending & PENDING_TIMER)
		overdue = known_max(
			overdue,
			min_u64(clock_age(snapshot, field_read(target, timers, TIMER_BASE_NEXT)),
				clock_age(snapshot, field_read(target, timers, TIMER_BASE_CLOCK))));
	/* A CPU that was idle has an old deadline for balancing, for a good reason. */
	if (state->pending.value & PENDING_SCHED && state->current.pid)
		overdue = known_max(
			overdue, clock_age(snapshot,
					   field_read(target, clock_run_queue(snapshot, state->cpu),
						      RQ_NEXT_BALANCE)));
	/* Packets that are left in the backlog have waited for ksoftirqd as long as it has. */
	if ((state->pending.value & PENDING_NET_RX) && state->backlog.value >= MIN_LEFT_WAITING &&
	    !state->in_softirq.value)
		overdue = known_max(overdue, state->ksoftirqd.waiting_for);
	/* A hog's own time starts afresh whenever a task of higher priority has run. */
	return state->current.pid ? min_u64(overdue, known_max(state->current.running_for,
							       state->ksoftirqd.waiting_for))
				  : overdue;
}

/* A CPU that has stopped its tick still takes the interrupt that its clock event is set for. */
static uint64_t clock_event_overdue(const struct snapshot *snapshot, uint32_t cpu)
{
	struct target *target = snapshot->target;
	struct maybe device = field_read(target, percpu_symbol(target, "tick_cpu_device", cpu),
					 TICK_DEVICE_EVTDEV);
	uint64_t next = field_read(target, device.value, CLOCKEVENT_NEXT).value;

	/* It is offline. */
	if (known_zero(device))
		return 0;
	if (!next || !snapshot->monotonic.known ||
	    next > snapshot->monotonic.value + LONGEST_SLEEP ||
	    field_pointer(target, device.value, CLOCKEVENT_HANDLER) !=
		    target_symbol(target, "hrtimer_interrupt").value)
		return NO_TIME;
	return elapsed(next, snapshot->monotonic.value);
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
	state->processed = field_read(target, state->softnet, SOFTNET_PROCESSED);
	state->squeezed = field_read(target, state->softnet, SOFTNET_SQUEEZED);
	state->pending = read_pending(target, state->cpu);
	state->current = task_read(snapshot, field_pointer(target, run_queue, RQ_CURRENT));
	state->ksoftirqd = task_read(
		snapshot,
		target_word(target, percpu_symbol(target, "ksoftirqd", state->cpu)).value);
	state->in_softirq = read_preempt_count(target, state);
	state->damaged = state->pending.value >> SOFTIRQ_COUNT ||
			 state->backlog.value > MAX_IN_BACKLOG ||
			 (uint16_t)state->in_softirq.value == UINT16_MAX ||
			 (run_queue && !state->current.address);
	if (state->damaged)
		state->pending = state->backlog = state->in_softirq = UNKNOWN;
	/* An NMI counts as a hard interrupt too. A CPU that an ordinary one stopped cannot tell. */
	state->in_hardirq =
		NMI_COUNT(state->in_softirq.value) &&
		HARDIRQ_COUNT(state->in_softirq.value) > NMI_COUNT(state->in_softirq.value);
	state->softirqs_disabled = state->in_softirq;
	/* The flag is dropped for a moment now and then, so only a set one tells. */
	if (field_read(target, state->softnet, SOFTNET_IN_RX_ACTION).value == 1)
		state->in_net_rx = known(true);
	state->in_softirq.value &= SERVING_SOFTIRQ;
	state->softirqs_disabled.value &= SOFTIRQS_DISABLED;
	/* An idle CPU stops its tick, and with nohz_full so may a busy one. */
	bool ticks =
		state->current.pid && !target_variable(target, "tick_nohz_full_running", 1).value;

	state->tick_overdue = clock && ticks ? elapsed(clock, snapshot->now)
					     : clock_event_overdue(snapshot, state->cpu);
	state->softirqs_overdue = state->current.pid || state->in_softirq.value
					  ? softirqs_overdue(snapshot, state)
					  : NO_TIME;
}

void cpus_read(struct snapshot *snapshot)
{
	struct target *target = snapshot->target;

	snapshot->backlog_limit = target_variable(target, "netdev_max_backlog", 4);
	if (!snapshot->backlog_limit.known)
		snapshot->backlog_limit = field_read(
			target, target_symbol(target, "net_hotdata").value, HOTDATA_MAX_BACKLOG);
	for (uint32_t cpu = 0; cpu < target->cpu_count && !target_cancelled(target); cpu++) {
		struct cpu_state *state = vec_push(target->scope, &snapshot->cpus);

		state->cpu = cpu;
		read_cpu(snapshot, state);
	}
}
