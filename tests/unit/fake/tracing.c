// SPDX-License-Identifier: GPL-2.0-or-later
/* Instances, their switches and clocks, and the tracer's task names. */
#include "fake/parts.h"

#define COMM_SLOTS ((size_t)128)
#define COMM_SIZE ((size_t)16)
#define PID_BUCKETS ((size_t)32768)

static const struct {
	const char *name, *function;
	bool in_ns;
} clocks[] = {
	{ "local", "trace_clock_local", true },	     { "global", "trace_clock_global", true },
	{ "counter", "trace_clock_counter", false }, { "uptime", "trace_clock_jiffies", false },
	{ "mono", "ktime_get_mono_fast_ns", true },  { "x86-tsc", "trace_clock_x86_tsc", false },
};

static void attach_ring(struct fake *kernel, const char *member, const struct fake_ring *ring)
{
	fake_set(kernel, fake_at(kernel, kernel->instance->address, member), "array_buffer.buffer",
		 ring->address);
}

void fake_clock(struct fake *kernel, const char *name)
{
	for (size_t i = 0; i < COUNT_OF(clocks); i++) {
		if (!same_text(clocks[i].name, name))
			continue;
		fake_set(kernel, kernel->instance->address, "trace_array.clock_id", i);
		fake_set(kernel, kernel->instance->ring->address, "trace_buffer.clock",
			 fake_lookup(kernel, clocks[i].function));
	}
}

struct fake_instance *fake_instance(struct fake *kernel, const char *name, unsigned order)
{
	struct fake_instance *instance = scope_new(&kernel->scope, struct fake_instance);
	uint64_t address =
		name ? fake_new(kernel, "trace_array")
		     : fake_define(kernel, "global_trace", fake_sizeof(kernel, "trace_array"));

	kernel->instance = instance;
	instance->address = address;
	instance->ring = fake_ring(kernel, order);
	fake_set(kernel, address, "trace_array.name", name ? fake_string(kernel, name) : 0);
	fake_set(kernel, address, "trace_array.flags", !name);
	fake_list_init(kernel, fake_at(kernel, address, "trace_array.events"));
	fake_list_add(kernel, fake_lookup(kernel, "ftrace_trace_arrays"),
		      fake_at(kernel, address, "trace_array.list"));
	attach_ring(kernel, "trace_array.array_buffer", instance->ring);
	fake_clock(kernel, "local");
	return instance;
}

void fake_snapshot(struct fake *kernel)
{
	struct fake_instance *instance = kernel->instance;
	uint64_t clock = fake_value(kernel, instance->ring->address, "trace_buffer.clock");

	attach_ring(kernel, "trace_array.max_buffer", instance->ring);
	instance->ring = fake_ring(kernel, 0);
	attach_ring(kernel, "trace_array.array_buffer", instance->ring);
	fake_set(kernel, instance->ring->address, "trace_buffer.clock", clock);
	fake_set(kernel, instance->address, "trace_array.allocated_snapshot", 1);
}

static uint64_t file_of(struct fake *kernel, const struct fake_format *format)
{
	struct fake_instance *instance = kernel->instance;

	while (instance->files.count < kernel->formats.count) {
		uint64_t file = fake_new(kernel, "trace_event_file");

		fake_set(kernel, file, "trace_event_file.event_call",
			 kernel->formats.items[instance->files.count]->call);
		fake_list_add(kernel, fake_at(kernel, instance->address, "trace_array.events"),
			      fake_at(kernel, file, "trace_event_file.list"));
		if (has(kernel, HAS_FILE_FILTER))
			fake_list_init(kernel, fake_at(kernel, file, "trace_event_file.triggers"));
		*vec_push(&kernel->scope, &instance->files) = file;
		*vec_push(&kernel->scope, &instance->enabled) = false;
	}
	return instance->files.items[format->id - FIRST_EVENT_ID];
}

/* Sets or clears a flag wherever this kernel keeps it: in the instance's file or in the call. */
static void set_flag(struct fake *kernel, const struct fake_format *format, const char *name,
		     bool on)
{
	static const char *const prefixes[] = { "TRACE_EVENT", "EVENT_FILE", "FTRACE_EVENT" };

	for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
		uint64_t base = i ? file_of(kernel, format) : format->call;
		const char *path = i ? "trace_event_file.flags" : "trace_event_call.flags";
		uint64_t flags = fake_value(kernel, base, path);
		char enumerator[64];

		snprintf(enumerator, sizeof(enumerator), "%s_FL_%s", prefixes[i], name);

		uint64_t flag = fake_lookup(kernel, enumerator);

		fake_set(kernel, base, path, on ? flags | flag : flags & ~flag);
	}
}

void fake_enable(struct fake *kernel, const char *event, bool on)
{
	const struct fake_format *format = fake_format(kernel, event);

	if (!format)
		return;
	set_flag(kernel, format, "ENABLED", on);
	if (on)
		set_flag(kernel, format, "WAS_ENABLED", true);
	kernel->instance->enabled.items[format->id - FIRST_EVENT_ID] = on;
}

void fake_never_enable(struct fake *kernel, const char *event)
{
	fake_enable(kernel, event, false);
	if (fake_format(kernel, event))
		set_flag(kernel, fake_format(kernel, event), "WAS_ENABLED", false);
}

void fake_filter(struct fake *kernel, const char *event, const char *text)
{
	const struct fake_format *format = fake_format(kernel, event);
	uint64_t filter = fake_new(kernel, "event_filter");

	fake_set(kernel, filter, "event_filter.filter_string", fake_string(kernel, text));
	if (has(kernel, HAS_FILE_FILTER))
		fake_set(kernel, file_of(kernel, format), "trace_event_file.filter", filter);
	else
		fake_set(kernel, format->call, "trace_event_call.filter", filter);
	set_flag(kernel, format, "FILTERED", true);
}

