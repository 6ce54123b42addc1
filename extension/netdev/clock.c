// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/parts.h"

#define MIN_HZ 10
#define MAX_HZ 10000
#define UNSTABLE_CLOCK_ERROR (10 * NS_PER_MS)
#define LONGEST_UPTIME (UINT64_C(30) * 365 * 24 * 3600 * NS_PER_SEC)

/*
 * crash guesses HZ when the kernel has no embedded config. The jiffies clocksource knows: its
 * mult and shift give the length of a tick.
 */
static struct maybe read_hz(struct target *target)
{
	uint64_t source = target_symbol(target, "clocksource_jiffies").value;
	uint64_t shift = field_read(target, source, CLOCKSOURCE_SHIFT).value;
	uint64_t tick =
		shift < 32 ? field_read(target, source, CLOCKSOURCE_MULT).value >> shift : 0;
	uint64_t hz = tick ? (NS_PER_SEC + tick / 2) / tick : 0;

	return hz >= MIN_HZ && hz <= MAX_HZ ? known(hz) : UNKNOWN;
}

uint64_t clock_run_queue(const struct snapshot *snapshot, uint32_t cpu)
{
	return target_percpu(snapshot->target, target_symbol(snapshot->target, "runqueues"), cpu);
}

void clock_read(struct snapshot *snapshot)
{
	struct target *target = snapshot->target;

	snapshot->hz = read_hz(target);
	snapshot->jiffies = target_variable(target, "jiffies_64", 8);
	if (!snapshot->hz.known || !snapshot->jiffies.value) {
		snapshot->hz = snapshot->jiffies = UNKNOWN;
		warn(target->warnings, "HZ or jiffies is unreadable, so ages are unknown");
	}
	snapshot->now = NO_TIME;
	for (uint32_t cpu = 0; cpu < target->cpu_count; cpu++) {
		uint64_t clock = field_read(target, clock_run_queue(snapshot, cpu), RQ_CLOCK).value;

		if (clock && clock < LONGEST_UPTIME)
			snapshot->now = known_max(snapshot->now, clock);
	}
	snapshot->last_tick = snapshot->now;
}

static void add_clock(struct snapshot *snapshot, const char *name, uint64_t to_log,
		      uint64_t clock_error)
{
	*vec_push(snapshot->target->scope, &snapshot->clocks) =
		(struct clock_offset){ name, (int64_t)to_log, clock_error, clock_error != 0 };
}

/* `local` is the bare sched_clock(). The log adds an offset, or follows the timekeeper instead. */
static void read_local_clock(struct snapshot *snapshot)
{
	struct target *target = snapshot->target;
	struct maybe per_cpu = target_symbol(target, "sched_clock_data");
	struct maybe stable = target_variable(target, "__sched_clock_stable", 4);
	uint64_t latest = 0, raw = 0;

	if (per_cpu.known && !stable.known)
		stable = target_variable(target, "sched_clock_stable", 4);
	if (!per_cpu.known || stable.value) {
		add_clock(snapshot, "local",
			  target_variable(target, "__sched_clock_offset", 8).value, 0);
		return;
	}
	for (uint32_t cpu = 0; cpu < target->cpu_count; cpu++) {
		uint64_t data = target_percpu(target, per_cpu, cpu);
		uint64_t tick = field_read(target, data, SCHED_CLOCK_GTOD).value;

		if (tick > latest) {
			latest = tick;
			raw = field_read(target, data, SCHED_CLOCK_RAW).value;
		}
	}
	if (latest)
		add_clock(snapshot, "local",
			  latest + target_variable(target, "__gtod_offset", 8).value - raw,
			  UNSTABLE_CLOCK_ERROR);
}

static uint64_t find_timekeeper(struct target *target)
{
	static const char *const alone[] = { "shadow_timekeeper", "timekeeper" };
	struct maybe data = target_symbol(target, "timekeeper_data");

	for (size_t i = 0; i < COUNT_OF(alone) && !data.known; i++)
		if (target_symbol(target, alone[i]).known)
			return target_symbol(target, alone[i]).value;
	return field_address(target,
			     data.known ? data.value : target_symbol(target, "tk_core").value,
			     TK_DATA_KEEPER);
}

