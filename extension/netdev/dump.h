// SPDX-License-Identifier: GPL-2.0-or-later
/* How the dump was taken, and so what its clocks and its rings can prove. */
#pragma once

#include "util/truth.h"

struct net_device;
struct snapshot;

struct dump {
	enum dump_kind {
		DUMP_UNKNOWN,
		DUMP_KDUMP,
		DUMP_AFTER_PANIC, /* it panicked with no kdump kernel, and was saved later */
		DUMP_HYPERVISOR,  /* it never panicked */
		DUMP_LIVE
	} kind;
	/* On the log's clock: when the panic began, or else the time of the dump. All ages end
	 * here. */
	uint64_t stopped_at;
	/* How far the log's clock ran on after that, and the most that jiffies can have. */
	uint64_t clock_ran_on, ticks_ran_on;
	/* The last time that the whole machine stood still, as a guest does for a snapshot. */
	struct truth was_paused;
	uint64_t paused_for, resumed_ago;
	/* A reboot or a suspend had begun, and the task that runs it had slept for so long. */
	struct truth shutting_down;
	uint64_t shutdown_blocked_for;
};

/* After the clocks and the log. */
void dump_read(struct snapshot *snapshot);

/* "kdump", "hypervisor" and so on. */
const char *dump_kind_name(enum dump_kind kind);

/*
 * The readers give ages at the very end of the dump, or NO_TIME. These take out the panic's own
 * time and any pause: the first for jiffies and the timekeeper, the second for the scheduler's
 * clock.
 */
struct age tick_age(const struct dump *dump, uint64_t age, const char *why_unknown);
struct age sched_age(const struct dump *dump, uint64_t age, const char *why_unknown);

/* Whether the device may have filled or finished descriptors after the CPUs stopped. */
struct truth dump_allows_late_dma(const struct dump *dump, const struct net_device *device);

/* "at the dump", or "now" on a running kernel. */
static inline const char *dump_when(const struct dump *dump)
{
	return dump->kind == DUMP_LIVE ? "now" : "at the dump";
}