void fake_timeout_trigger(struct fake *kernel, const char *target, const char *condition,
			  bool spent)
{
	uint64_t file = file_of(kernel, fake_format(kernel, "net_dev_xmit_timeout"));
	uint64_t trigger = fake_new(kernel, "event_trigger_data");
	uint64_t command = fake_new(kernel, "event_command");

	fake_set(kernel, command, "event_command.name",
		 fake_string(kernel, target ? "disable_event" : "traceoff"));
	fake_set(kernel, trigger, "event_trigger_data.cmd_ops", command);
	fake_set(kernel, trigger, "event_trigger_data.count", !spent);
	fake_set(kernel, trigger, "event_trigger_data.filter_str",
		 condition ? fake_string(kernel, condition) : 0);
	fake_list_add(kernel, fake_at(kernel, file, "trace_event_file.triggers"),
		      fake_at(kernel, trigger, "event_trigger_data.list"));
	if (!target)
		return;

	const struct fake_format *format = fake_format(kernel, target);
	uint64_t data = fake_new(kernel, "enable_trigger_data");

	fake_set(kernel, data, "enable_trigger_data.file", file_of(kernel, format));
	fake_set(kernel, trigger, "event_trigger_data.private_data", data);
	set_flag(kernel, format, "SOFT_DISABLED", spent);
	kernel->instance->enabled.items[format->id - FIRST_EVENT_ID] &= !spent;
}

struct comm_tables {
	uint64_t slot_of_pid, pid_of_slot, names;
};

static struct comm_tables comm_tables(struct fake *kernel)
{
	if (!has(kernel, HAS_SAVEDCMD))
		return (struct comm_tables){ fake_lookup(kernel, "map_pid_to_cmdline"),
					     fake_lookup(kernel, "map_cmdline_to_pid"),
					     fake_lookup(kernel, "saved_cmdlines") };

	uint64_t saved =
		fake_get(kernel, fake_lookup(kernel, "savedcmd"), kernel->machine.word_size);

	return (struct comm_tables){
		fake_at(kernel, saved, "saved_cmdlines_buffer.map_pid_to_cmdline"),
		fake_value(kernel, saved, "saved_cmdlines_buffer.map_cmdline_to_pid"),
		has(kernel, HAS_INLINE_COMMS)
			? fake_at(kernel, saved, "saved_cmdlines_buffer.saved_cmdlines")
			: fake_value(kernel, saved, "saved_cmdlines_buffer.saved_cmdlines"),
	};
}

void fake_task(struct fake *kernel, int32_t pid, const char *comm, bool saved)
{
	struct task_entry task = { .pid = pid };
	struct comm_tables tables = comm_tables(kernel);

	memcpy(task.comm, comm, strnlen(comm, COMM_SIZE));
	if (!saved) {
		*vec_push(&kernel->scope, &kernel->tasks) = task;
		return;
	}

	size_t slot = kernel->saved_comms++ % COMM_SLOTS;

	fake_put(kernel, tables.slot_of_pid + 4 * ((size_t)pid % PID_BUCKETS), 4, slot);
	fake_put(kernel, tables.pid_of_slot + 4 * slot, 4, (uint32_t)pid);
	memcpy(fake_bytes(kernel, tables.names + COMM_SIZE * slot), task.comm, COMM_SIZE);
}

static void boot_comms(struct fake *kernel)
{
	size_t word = kernel->machine.word_size;

	if (has(kernel, HAS_SAVEDCMD)) {
		uint64_t saved = fake_new(kernel, "saved_cmdlines_buffer");

		/* Right behind it, where the flexible array is too. */
		fake_set(kernel, saved, "saved_cmdlines_buffer.saved_cmdlines",
			 fake_alloc(kernel, COMM_SLOTS * COMM_SIZE, 1));
		fake_set(kernel, saved, "saved_cmdlines_buffer.map_cmdline_to_pid",
			 fake_alloc(kernel, COMM_SLOTS * 4, 4));
		fake_set(kernel, saved, "saved_cmdlines_buffer.cmdline_num", COMM_SLOTS);
		fake_put(kernel, fake_define(kernel, "savedcmd", word), word, saved);
	} else {
		fake_define(kernel, "map_pid_to_cmdline", (PID_BUCKETS + 1) * 4);
		fake_define(kernel, "map_cmdline_to_pid", COMM_SLOTS * 4);
		fake_define(kernel, "saved_cmdlines", COMM_SLOTS * COMM_SIZE);
	}
	memset(fake_bytes(kernel, comm_tables(kernel).slot_of_pid), 0xff, (PID_BUCKETS + 1) * 4);
	memset(fake_bytes(kernel, comm_tables(kernel).pid_of_slot), 0xff, COMM_SLOTS * 4);
}

void tracing_boot(struct fake *kernel)
{
	size_t word = kernel->machine.word_size;
	uint64_t row = fake_define(kernel, "trace_clocks", COUNT_OF(clocks) * 3 * word);

	for (size_t i = 0; i < COUNT_OF(clocks); i++, row += 3 * word) {
		fake_put(kernel, row, word, fake_define(kernel, clocks[i].function, 16));
		fake_put(kernel, row + word, word, fake_string(kernel, clocks[i].name));
		fake_put(kernel, row + 2 * word, 4, clocks[i].in_ns);
	}
	boot_comms(kernel);
	fake_list_init(kernel, fake_define(kernel, "ftrace_trace_arrays", 2 * word));
	kernel->top = fake_instance(kernel, NULL, 0);
	fake_enable_network(kernel);
}
