// SPDX-License-Identifier: GPL-2.0-or-later
/* The tracer's types and enumerators, as each generation of kernels has them. */
#include "fake/parts.h"

#define LINUX_3_16                                                                                 \
	(HAS_FILE_FILTER | HAS_START_XMIT | HAS_TRACEPOINT_UNION | HAS_TRACEPOINT_FLAG |           \
	 HAS_SAVEDCMD)
#define LINUX_4_4 (LINUX_3_16 | HAS_TRACE_EVENT_NAMES)
#define LINUX_4_9 (LINUX_4_4 | HAS_LONG_PAGE_COUNT | HAS_POLL_WORK)
#define LINUX_4_18 (LINUX_4_9 | HAS_FILE_WAS_ENABLED)
#define LINUX_5_4 (LINUX_4_18 | HAS_XMIT_TIMEOUT)
#define LINUX_5_10 (LINUX_5_4 | HAS_ARRAY_BUFFER)
#define LINUX_6_1 (LINUX_5_10 | HAS_DROP_REASON | HAS_CUSTOM_EVENTS | HAS_INLINE_COMMS)
#define LINUX_6_12                                                                                 \
	(LINUX_6_1 | HAS_CONSUME_LOCATION | HAS_RX_SK | HAS_SUBBUFFERS | HAS_SIGNED_BIT |          \
	 HAS_BOOT_BUFFERS)

const struct fake_generation fake_generations[] = {
	{ "3.10", 0 },
	{ "3.10-rfc", HAS_FIRST_PATCH_SET },
	{ "rhel7", HAS_TRACEPOINT_FLAG | HAS_WRAPPED_CALL_DATA | HAS_SAVEDCMD },
	{ "3.16", LINUX_3_16 },
	{ "4.4", LINUX_4_4 },
	{ "4.9", LINUX_4_9 },
	{ "4.18", LINUX_4_18 },
	{ "rhel8.3", LINUX_5_4 },
	{ "rhel8", LINUX_5_10 | HAS_DROP_REASON },
	{ "5.4", LINUX_5_4 },
	{ "5.10", LINUX_5_10 },
	{ "rhel9",
	  LINUX_5_10 | HAS_DROP_REASON | HAS_CONSUME_LOCATION | HAS_RX_SK | HAS_LAZY_PREEMPT },
	{ "6.1", LINUX_6_1 },
	{ "6.12", LINUX_6_12 },
	{ "7.2", LINUX_6_12 | HAS_LAST_BOOT_FLAG | HAS_SNAPSHOT_BUFFER },
	{ NULL, 0 },
};

static void members_if(struct fake *kernel, enum fake_feature feature, const char *type,
		       const char *with, const char *without)
{
	const char *members = has(kernel, feature) ? with : without;

	if (members)
		fake_members(kernel, type, members);
}

static void declare_ring(struct fake *kernel)
{
	fake_members(kernel, "buffer_page", "list:list write:w read:4 entries:w real_end:w");
	members_if(kernel, HAS_SUBBUFFERS, "buffer_page", "order:4 id:4 page:w", "page:w");

	fake_members(kernel, "ring_buffer_per_cpu", "cpu:4 record_disabled:4 buffer:w");
	members_if(kernel, HAS_LONG_PAGE_COUNT, "ring_buffer_per_cpu", "nr_pages:w", "nr_pages:4");
	fake_members(kernel, "ring_buffer_per_cpu",
		     "pages:w head_page:w tail_page:w commit_page:w reader_page:w lost_events:w "
		     "last_overrun:w entries_bytes:w entries:w overrun:w commit_overrun:w "
		     "dropped_events:w committing:w commits:w");
	members_if(kernel, HAS_XMIT_TIMEOUT, "ring_buffer_per_cpu", "pages_touched:w read:w",
		   "read:w");

	fake_members(kernel, "trace_buffer",
		     "flags:4 record_disabled:4 cpumask:w buffers:w clock:w");
	members_if(kernel, HAS_SUBBUFFERS, "trace_buffer", "subbuf_order:4", NULL);
}

static void declare_instance(struct fake *kernel)
{
	fake_members(kernel, "array_buffer", "tr:w buffer:w data:w time_start:8 cpu:4");
	fake_members(kernel, "trace_array",
		     "list:list name:w array_buffer:array_buffer max_buffer:array_buffer "
		     "allocated_snapshot:1");
	members_if(kernel, HAS_BOOT_BUFFERS, "trace_array", "range_addr_start:w", NULL);
	members_if(kernel, HAS_TRACE_EVENT_NAMES, "trace_array", "filtered_pids:w", NULL);
	fake_members(kernel, "trace_array", "buffer_disabled:4 clock_id:4 flags:4 events:list");
	if (has(kernel, HAS_SNAPSHOT_BUFFER))
		fake_rename(kernel, "trace_array.max_buffer", "snapshot_buffer");
	if (has(kernel, HAS_LAST_BOOT_FLAG))
		fake_enumerator(kernel, "TRACE_ARRAY_FL_LAST_BOOT", 4);
	if (has(kernel, HAS_ARRAY_BUFFER))
		return;
	fake_rename(kernel, "trace_buffer", "ring_buffer");
	fake_rename(kernel, "array_buffer", "trace_buffer");
	fake_rename(kernel, "trace_array.array_buffer", "trace_buffer");
}

