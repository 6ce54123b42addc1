// SPDX-License-Identifier: GPL-2.0-or-later
#include "ftrace/tracing.h"

#include "ftrace/reader.h"
#include "ftrace/switches.h"
#include "target/list.h"

#define RING_OVERWRITES 1
/* RB_BUFFER_OFF: tracing_on's bit in record_disabled. The bits below it count pauses. */
#define RING_OFF (UINT64_C(1) << 20)
#define MAX_SUBBUFFER_ORDER 8
#define MAX_CLOCKS 32

/* trace_clocks[] is an array of an unnamed struct: a function, a name and an in-ns flag. */
static void read_clock(struct target *target, struct buffer *buffer)
{
	uint64_t table = target_symbol(target, "trace_clocks").value;
	uint64_t function = field_pointer(target, buffer->ring, RING_CLOCK);
	struct maybe id = field_read(target, buffer->instance, TRACE_CLOCK_ID);
	size_t word = target->word_size;

	for (uint64_t row = 0; table && row < MAX_CLOCKS; row++) {
		uint64_t at = table + row * 3 * word;

		if (function ? target_word(target, at).value != function
			     : !id.known || id.value != row)
			continue;
		buffer->clock = target_string(target, target_word(target, at + word).value, 64);
		buffer->clock_in_ns = target_uint(target, at + 2 * word, 4).value == 1;
		if (buffer->clock)
			return;
	}

	const char *symbol = function ? target_symbolize(target, function)->name : NULL;

	buffer->clock_in_ns =
		same_text(symbol, "trace_clock_local") || same_text(symbol, "trace_clock_global");
	buffer->clock = buffer->clock_in_ns ? symbol + strlen("trace_clock_") : "unknown";
}

/* Named cpu_online_bits until 4.4. A panic takes CPUs off it, but never puts one on. */
static bool is_online(struct target *target, uint32_t cpu)
{
	struct maybe mask = target_symbol(target, "__cpu_online_mask");
	size_t word = target->word_size;

	if (!mask.known)
		mask = target_symbol(target, "cpu_online_bits");
	return mask.known && (target_word(target, mask.value + cpu / (8 * word) * word).value >>
				      cpu % (8 * word) &
			      1);
}

static void read_cpus(struct target *target, struct buffer *buffer)
{
	uint64_t table = field_pointer(target, buffer->ring, RING_CPUS);
	uint64_t order = field_read(target, buffer->ring, RING_ORDER).value;

	if (order > MAX_SUBBUFFER_ORDER) {
		warn(target->warnings, "%s: absurd sub-buffer order %" PRIu64 "; assuming one page",
		     buffer_title(target->scope, buffer), order);
		order = 0;
	}
	buffer->subbuffer_size = target->page_size << order;
	for (uint32_t cpu = 0; cpu < target->cpu_count; cpu++) {
		struct maybe slot = target_word(target, table + cpu * target->word_size);

		/* A CPU that was never online has no buffer. For any other, a zero is damage. */
		if (known_zero(slot) && !is_online(target, cpu))
			continue;

		struct cpu_ring *ring = vec_push(target->scope, &buffer->cpus);

		ring->cpu = cpu;
		ring->address = slot.value;
		ring->shape = (struct page_shape){ buffer->subbuffer_size, target->word_size,
						   target->big_endian };
		ring->first_time = ring->last_time = NO_TIME;
		ring_read_counters(target, ring);
		buffer->unread += ring_unread(ring).value;
		buffer->consumed += ring->consumed.value;
	}
}

/* Kernels from 6.15 flag it. Before, this boot's own bookkeeping is the only evidence. */
static enum boot_origin find_origin(struct tracing *tracing, struct buffer *buffer)
{
	struct target *target = tracing->target;

	if (!field_pointer(target, buffer->instance, TRACE_BOOT_RANGE))
		return THIS_BOOT;

	struct maybe flag = target_enumerator(target, "TRACE_ARRAY_FL_LAST_BOOT");

	if (flag.known)
		return field_read(target, buffer->instance, TRACE_FLAGS).value & flag.value
			       ? EARLIER_BOOT
			       : THIS_BOOT;
	if (!buffer->unread)
		return THIS_BOOT;
	if (!buffer->switches.count)
		return EARLIER_BOOT;
	vec_each(ring, &buffer->cpus) {
		struct cpu_ring trial = *ring;

		ring_index_pages(target, &trial);
		/* The reader page and the first page are in use without being counted. */
		if (trial.pages_touched.known && trial.pages.count > trial.pages_touched.value + 2)
			return EARLIER_BOOT;
	}
	return PERSISTENT;
}

