// SPDX-License-Identifier: GPL-2.0-or-later
#include <trace-cmd.h>

#include "export/dat_tables.h"
#include "program/process.h"
#include "program/trace_files.h"

/* libtracecmd exports these, and its header leaves them out. */
const char *tracecmd_get_trace_clock(struct tracecmd_input *handle);
const char *tracecmd_get_cpustats(struct tracecmd_input *handle);

static const char *field_of(const struct tep_print_arg *argument)
{
	return argument && argument->type == TEP_PRINT_FIELD ? argument->field.name : NULL;
}

/*
 * The library keeps a print format only in its parsed form. This gives back what names a field's
 * values, in a text that no parser takes for a whole format.
 */
static const char *notation_text(const struct tep_event *event)
{
	struct out *text = out_open_memory(&program_scope);

	out_printf(text, "unreadable %s", event->print_fmt.format ? event->print_fmt.format : "");
	for (const struct tep_print_arg *argument = event->print_fmt.args; argument;
	     argument = argument->next) {
		bool is_flags = argument->type == TEP_PRINT_FLAGS;
		const char *field = is_flags ? field_of(argument->flags.field)
				    : argument->type == TEP_PRINT_SYMBOL
					    ? field_of(argument->symbol.field)
					    : NULL;

		if (!field)
			continue;
		out_printf(text, " __print_%s(REC->%s", is_flags ? "flags" : "symbolic", field);
		for (const struct tep_print_flag_sym *name = is_flags ? argument->flags.flags
								      : argument->symbol.symbols;
		     name; name = name->next)
			out_printf(text, ", { %s, \"%s\" }", name->value, name->str);
		out_char(text, ')');
	}
	return out_memory_text(text);
}

static const struct format *adopt(struct saved_trace *saved, const struct tep_event *event)
{
	struct formats *formats = saved->tracing->formats;
	const struct format *format = map_get(&formats->by_call, (uint64_t)event->id);

	return format ? format : formats_adopt(formats, event, notation_text(event));
}

static void add_record(struct saved_trace *saved, uint32_t cpu, struct tep_record *record)
{
	struct tep_event *event =
		record->size >= 8 ? tep_find_event_by_record(saved->names, record) : NULL;

	if (event)
		adopt(saved, event);
	if (event && saved_is_new_pid(saved, tep_data_pid(saved->names, record)))
		saved_name_task(
			saved, tep_data_pid(saved->names, record),
			tep_data_comm_from_pid(saved->names, tep_data_pid(saved->names, record)));
	saved_buffer_add(saved, cpu,
			 (struct record){ record->data, NULL, record->ts,
					  record->size > 0 ? (uint32_t)record->size : 0 },
			 record->missed_events);
}

/* Only a file that the extension wrote says which events were on. */
static void read_switches(struct saved_trace *saved, struct buffer *buffer, const char *statistics)
{
	for (char *rest = text_of("%s", statistics ? statistics : ""), *line;
	     (line = strsep(&rest, "\n"));) {
		if (starts_with(line, DAT_INSTANCE)) {
			buffer->name = shown(line + strlen(DAT_INSTANCE));
			buffer->switches_known = true;
		}
		if (starts_with(line, DAT_KERNEL))
			saved->target->release = shown(line + strlen(DAT_KERNEL));
		if (!starts_with(line, DAT_ENABLED))
			continue;
		line += strlen(DAT_ENABLED);

		const char *system = strsep(&line, " "), *name = strsep(&line, " ");
		struct tep_event *event =
			name ? tep_find_event_by_name(saved->names, system, name) : NULL;
		const struct format *format = event ? adopt(saved, event) : NULL;

		if (format)
			*vec_push(&program_scope, &buffer->switches) =
				(struct event_switch){ format, .on = true, .filtered = line,
						       .filter = line && *line != '?' ? shown(line)
										      : NULL };
	}
}

static void read_buffer(struct saved_trace *saved, struct tracecmd_input *input, const char *name)
{
	const char *clock = tracecmd_get_trace_clock(input);
	struct buffer *buffer =
		saved_buffer_begin(saved, name ? name : "?", clock ? clock : "local");

	read_switches(saved, buffer, tracecmd_get_cpustats(input));
	for (uint32_t cpu = 0; cpu < saved->target->cpu_count; cpu++) {
		for (struct tep_record *record;
		     !interrupted() && (record = tracecmd_read_data(input, (int)cpu));) {
			add_record(saved, cpu, record);
			tracecmd_free_record(record);
		}
	}
	saved_buffer_end(saved);
}

void trace_dat_read(struct saved_trace *saved)
{
	tracecmd_set_loglevel(TEP_LOG_NONE);

	struct tracecmd_input *input = tracecmd_open(saved->file.path, TRACECMD_FL_LOAD_NO_PLUGINS);

	if (!input)
		die("%s is a trace.dat that is cut short or damaged", saved->name);

	struct tep_handle *names = tracecmd_get_tep(input);

	saved_trace_begin(saved, names, (uint32_t)tep_get_cpus(names));
	read_buffer(saved, input, TOP_INSTANCE);
	for (int i = 0; i < tracecmd_buffer_instances(input) && i < MAX_INSTANCES; i++) {
		struct tracecmd_input *instance = tracecmd_buffer_instance_handle(input, i);

		if (instance)
			read_buffer(saved, instance, tracecmd_buffer_instance_name(input, i));
		else
			saved->tracing->damaged = true;
	}
}
