// SPDX-License-Identifier: GPL-2.0-or-later
#include "program/saved_trace.h"

#include <errno.h>

#include "events/schema.h"
#include "program/process.h"
#include "util/text.h"

#define MAX_SAVED_PAGE ((size_t)64 * 1024)

struct saved_cpu {
	struct saved_trace *saved;
	struct cpu_ring *ring;
	struct dat_pages pages;
	/* What the page that is being filled holds. */
	struct page_claim claim;
	bool after_hole;
};

void saved_trace_begin(struct saved_trace *saved, struct tep_handle *names, uint32_t cpu_count)
{
	struct target *target = saved->target;

	if (!cpu_count || cpu_count > MAX_CPUS ||
	    (tep_get_long_size(names) != 4 && tep_get_long_size(names) != 8))
		die("%s is damaged: its header is not valid", saved->name);
	saved->names = names;
	target->word_size = (size_t)tep_get_long_size(names);
	target->big_endian = tep_is_file_bigendian(names);
	target->swap = target->big_endian != HOST_IS_BIG_ENDIAN;
	target->cpu_count = cpu_count;
	saved->tracing = scope_new(&program_scope, struct tracing);
	saved->tracing->target = target;
	saved->tracing->formats = formats_empty(target);
	saved->pages_file = fopen(work_path("pages"), "w+e");
	if (!saved->pages_file)
		die("cannot write to the temporary folder: %s", strerror(errno));
}

static bool store_page(void *context, const char *bytes, size_t size)
{
	struct saved_cpu *cpu = context;
	struct saved_trace *saved = cpu->saved;

	if (size && fwrite(bytes, size, 1, saved->pages_file) != 1)
		die("%s does not fit into the temporary folder: %s", saved->name, strerror(errno));
	if (size) {
		*vec_push(&program_scope, &cpu->ring->pages) =
			(struct ring_page){ SAVED_PAGES_START + saved->pages_size, cpu->claim,
					    cpu->after_hole };
		cpu->claim = (struct page_claim){ 0 };
		cpu->after_hole = false;
	}
	saved->pages_size += size;
	return true;
}

struct buffer *saved_buffer_begin(struct saved_trace *saved, const char *name, const char *clock)
{
	struct target *target = saved->target;
	struct buffer *buffer = vec_push(&program_scope, &saved->tracing->buffers);
	size_t size = (size_t)tep_get_page_size(saved->names);

	if (size < target->page_size || size > MAX_SAVED_PAGE || size % target->page_size)
		size = MAX_SAVED_PAGE;
	*buffer = (struct buffer){
		.name = text_escape(&program_scope, name, strlen(name)),
		.clock = text_escape(&program_scope, clock, strlen(clock)),
		.clock_in_ns = text_in_list(clock, "local global perf mono mono_raw boot tai"),
		.subbuffer_size = size,
	};
	for (uint32_t cpu = 0; cpu < target->cpu_count; cpu++)
		*vec_push(&program_scope, &buffer->cpus) = (struct cpu_ring){
			.cpu = cpu, .shape = { size, target->word_size, target->big_endian }
		};
	saved->cpus = scope_array(&program_scope, target->cpu_count, struct saved_cpu);
	return buffer;
}

static uint64_t number_in(const struct saved_trace *saved, const struct record *record,
			  const char *name)
{
	const struct tep_format_field *field = tep_find_field(record->format->event, name);

	return field && is_integer_size((size_t)field->size)
		       ? load_uint(record->data + field->offset, (size_t)field->size,
				   saved->target->swap)
		       : 0;
}

