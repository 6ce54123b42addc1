// SPDX-License-Identifier: GPL-2.0-or-later
/* docs/recorder.md describes the file. Its last part is the text of tracefs's file `trace`. */
#define _GNU_SOURCE
#include "events/marks.h"
#include "program/process.h"
#include "program/trace_files.h"
#include "program/unprint.h"
#include "util/text.h"

#define COMM_COLUMNS 16
#define FLAG_IRQS_OFF 0x01
#define FLAG_HARDIRQ 0x08
#define FLAG_SOFTIRQ 0x10

struct text_reader {
	struct saved_trace *saved;
	FILE *file;
	char *line;
	size_t room;
	struct unprinter unprinter;
	struct buffer *buffer;
	/* Of each CPU: events are missing before its next. */
	bool *after_gap;
	uint64_t last_time;
};

static bool next_line(struct text_reader *reader)
{
	bool is_read = !interrupted() && getline(&reader->line, &reader->room, reader->file) > 0;

	/* A line without its end is where the file was cut. */
	is_read = is_read && strchr(reader->line, '\n');
	if (is_read)
		reader->line[strcspn(reader->line, "\r\n")] = '\0';
	return is_read;
}

static _Noreturn void is_damaged(const struct text_reader *reader)
{
	die("%s is a saved buffer that is cut short or damaged", reader->saved->name);
}

/* The rest of the line "## KEY ...", which must be the next. */
static const char *expect(struct text_reader *reader, const char *key)
{
	const char *start = text_of("## %s ", key);

	if (!next_line(reader) || !starts_with(reader->line, start))
		is_damaged(reader);
	return text_of("%s", reader->line + strlen(start));
}

