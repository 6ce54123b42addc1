// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/parts.h"

#define MIN_HZ 10
#define MAX_HZ 10000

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

		if (clock)
			snapshot->now = known_max(snapshot->now, clock);
	}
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
