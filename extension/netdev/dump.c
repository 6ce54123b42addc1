// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/dump.h"

#include "netdev/parts.h"
#include "util/text.h"

/* A machine that saves a dump by itself does so this soon after it dies. */
#define LONGEST_KDUMP (600 * NS_PER_SEC)
/* SYSTEM_HALT, SYSTEM_POWER_OFF, SYSTEM_RESTART and SYSTEM_SUSPEND. */
#define STATES_AFTER_RUNNING 4
/* The clocksource's watchdog runs twice a second, and says so when it could not. */
#define LONG_READOUT "clocksource: Long readout interval"
#define READOUT_LENGTH "cs_nsec: "

static bool has_line_since(const struct snapshot *snapshot, uint64_t time, const char *text)
{
	for (size_t i = snapshot->log.count; i-- && snapshot->log.items[i].time >= time;)
		if (strstr(snapshot->log.items[i].text, text))
			return true;
	return false;
}

static enum dump_kind find_kind(struct snapshot *snapshot)
{
	struct target *target = snapshot->target;
	struct maybe panic_cpu = target_variable(target, "panic_cpu", 4);
	bool is_claimed = panic_cpu.known && panic_cpu.value != UINT32_MAX;
	bool by_kdump = target_variable(target, "kexec_crash_image", target->word_size).value &&
			!has_line_since(snapshot, snapshot->panic_began, "end Kernel panic");

	/* The machine outlived an oops if no CPU has claimed the panic, or if the oops is old. */
	if (target->live || (panic_cpu.known && !is_claimed) ||
	    (elapsed(snapshot->panic_began, snapshot->now) >= LONGEST_KDUMP &&
	     (by_kdump || !has_line_since(snapshot, snapshot->panic_began, "Kernel panic"))))
		snapshot->panic_began = NO_TIME;
	if (target->live)
		return DUMP_LIVE;
	if (is_claimed || snapshot->panic_began != NO_TIME)
		return by_kdump ? DUMP_KDUMP : DUMP_AFTER_PANIC;
	return panic_cpu.known || snapshot->log_known ? DUMP_HYPERVISOR : DUMP_UNKNOWN;
}

static void find_pause(const struct snapshot *snapshot, struct dump *dump)
{
	dump->was_paused = unsure("a guest's pause need leave no mark");
	vec_each(line, &snapshot->log) {
		const char *length = starts_with(line->text, LONG_READOUT)
					     ? strstr(line->text, READOUT_LENGTH)
					     : NULL;

		if (!length || line->time > dump->stopped_at)
			continue;
		dump->paused_for =
			min_u64(strtoull(length + strlen(READOUT_LENGTH), NULL, 10), line->time);
		dump->resumed_ago = dump->stopped_at - line->time;
	}
	if (!dump->paused_for)
		return;

	uint64_t began = elapsed(dump->paused_for + dump->resumed_ago, dump->stopped_at);

	/* The watchdog's CPU may have been the only one to stand still, as in a lockup. */
	if (has_line_since(snapshot, began, "soft lockup") ||
	    has_line_since(snapshot, began, "hard LOCKUP") ||
	    has_line_since(snapshot, began, "stall on CPU") ||
	    has_line_since(snapshot, began, "stalls on CPUs"))
		dump->was_paused =
			unsure("a lockup may be what held up the clocksource's watchdog");
	else
		dump->was_paused = yes(scope_printf(
			snapshot->target->scope,
			"the clocksource's watchdog stood still for %s, until %s before the dump, "
			"as it does when a guest is paused; that time counts towards no wait",
			format_duration(dump->paused_for).text,
			format_duration(dump->resumed_ago).text));
}

static void find_shutdown(const struct snapshot *snapshot, struct dump *dump)
{
	struct target *target = snapshot->target;
	struct maybe state = target_variable(target, "system_state", 4);
	struct maybe running = state.known ? target_enumerator(target, "SYSTEM_RUNNING") : UNKNOWN;
	bool is_leaving = running.known && state.value > running.value &&
			  state.value <= running.value + STATES_AFTER_RUNNING;

	dump->shutting_down = running.known ? no(NULL) : unsure("system_state is unreadable");
	if (!is_leaving && !target_variable(target, "pm_suspend_target_state", 4).value)
		return;

	struct maybe mutex = target_symbol(target, "system_transition_mutex");

	if (!mutex.known)
		mutex = target_symbol(target, "reboot_mutex");

	struct task owner = task_read(snapshot, field_read(target, mutex.value, MUTEX_OWNER).value &
							~MUTEX_FLAGS);

	/* A panic that goes on to restart the machine sets system_state too, but takes no mutex. */
	if (!owner.address && dump->kind != DUMP_KDUMP && dump->kind != DUMP_HYPERVISOR)
		return;
	dump->shutting_down = yes(
		is_leaving ? "the machine was shutting down or rebooting, which stops its devices"
			   : "the machine was suspending, which stops its devices and programs");
	dump->shutdown_blocked_for = sched_age(dump, owner.idle_for, NULL).min;
}

void dump_read(struct snapshot *snapshot)
{
	struct dump *dump = &snapshot->dump;

	dump->kind = find_kind(snapshot);
	dump->stopped_at = min_u64(snapshot->now, snapshot->panic_began);
	if (dump->stopped_at != NO_TIME && snapshot->now != NO_TIME) {
		dump->clock_ran_on = snapshot->now - dump->stopped_at;
		dump->ticks_ran_on =
			min_u64(elapsed(dump->stopped_at, snapshot->last_tick), dump->clock_ran_on);
	}
	find_pause(snapshot, dump);
	find_shutdown(snapshot, dump);
}

const char *dump_kind_name(enum dump_kind kind)
{
	static const char *const names[] = { "unknown", "kdump", "after-panic", "hypervisor",
					     "live" };

	return names[kind];
}

static struct age without_pause(const struct dump *dump, struct age age)
{
	if (surely(dump->was_paused) && age.min > dump->resumed_ago)
		age.min = max_u64(dump->resumed_ago, elapsed(dump->paused_for, age.min));
	return age;
}

struct age tick_age(const struct dump *dump, uint64_t age, const char *why_unknown)
{
	if (age == NO_TIME)
		return unknown_age(why_unknown);
	return without_pause(
		dump,
		(struct age){ elapsed(dump->ticks_ran_on, age), age,
			      "the panic or a pause of the machine may account for the wait" });
}

struct age sched_age(const struct dump *dump, uint64_t age, const char *why_unknown)
{
	if (age == NO_TIME)
		return unknown_age(why_unknown);
	age = elapsed(dump->clock_ran_on, age);
	return without_pause(
		dump, (struct age){ age, age, "a pause of the machine may account for the wait" });
}

struct truth dump_allows_late_dma(const struct dump *dump, const struct net_device *device)
{
	if (dump->kind == DUMP_LIVE)
		return yes("a running kernel is not read at one moment");
	if (dump->kind != DUMP_HYPERVISOR)
		return dump->kind == DUMP_UNKNOWN ? unsure("it is not known how the dump was taken")
						  : yes("a device goes on after the panic");
	return device_is_emulated(device) && !(device->hardware.traits & BACKEND_RUNS_ON)
		       ? no("the hypervisor stops it with the guest")
		       : unsure("a NIC that is passed through goes on while the guest is stopped");
}