static void declare_events(struct fake *kernel)
{
	fake_members(kernel, "ftrace_event_field",
		     "link:list name:w type:w filter_type:4 offset:4 size:4 is_signed:4");
	members_if(kernel, HAS_SIGNED_BIT, "ftrace_event_field", "needs_test:4[0]", NULL);
	members_if(kernel, HAS_CUSTOM_EVENTS, "ftrace_event_field", "len:4", NULL);
	fake_members(kernel, "tracepoint", "name:w key:w funcs:w");
	fake_members(kernel, "trace_event", "node:list type:4 funcs:w");
	fake_members(kernel, "trace_event_class", "system:w probe:w get_fields:w fields:list");
	members_if(kernel, HAS_TRACEPOINT_UNION, "trace_event_call", "list:list class:w name|tp:w",
		   "list:list class:w name:w");
	fake_members(kernel, "trace_event_call",
		     "event:trace_event print_fmt:w filter:w data:w flags:4");
	if (has(kernel, HAS_WRAPPED_CALL_DATA)) {
		fake_rename(kernel, "trace_event_call.data", "rh_data");
		fake_members(kernel, "ftrace_event_data", "data:w prog_array:w");
	}
	fake_members(kernel, "event_filter", "prog:w filter_string:w");
	fake_members(kernel, "trace_event_file", "list:list event_call:w");
	members_if(kernel, HAS_FILE_FILTER, "trace_event_file", "filter:w tr:w flags:w",
		   "tr:w flags:w");
	if (has(kernel, HAS_FILE_FILTER)) {
		fake_members(kernel, "trace_event_file", "triggers:list");
		fake_members(kernel, "event_command", "list:list name:w");
		fake_members(kernel, "event_trigger_data",
			     "count:w ref:4 ops:w cmd_ops:w filter:w filter_str:w private_data:w "
			     "list:list");
		fake_members(kernel, "enable_trigger_data", "file:w enable:1 hist:1");
	}
	if (has(kernel, HAS_TRACE_EVENT_NAMES))
		return;
	fake_rename(kernel, "trace_event_class", "ftrace_event_class");
	fake_rename(kernel, "trace_event_call", "ftrace_event_call");
	fake_rename(kernel, "trace_event_file", "ftrace_event_file");
}

static void file_flag(struct fake *kernel, const char *name, uint64_t value)
{
	const char *prefix = has(kernel, HAS_TRACE_EVENT_NAMES) ? "EVENT_FILE" : "FTRACE_EVENT";

	fake_enumerator(kernel, scope_printf(&kernel->scope, "%s_FL_%s", prefix, name), value);
}

static void declare_flags(struct fake *kernel)
{
	bool has_filter = has(kernel, HAS_FILE_FILTER);

	fake_enumerator(kernel, "TRACE_FLAG_SOFTIRQ", 0x10);
	if (has(kernel, HAS_POLL_WORK))
		fake_enumerator(kernel, "TRACE_FLAG_NMI", 0x40);
	file_flag(kernel, "ENABLED", 1);
	file_flag(kernel, "SOFT_DISABLED", has_filter ? 0x40 : 0x08);
	if (has_filter)
		file_flag(kernel, "FILTERED", 0x08);
	else
		fake_enumerator(kernel, "TRACE_EVENT_FL_FILTERED", 1);
	if (has(kernel, HAS_FILE_WAS_ENABLED))
		file_flag(kernel, "WAS_ENABLED", 0x400);
	else
		fake_enumerator(kernel, "TRACE_EVENT_FL_WAS_ENABLED", 0x20);
	if (has(kernel, HAS_TRACEPOINT_FLAG))
		fake_enumerator(kernel, "TRACE_EVENT_FL_TRACEPOINT",
				has(kernel, HAS_SUBBUFFERS) ? 0x08 : 0x10);
	if (has(kernel, HAS_CUSTOM_EVENTS))
		fake_enumerator(kernel, "TRACE_EVENT_FL_CUSTOM", 0x200);
}

void layouts_declare(struct fake *kernel)
{
	declare_ring(kernel);
	declare_instance(kernel);
	declare_events(kernel);
	declare_flags(kernel);
	if (!has(kernel, HAS_SAVEDCMD))
		return;
	fake_members(
		kernel, "saved_cmdlines_buffer",
		"map_pid_to_cmdline:4[32769] map_cmdline_to_pid:w cmdline_num:4 cmdline_idx:4");
	members_if(kernel, HAS_INLINE_COMMS, "saved_cmdlines_buffer", "saved_cmdlines:1[0]",
		   "saved_cmdlines:w");
}
