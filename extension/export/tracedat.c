// SPDX-License-Identifier: GPL-2.0-or-later
/* trace-cmd's file format, version 6: see trace-cmd.dat.v6(5). */
#include "analysis/privacy.h"
#include "events/cursor.h"
#include "events/marks.h"
#include "export/dat_pages.h"
#include "export/dat_tables.h"
#include "export/export.h"
#include "ftrace/switches.h"
#include "report/ticket.h"

#define MAGIC "\x17\x08\x44tracing6"
#define OPTION_END 0
#define OPTION_CPUSTAT 2
#define OPTION_TRACE_CLOCK 4
#define OPTION_UNAME 5
#define CPU_ENTRY_SIZE 16

struct dat {
	struct trace *trace;
	const struct filter *filter;
	struct outfile *file;
	struct dat_tables *tables;
	struct privacy *privacy;
	struct dat_pages pages;
	const char *origin;
	uint64_t events;
};

static void put_number(const struct dat *dat, size_t size, uint64_t value)
{
	unsigned char bytes[8];

	dat_store(bytes, size, value, dat->pages.shape.big_endian);
	out_bytes(dat->file->out, bytes, size);
}

static void put_name(const struct dat *dat, const char *name)
{
	out_bytes(dat->file->out, name, strlen(name) + 1);
}

static void put_text(const struct dat *dat, size_t length_size, const char *text)
{
	put_number(dat, length_size, strlen(text));
	out_text(dat->file->out, text);
}

static void collect_tables(struct dat *dat)
{
	struct stream *stream = stream_open(dat->trace, ALL_KINDS & ~GAP_KINDS);

	for (const struct event *event; (event = stream_next(stream));)
		if (filter_time(dat->filter, event->time) && filter_cpu(dat->filter, event->cpu) &&
		    privacy_allows(dat->privacy, stream_record(stream)))
			dat_tables_note(dat->tables, stream_record(stream), event->pid);
	stream_close(stream);
}

static void put_system(const struct dat *dat, const char *system)
{
	size_t count = 0;

	vec_each(entry, &dat->tables->formats)
		count += same_text((*entry)->format->system, system);
	put_number(dat, 4, count);
	vec_each(entry, &dat->tables->formats)
		if (same_text((*entry)->format->system, system))
			put_text(dat, 8, (*entry)->text);
}

static void put_formats(const struct dat *dat)
{
	struct lines systems = { 0 };

	vec_each(entry, &dat->tables->formats) {
		const char *system = (*entry)->format->system;

		if (strcmp(system, "ftrace") != 0 && !lines_contain(&systems, system))
			*vec_push(dat->trace->scope, &systems) = system;
	}
	put_system(dat, "ftrace");
	put_number(dat, 4, systems.count);
	vec_each(system, &systems) {
		put_name(dat, *system);
		put_system(dat, *system);
	}
}

/*
 * The format has no place for which events were on, and a reader can argue from a silence only if
 * it knows that. So they stand among the statistics, which `trace-cmd report --stat` prints.
 */
static const char *note_switches(const struct dat *dat)
{
	const struct buffer *buffer = dat->trace->buffer;
	struct out *text = out_open_memory(dat->trace->scope);

	if (!buffer->switches_known || buffer->pid_filtered || dat->filter->cpus.count ||
	    buffer_is_damaged(buffer) || dat->trace->covered_until != dat->trace->last_time)
		return "";
	out_printf(text, DAT_KERNEL "%s\n", dat->trace->target->release);
	out_printf(text, DAT_INSTANCE "%s\n",
		   same_text(buffer->name, RECORDER_INSTANCE) ? RECORDER_INSTANCE : TOP_INSTANCE);
	vec_each(event, &buffer->switches) {
		if (!event->on || schema_kind(event->format) == EV_OTHER)
			continue;
		if (!event->format->loaded)
			format_load(dat->trace->formats,
				    dat->trace->formats->by_id[event->format->id]);
		if (!event->format->event)
			continue;
		dat_tables_format(dat->tables, event->format);
		out_printf(text, DAT_ENABLED "%s %s", event->format->system, event->format->name);
		/* Only a choice of devices or numbers is known to hold no name of a program. */
		if (event->filtered)
			out_printf(
				text, " %s",
				event->filter && !dat->trace->target->mask &&
						filter_text_is_choice(event->filter,
								      schema_key_field(schema_kind(
									      event->format)))
					? event->filter
					: "?");
		out_char(text, '\n');
	}
	return out_memory_text(text);
}