/* Until 5.7 a reader also stopped every CPU, which must not be taken for tracing_cpumask. */
static void discount_readers(struct buffer *buffer)
{
	uint64_t readers = UINT64_MAX;

	vec_each(ring, &buffer->cpus)
		readers = min_u64(readers, ring->disabled);
	vec_each(ring, &buffer->cpus)
		ring->disabled -= readers;
}

static void add_buffer(struct tracing *tracing, struct buffer buffer, enum field ring_pointer)
{
	struct target *target = tracing->target;

	buffer.ring = field_pointer(target, buffer.instance, ring_pointer);
	if (!field_pointer(target, buffer.ring, RING_CPUS)) {
		warn(target->warnings, "%s: its ring buffer is unreadable",
		     buffer_title(target->scope, &buffer));
		tracing->damaged = true;
		return;
	}

	struct maybe stops = field_read(target, buffer.ring, RING_DISABLED);
	bool frozen = buffer.is_snapshot || buffer.disabling.happened;

	buffer.recording = (struct maybe){ .known = stops.known || buffer.disabling.happened,
					   .value = known_zero(stops) && !frozen };
	buffer.paused = stops.value && stops.value < RING_OFF && !frozen;
	buffer.overwrite = field_read(target, buffer.ring, RING_FLAGS);
	buffer.overwrite.value &= RING_OVERWRITES;
	read_clock(target, &buffer);
	read_cpus(target, &buffer);
	if (stops.value % RING_OFF)
		discount_readers(&buffer);
	buffer.origin = find_origin(tracing, &buffer);
	*vec_push(target->scope, &tracing->buffers) = buffer;
}

static void add_instance(struct tracing *tracing, uint64_t instance, const char *name)
{
	struct target *target = tracing->target;
	struct buffer buffer = { .name = name ? name : "?", .instance = instance };

	buffer.pid_filtered = field_pointer(target, instance, TRACE_PIDS) ||
			      field_pointer(target, instance, TRACE_NO_PIDS);
	switches_read(tracing->formats, &buffer);
	add_buffer(tracing, buffer, TRACE_RING);
	if (field_read(target, instance, TRACE_HAS_SNAPSHOT).value) {
		buffer.is_snapshot = true;
		add_buffer(tracing, buffer, TRACE_SNAPSHOT_RING);
	}
}

struct tracing *tracing_open(struct target *target)
{
	static const enum field essentials[] = {
		TRACE_RING, RING_CPUS, CPU_RING_PAGES, CPU_RING_READER, PAGE_DATA, CALL_ID,
	};
	struct tracing *tracing = scope_new(target->scope, struct tracing);
	struct maybe top = target_symbol(target, "global_trace");
	struct addresses instances = { 0 };

	tracing->target = target;
	if (!top.known || !target_symbol(target, "ftrace_events").known) {
		tracing->absence = "this kernel was built without event tracing "
				   "(CONFIG_EVENT_TRACING); recording needs a kernel that has it";
		return tracing;
	}
	for (size_t i = 0; i < COUNT_OF(essentials); i++) {
		if (field_exists(target, essentials[i]))
			continue;
		tracing->absence = scope_printf(target->scope,
						"the trace buffer's layout is unknown: the debug "
						"info has none of: %s",
						field_paths(essentials[i]));
		return tracing;
	}

	tracing->formats = formats_open(target);
	add_instance(tracing, top.value, TOP_INSTANCE);

	struct maybe list = target_symbol(target, "ftrace_trace_arrays");

	if (list.known &&
	    !list_collect(target, list.value, TRACE_LINK, MAX_INSTANCES, &instances)) {
		warn(target->warnings, "the list of trace instances is damaged");
		tracing->damaged = true;
	}
	vec_each(instance, &instances)
		if (*instance != top.value && !target_cancelled(target))
			add_instance(tracing, *instance,
				     field_string(target, *instance, TRACE_NAME));
	if (!tracing->buffers.count)
		tracing->absence = "the trace buffer is unreadable in this dump";
	return tracing;
}

void buffer_index(struct tracing *tracing, struct buffer *buffer)
{
	if (buffer->indexed)
		return;
	buffer->indexed = true;
	vec_each(ring, &buffer->cpus) {
		ring_index_pages(tracing->target, ring);
		ring_find_times(tracing->formats, ring);
	}
}