static void read_timekeeper(struct snapshot *snapshot)
{
	struct target *target = snapshot->target;
	uint64_t keeper = find_timekeeper(target);
	uint64_t end = snapshot->dump.stopped_at;
	uint64_t seconds = field_read(target, keeper, TK_SECONDS).value;
	uint64_t fraction = field_read(target, keeper, TK_FRACTION).value >>
			    (field_read(target, keeper, TK_SHIFT).value & 63);
	uint64_t wall = seconds * NS_PER_SEC + fraction;
	uint64_t mono = wall - field_read(target, keeper, TK_REAL_OFFSET).value;

	if (!seconds || seconds > UINT32_MAX || fraction > NS_PER_SEC || mono > LONGEST_UPTIME ||
	    end == NO_TIME)
		return;
	snapshot->wall_offset = known(wall - end);
	snapshot->monotonic = known(mono);
	snapshot->wall = known(wall);
	add_clock(snapshot, "mono", end - mono, TIMEKEEPER_CLOCK_ERROR);
	add_clock(snapshot, "mono_raw", end - mono, TIMEKEEPER_CLOCK_ERROR + mono / 2000);
	add_clock(snapshot, "boot", end - mono - field_read(target, keeper, TK_BOOT_OFFSET).value,
		  TIMEKEEPER_CLOCK_ERROR);
	add_clock(snapshot, "tai", end - mono - field_read(target, keeper, TK_TAI_OFFSET).value,
		  TIMEKEEPER_CLOCK_ERROR);
}

void clock_read_offsets(struct snapshot *snapshot)
{
	add_clock(snapshot, "perf", 0, 0);
	add_clock(snapshot, "global", 0, 0);
	read_local_clock(snapshot);
	read_timekeeper(snapshot);
}

uint64_t clock_now(const struct snapshot *snapshot, const char *name)
{
	vec_each(clock, &snapshot->clocks)
		if (same_text(clock->name, name) && snapshot->now != NO_TIME)
			return snapshot->now - (uint64_t)clock->to_log;
	return NO_TIME;
}

bool clock_is_possible(const struct snapshot *snapshot, struct maybe stamp)
{
	uint64_t ahead = stamp.value - snapshot->jiffies.value;
	uint64_t age = clock_age(snapshot, stamp);

	if (!stamp.value || !snapshot->jiffies.known || snapshot->now == NO_TIME ||
	    snapshot->target->word_size == 4 || snapshot->target->live)
		return true;
	/* jiffies also runs while the machine is suspended, and the log's clock may not. */
	return ahead <= snapshot->hz.value ||
	       ((int64_t)ahead < 0 && age <= 2 * snapshot->now + 60 * NS_PER_SEC);
}

uint64_t clock_jiffies_to_ns(const struct snapshot *snapshot, struct maybe jiffies)
{
	uint64_t hz = snapshot->hz.value;

	if (!jiffies.known || !hz || jiffies.value / hz >= INT64_MAX / NS_PER_SEC)
		return NO_TIME;
	return jiffies.value / hz * NS_PER_SEC + jiffies.value % hz * NS_PER_SEC / hz;
}

uint64_t clock_age(const struct snapshot *snapshot, struct maybe stamp)
{
	/* jiffies starts far from 0, so a stamp of 0 was never set. */
	if (!stamp.value || !snapshot->jiffies.known)
		return NO_TIME;

	uint64_t difference = snapshot->jiffies.value - stamp.value;
	int64_t age = snapshot->target->word_size == 4 ? (int32_t)difference : (int64_t)difference;

	return clock_jiffies_to_ns(snapshot, known(age < 0 ? 0 : (uint64_t)age));
}

uint64_t clock_monotonic_age(const struct snapshot *snapshot, uint64_t time)
{
	uint64_t now = snapshot->monotonic.value;

	return time && now && time <= now + TIMEKEEPER_CLOCK_ERROR ? elapsed(time, now) : NO_TIME;
}
