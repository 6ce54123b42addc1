// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/host.h"

#include "netdev/parts.h"
#include "target/object.h"

/* How far before an oops its cause may be named. */
#define OOPS_PREAMBLE_LINES 20

const char *host_real_name(struct target *target)
{
	struct object names = object_at(target, NULL, "uts_namespace",
					target_symbol(target, "init_uts_ns").value);
	const char *name = object_text(object_get(names, "name.nodename"));

	return name && *name ? name : NULL;
}

const char *host_name(struct target *target)
{
	return mask_host(target->mask, host_real_name(target));
}

uint64_t host_uptime(const struct snapshot *snapshot)
{
	uint64_t uptime = clock_now(snapshot, "boot");

	return uptime == NO_TIME ? snapshot->now : uptime;
}

/* Older kernels answer SysRq-c with an oops, so the earliest of these is the cause. */
static bool names_a_cause(const char *text)
{
	return starts_with(text, "BUG: ") || starts_with(text, "kernel BUG at") ||
	       starts_with(text, "Unable to handle") || strstr(text, "Trigger a crash");
}

const char *host_panic_message(const struct snapshot *snapshot)
{
	const struct log_line *lines = snapshot->log.items;
	size_t at = snapshot->log.count;

	while (at && (lines[at - 1].time != snapshot->panic_began ||
		      !(starts_with(lines[at - 1].text, "Kernel panic") ||
			strstr(lines[at - 1].text, " [#"))))
		at--;
	if (!at--)
		return NULL;
	if (starts_with(lines[at].text, "Kernel panic"))
		return lines[at].text;
	for (size_t i = at - min_u64(at, OOPS_PREAMBLE_LINES); i < at; i++)
		if (names_a_cause(lines[i].text) &&
		    elapsed(lines[i].time, lines[at].time) < 5 * NS_PER_SEC)
			return lines[i].text;
	return lines[at].text;
}

/* The kernel makes its boot_id only when someone asks, but init's start is dated to the nanosecond.
 */
const char *host_boot_mark(struct snapshot *snapshot)
{
	vec_each(task, &tasks_list(snapshot)->all) {
		if (task->pid != 1)
			continue;

		struct object start =
			object_get(object_at(snapshot->target, NULL, "task_struct", task->address),
				   "start_time");
		struct maybe time = object_number(start);

		if (!time.known)
			time = object_number(object_get(start, "tv_nsec"));
		return time.known ? scope_printf(snapshot->target->scope, "%" PRIx64 "-%" PRIu64,
						 task->address, time.value)
				  : NULL;
	}
	return NULL;
}