static void read_head(struct text_reader *reader)
{
	struct saved_trace *saved = reader->saved;
	struct tep_handle *tep = reader->unprinter.tep = tep_alloc();

	if (!tep || !next_line(reader) || !same_text(reader->line, SAVED_TRACE_MAGIC " 1"))
		die("%s was saved by a later release; upgrade netdev-times", saved->name);
	saved->target->release = shown(expect(reader, "release"));
	saved->target->machine = shown(expect(reader, "machine"));
	tep_set_long_size(tep, (int)strtol(expect(reader, "word"), NULL, 10));
	tep_set_page_size(tep, (int)saved->target->page_size);
	tep_set_file_bigendian(tep, HOST_IS_BIG_ENDIAN ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
	saved_trace_begin(saved, tep, (uint32_t)strtoul(expect(reader, "cpus"), NULL, 10));
	reader->buffer = saved_buffer_begin(saved, RECORDER_INSTANCE, expect(reader, "clock"));
	reader->buffer->switches_known = true;
	reader->buffer->recording = known(same_text(expect(reader, "recording"), "1"));
	reader->buffer->disabling.happened = same_text(expect(reader, "disabled"), "1");
	reader->buffer->disabling.time = NO_TIME;
	reader->after_gap = scope_array(&program_scope, saved->target->cpu_count, bool);

	char *wrapped = (char *)expect(reader, "wrapped");

	for (char *word; (word = strsep(&wrapped, " "));)
		if (*word && strtoul(word, NULL, 10) < saved->target->cpu_count)
			reader->after_gap[strtoul(word, NULL, 10)] = true;
}

static void read_format(struct text_reader *reader, const char *system)
{
	const char *enable = expect(reader, "enable"), *filter = expect(reader, "filter");
	struct out *text = out_open_memory(&program_scope);
	struct tep_event *event = NULL;
	static const char last[] = "print fmt: ";

	do {
		if (!next_line(reader))
			is_damaged(reader);
		out_printf(text, "%s\n", reader->line);
	} while (!starts_with(reader->line, last));
	tep_parse_format(reader->unprinter.tep, &event, out_memory_text(text),
			 strlen(out_memory_text(text)), system);

	const struct format *format =
		event ? formats_adopt(reader->saved->tracing->formats, event,
				      text_of("%s", reader->line + strlen(last)))
		      : NULL;

	if (format && *enable)
		*vec_push(&program_scope, &reader->buffer->switches) = (struct event_switch){
			format,
			.on = *enable == '1' || reader->buffer->disabling.happened,
			.filtered = !same_text(filter, "none"),
			.filter = same_text(filter, "none") ? NULL : shown(filter),
		};
}

static uint8_t flags_of(const char *letters)
{
	return (strchr("dD", letters[0]) ? FLAG_IRQS_OFF : 0) |
	       (strchr("hHZ", letters[2]) ? FLAG_HARDIRQ : 0) |
	       (strchr("sH", letters[2]) ? FLAG_SOFTIRQ : 0);
}

/* The text has microseconds. Its order is kept by adding a nanosecond to each event of the same. */
static uint64_t time_of(struct text_reader *reader, const char *text)
{
	char *end;
	uint64_t time = strtoull(text, &end, 10);

	if (*end == '.')
		time = time * NS_PER_SEC + 1000 * strtoull(end + 1, NULL, 10);
	return reader->last_time = time / 1000 == reader->last_time / 1000
					   ? max_u64(time, reader->last_time + 1)
					   : time;
}

/* "     ping-143     [001] d.s2.    12.345678: name: text". A task's name may hold anything. */
static bool take_event(struct text_reader *reader)
{
	struct saved_trace *saved = reader->saved;
	struct unprinter *unprinter = &reader->unprinter;
	char *line = reader->line, *at, letters[16], time[32], name[64];
	int body = 0;

	if (strlen(line) <= COMM_COLUMNS || line[COMM_COLUMNS] != '-')
		return false;

	int32_t pid = (int32_t)strtol(line + COMM_COLUMNS + 1, &at, 10);
	uint64_t cpu = (at = strchr(at, '[')) ? strtoull(at + 1, &at, 10) : UINT64_MAX;

	if (cpu >= saved->target->cpu_count ||
	    sscanf(at, "] %15s %31[0-9.]: %63[^:]:%n", letters, time, name, &body) != 3 || !body ||
	    strlen(letters) < 3)
		return false;

	bool is_mark = same_text(name, "tracing_mark_write");
	struct tep_event *event =
		tep_find_event_by_name(unprinter->tep, NULL, is_mark ? "print" : name);

	if (!event ||
	    !unprint(unprinter, event,
		     is_mark ? text_of("%s:%s\n", name, at + body) : at + body + (at[body] == ' ')))
		return false;
	unprint_store(unprinter, tep_find_common_field(event, "common_type"), (uint64_t)event->id);
	unprint_store(unprinter, tep_find_common_field(event, "common_flags"), flags_of(letters));
	unprint_store(unprinter, tep_find_common_field(event, "common_pid"), (uint64_t)pid);
	line[COMM_COLUMNS] = '\0';
	if (saved_is_new_pid(saved, pid))
		saved_name_task(saved, pid, line + strspn(line, " "));
	saved_buffer_add(
		saved, (uint32_t)cpu,
		(struct record){ unprinter->record, NULL, time_of(reader, time), unprinter->size },
		reader->after_gap[cpu]);
	reader->after_gap[cpu] = false;
	return true;
}

static void read_events(struct text_reader *reader)
{
	struct saved_trace *saved = reader->saved;
	bool has_end = false;
	size_t unread = 0;

	while (!has_end && next_line(reader)) {
		bool is_loss = starts_with(reader->line, "CPU:");
		uint64_t cpu =
			is_loss ? strtoull(reader->line + strlen("CPU:"), NULL, 10) : UINT64_MAX;

		has_end = same_text(reader->line, "## end");
		if (cpu < saved->target->cpu_count) {
			reader->after_gap[cpu] = true;
		} else if (*reader->line != '#' && *reader->line && !take_event(reader)) {
			unread++;
			memset(reader->after_gap, true, saved->target->cpu_count);
		}
	}
	if (unread)
		warn(saved->target->warnings, "%zu line%s of the saved buffer could not be read",
		     unread, plural(unread));
	if (!has_end)
		warn(saved->target->warnings,
		     "the saved buffer is cut short, and lacks its newest events");
	saved->tracing->damaged = unread || !has_end;
}

void trace_text_read(struct saved_trace *saved)
{
	struct text_reader *reader = scope_new(&program_scope, struct text_reader);

	reader->saved = saved;
	reader->file = fopen(saved->file.path, "re");
	if (!reader->file)
		is_damaged(reader);
	tep_set_loglevel(TEP_LOG_NONE);
	read_head(reader);
	while (next_line(reader) && starts_with(reader->line, "## event "))
		read_format(reader, text_of("%s", reader->line + strlen("## event ")));
	if (!same_text(reader->line, "## trace"))
		is_damaged(reader);
	read_events(reader);
	saved_buffer_end(saved);
	warn(saved->target->warnings, "a saved buffer has its times only to the microsecond");
	free(reader->line);
	fclose(reader->file);
}
