// SPDX-License-Identifier: GPL-2.0-or-later
/* The steps of snapshot_take(), for this folder alone. */
#pragma once

#include "netdev/snapshot.h"

/* The timekeeper stands at its last tick, which a CPU that is dying may put off. */
#define TIMEKEEPER_CLOCK_ERROR (100 * NS_PER_MS)

/* The low bits of a mutex's owner. */
#define MUTEX_FLAGS UINT64_C(7)

void clock_read(struct snapshot *snapshot);
/* After the log, which says when the dump was. */
void clock_read_offsets(struct snapshot *snapshot);
/* False for a jiffies stamp from the future, or from before the boot. */
bool clock_is_possible(const struct snapshot *snapshot, struct maybe stamp);
/* The time of the dump on another clock, such as "mono"; NO_TIME if that is unknown. */
uint64_t clock_now(const struct snapshot *snapshot, const char *name);
uint64_t clock_jiffies_to_ns(const struct snapshot *snapshot, struct maybe jiffies);
uint64_t clock_run_queue(const struct snapshot *snapshot, uint32_t cpu);

/* Where it is, whether in the task_struct or at the bottom of its stack; 0 if that is unknown. */
uint64_t task_thread_info(struct target *target, uint64_t task);
char task_state(struct target *target, uint64_t task);
struct task task_read(const struct snapshot *snapshot, uint64_t address);
/* A sleeping task's stack, from its top, and the functions that it names. Some may be stale. */
struct addresses task_stack_words(struct target *target, const struct task *task);
/* Where a running task's stack ends is not known, so this has all of it. */
struct addresses task_whole_stack(struct target *target, const struct task *task);
struct lines task_stack_functions(struct target *target, const struct addresses *words);

/* Whether any is among the words of `list`. */
bool functions_include(const struct lines *functions, const char *list);

/* The sum of a struct numa_drop_counters if there is one, or else `plain`. */
static inline struct maybe drop_count(struct target *target, uint64_t split, struct maybe plain)
{
	struct maybe even = field_read(target, split, SPLIT_DROPS_EVEN);

	return even.known ? known(even.value + field_read(target, split, SPLIT_DROPS_ODD).value)
			  : plain;
}

void log_read(struct snapshot *snapshot);
struct qdisc qdisc_read(struct target *target, uint64_t address);
void queues_read(struct snapshot *snapshot, struct net_device *device);
void napis_read(struct snapshot *snapshot);
void irqs_read(struct snapshot *snapshot);
void cpus_read(struct snapshot *snapshot);
void rtnl_read(struct snapshot *snapshot);