/* All that is known of a device is that its name is in an event. */
static void note_device(struct saved_trace *saved, const struct record *record)
{
	struct tep_event *event = record->format->event;
	const struct tep_format_field *field = tep_find_field(event, "name");
	struct devices *devices = saved->snapshot->devices;
	struct dynamic_field dynamic;

	if (!same_text(record->format->system, "net") || !field ||
	    !format_dynamic_field(saved->tracing->formats, field, &dynamic))
		return;

	struct span span = dynamic_span(dynamic, record->data);
	uint32_t id =
		span.size ? intern(&program_scope, &saved->device_names, record->data + span.offset,
				   strnlen((const char *)record->data + span.offset, span.size))
			  : 0;

	if (id > devices->all.count)
		vec_push(&program_scope, &devices->all)->name =
			text_escape(&program_scope, record->data + span.offset, span.size);
	if (!id || !text_in_list(record->format->name, "net_dev_start_xmit net_dev_xmit_timeout"))
		return;

	struct net_device *device = &devices->all.items[id - 1];
	uint64_t queue =
		number_in(saved, record, "queue_mapping") | number_in(saved, record, "queue_index");

	if (queue < MAX_QUEUES)
		device->queue_count.value = max_u64(device->queue_count.value, queue + 1);
	field = tep_find_field(event, "driver");
	if (field && !device->driver &&
	    format_dynamic_field(saved->tracing->formats, field, &dynamic)) {
		span = dynamic_span(dynamic, record->data);
		device->driver = span.size ? text_escape(&program_scope, record->data + span.offset,
							 span.size)
					   : NULL;
	}
}

void saved_buffer_add(struct saved_trace *saved, uint32_t number, struct record record,
		      bool after_gap)
{
	struct buffer *buffer = vec_last(&saved->tracing->buffers);
	struct saved_cpu *cpu = &saved->cpus[number];
	struct cpu_ring *ring = &buffer->cpus.items[number];

	if (!cpu->ring)
		*cpu = (struct saved_cpu){
			saved, ring,
			.pages = { out_open(&program_scope, store_page, cpu), ring->shape,
				   scope_alloc(&program_scope, ring->shape.size, 1) }
		};
	record.format = format_of_record(saved->tracing->formats, record.data, record.size);

	bool is_sound = !format_check(record.format, record.data, record.size) &&
			record.size % 4 == 0 && record.size + 64 < ring->shape.size;

	if (!is_sound) {
		ring->damaged = true;
		warn(saved->target->warnings, "CPU %u: a damaged record was left out", number);
	}
	if (after_gap || !is_sound) {
		dat_pages_flush(&cpu->pages);
		out_flush(cpu->pages.out);
		ring->starts_late |= !ring->pages.count;
		cpu->after_hole = ring->pages.count;
	}
	if (!is_sound)
		return;
	dat_pages_add(&cpu->pages, &record);
	out_flush(cpu->pages.out);
	cpu->claim = (struct page_claim){ cpu->claim.events + 1, cpu->pages.used, false };
	buffer->unread++;
	if (buffer->clock_in_ns)
		saved->snapshot->now = known_max(saved->snapshot->now, record.time);
	note_device(saved, &record);
}

void saved_buffer_end(struct saved_trace *saved)
{
	struct buffer *buffer = vec_last(&saved->tracing->buffers);

	for (struct saved_cpu *cpu = saved->cpus; cpu < saved->cpus + saved->target->cpu_count;
	     cpu++) {
		if (!cpu->ring)
			continue;
		dat_pages_flush(&cpu->pages);
		out_flush(cpu->pages.out);
	}
	if (fflush(saved->pages_file))
		die("%s does not fit into the temporary folder: %s", saved->name, strerror(errno));
	vec_each(ring, &buffer->cpus)
		ring_find_times(saved->tracing->formats, ring);
	buffer->indexed = true;
	/* With no log to agree with, the trace's own clock is the time. */
	*vec_push(&program_scope, &saved->snapshot->clocks) =
		(struct clock_offset){ .name = buffer->clock };
}

bool saved_is_new_pid(struct saved_trace *saved, int32_t pid)
{
	return map_mark(&program_scope, &saved->pids_seen, (uint32_t)pid);
}

void saved_name_task(struct saved_trace *saved, int32_t pid, const char *comm)
{
	if (!comm || same_text(comm, "<...>"))
		return;

	struct task_entry *task = vec_push(&program_scope, &saved->tasks);

	task->pid = pid;
	snprintf(task->comm, sizeof(task->comm), "%s", comm);
}