/* Returns where the table of each CPU's offset and size lies; it is filled in later. */
static uint64_t put_head(const struct dat *dat, uint32_t cpu_count)
{
	const struct page_shape *shape = &dat->pages.shape;
	struct scope *scope = dat->trace->scope;
	const char *clock = scope_printf(scope, "[%s]\n", dat->trace->buffer->clock);
	const char *switches = note_switches(dat);

	put_name(dat, MAGIC);
	put_number(dat, 1, shape->big_endian);
	put_number(dat, 1, shape->word_size);
	put_number(dat, 4, shape->size);
	put_name(dat, "header_page");
	put_text(dat, 8, dat_page_header_text(scope, shape));
	put_name(dat, "header_event");
	put_text(dat, 8, dat_record_header_text);
	put_formats(dat);
	put_text(dat, 4, dat_tables_symbols(dat->tables));
	put_text(dat, 4, out_memory_text(dat->tables->strings));
	put_text(dat, 8, out_memory_text(dat->tables->tasks));
	put_number(dat, 4, cpu_count);
	put_name(dat, "options  ");
	put_number(dat, 2, OPTION_TRACE_CLOCK);
	put_number(dat, 4, 0);
	put_number(dat, 2, OPTION_UNAME);
	put_number(dat, 4, strlen(dat->origin) + 1);
	put_name(dat, dat->origin);
	put_number(dat, 2, OPTION_CPUSTAT);
	put_number(dat, 4, strlen(switches) + 1);
	put_name(dat, switches);
	put_number(dat, 2, OPTION_END);
	put_name(dat, "flyrecord");

	uint64_t table = outfile_size(dat->file);

	out_repeat(dat->file->out, '\0', (size_t)cpu_count * CPU_ENTRY_SIZE);
	put_text(dat, 8, clock);
	out_repeat(dat->file->out, '\0', -outfile_size(dat->file) % shape->size);
	return table;
}

static void put_record(struct dat *dat, const struct record *record)
{
	const struct record *copy = privacy_record(dat->privacy, record);

	if (dat->trace->target->mask)
		mask_device_names(dat->trace->target->mask, (char *)copy->data, copy->size);
	dat_pages_add(&dat->pages, copy);
	dat->events++;
}

static void put_cpu(struct dat *dat, struct cpu_ring *ring)
{
	struct reader *reader = reader_open(dat->trace->formats, ring);
	struct record record;
	enum read_step step;

	dat->pages.after_gap = false;
	while (!dat->file->error && (step = reader_next(reader, &record)) != READ_END) {
		if (step == READ_GAP_BEGIN || !filter_time(dat->filter, record.time))
			continue;
		if (step == READ_GAP_END) {
			dat_pages_gap(&dat->pages);
		} else if (dat->tables->by_id[record.format->id] &&
			   privacy_allows(dat->privacy, &record)) {
			/* Only a live kernel can have a kind of record that it had not before. */
			put_record(dat, &record);
		}
	}
	dat_pages_flush(&dat->pages);
	reader_close(reader);
}

static void put_file(struct dat *dat)
{
	const struct buffer *buffer = dat->trace->buffer;
	const uint32_t cpu_count = vec_last(&buffer->cpus)->cpu + 1;
	const uint64_t table = put_head(dat, cpu_count);
	unsigned char *entries =
		scope_array(dat->trace->scope, (size_t)cpu_count * CPU_ENTRY_SIZE, unsigned char);
	struct cpu_ring *ring = buffer->cpus.items;

	for (uint32_t cpu = 0; cpu < cpu_count; cpu++) {
		unsigned char *entry = entries + (size_t)cpu * CPU_ENTRY_SIZE;
		uint64_t start = outfile_size(dat->file);

		if (ring->cpu == cpu && filter_cpu(dat->filter, cpu))
			put_cpu(dat, ring);
		ring += ring->cpu == cpu;
		dat_store(entry, 8, start, dat->pages.shape.big_endian);
		dat_store(entry + 8, 8, outfile_size(dat->file) - start,
			  dat->pages.shape.big_endian);
	}
	outfile_patch(dat->file, table, entries, (size_t)cpu_count * CPU_ENTRY_SIZE);
}

static bool picks_packets(const struct filter *filter)
{
	return filter->devices.count || filter->pid.known || filter->queue.known ||
	       filter->slower.known || filter_has_addresses(filter);
}

const char *export_tracedat(struct request *request, struct outfile *file)
{
	const struct choice *choice = request_choice(request);
	struct dat dat = { .trace = choice->trace,
			   .filter = &request->settings.filter,
			   .file = file,
			   .pages.out = file->out };

	if (picks_packets(dat.filter)) {
		request_fail(request, "a .dat file holds events, not packets, so of the filters "
				      "only cpu=, since=, until= and last= apply");
		return NULL;
	}
	/* A buffer without network events is still of use to trace-cmd. */
	if (!dat.trace || dat.trace->first_time == NO_TIME) {
		request_fail(request, choice->problem);
		return NULL;
	}
	dat.pages.shape = dat.trace->buffer->cpus.items[0].shape;
	dat.pages.page = scope_alloc(request->scope, dat.pages.shape.size, 1);
	dat.tables = dat_tables_open(dat.trace);
	dat.privacy = privacy_open(dat.trace, request->settings.payload);
	dat.origin = ticket_origin(request);
	trace_plan_passes(dat.trace, 2);
	collect_tables(&dat);
	put_file(&dat);
	if (!dat.events && !file->error) {
		request_fail(request, "no event matches these filters, so nothing was written");
		return NULL;
	}
	return scope_printf(request->scope, "%" PRIu64 " event%s of %s%s", dat.events,
			    plural(dat.events), buffer_title(request->scope, dat.trace->buffer),
			    request->settings.payload && (dat.trace->recorded & HEADER_KINDS)
				    ? ", with payload"
				    : "");
}
