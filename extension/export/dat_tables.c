// SPDX-License-Identifier: GPL-2.0-or-later
#include "export/dat_tables.h"

#include <ctype.h>

#include "events/fields.h"

#define MAX_STRINGS 16384
#define MAX_STRING_LENGTH 1024
/* trace-cmd lists the fields of an event whose print format it cannot parse. */
#define NO_PRINT_FORMAT "unreadable"

struct dat_tables *dat_tables_open(struct trace *trace)
{
	struct dat_tables *tables = scope_new(trace->scope, struct dat_tables);

	tables->trace = trace;
	tables->by_id = scope_array(trace->scope, MAX_EVENT_TYPES, struct dat_format *);
	tables->tasks = out_open_memory(trace->scope);
	tables->strings = out_open_memory(trace->scope);
	return tables;
}

static bool is_text(const char *text)
{
	for (; text && *text; text++)
		if ((*text < ' ' || *text > '~') && *text != '\n' && *text != '\t')
			return false;
	return text != NULL;
}

static bool prints_symbols(const char *print_text)
{
	for (const char *at = print_text; (at = strstr(at, "%p")); at++)
		if (tolower((unsigned char)at[2]) == 's' || tolower((unsigned char)at[2]) == 'f')
			return true;
	return false;
}

static struct dat_format *add_format(struct dat_tables *tables, const struct format *format)
{
	struct trace *trace = tables->trace;
	struct dat_format *added = scope_new(trace->scope, struct dat_format);
	const char *print_text = format_print_text(trace->formats, format);

	if (!is_text(print_text)) {
		warn(trace->target->warnings,
		     "the print format of %s is damaged, so trace-cmd will list its raw fields",
		     format->name);
		print_text = NO_PRINT_FORMAT;
	}
	added->format = format;
	added->text = format_file_text(trace->formats, format, print_text);

	bool has_code = prints_symbols(print_text) || same_text(format->system, "ftrace") ||
			schema_kind(format) == EV_KFREE;

	for (const struct tep_format_field *field = format->event->format.fields; field;
	     field = field->next) {
		if (same_text(field->type, "const char *"))
			*vec_push(trace->scope, &added->string_fields) = field;
		else if (has_code && !same_text(field->name, "skbaddr") &&
			 (strchr(field->type, '*') || strstr(field->type, "unsigned long")))
			*vec_push(trace->scope, &added->code_fields) = field;
	}
	*vec_push(trace->scope, &tables->formats) = added;
	return tables->by_id[format->id] = added;
}

/* Most such fields point to data, ever new, so target_symbolize() would remember without end. */
static void note_code(struct dat_tables *tables, uint64_t address)
{
	struct target *target = tables->trace->target;
	uint64_t *recent = &tables->recent[(address ^ address >> 12) % RECENT_ADDRESSES];
	char name[SYMBOL_NAME_SIZE];
	uint64_t offset;

	if (*recent == address)
		return;
	*recent = address;
	if (!target->ops->symbolize(target->context, address, name, &offset))
		return;

	struct dat_symbol *symbol = map_get(&tables->symbols_by_start, address - offset);

	if (!symbol) {
		symbol = scope_new(target->scope, struct dat_symbol);
		symbol->start = address - offset;
		symbol->name = text_escape(target->scope, name, sizeof(name));
		map_put(target->scope, &tables->symbols_by_start, symbol->start, symbol);
		*vec_push(target->scope, &tables->symbols) = symbol;
	}
	symbol->last_used = max_u64(symbol->last_used, address);
}

static void note_string(struct dat_tables *tables, uint64_t address)
{
	struct target *target = tables->trace->target;

	if (tables->strings_seen.count == MAX_STRINGS ||
	    !map_mark(target->scope, &tables->strings_seen, address))
		return;

	char *text = target_raw_string(target, address, MAX_STRING_LENGTH);

	if (is_text(text)) {
		out_printf(tables->strings, "0x%" PRIx64 " : \"", address);
		for (const char *at = text; *at; at++) {
			if (strchr("\n\t\"", *at))
				out_char(tables->strings, '\\');
			out_bytes(tables->strings, *at == '\n' ? "n" : *at == '\t' ? "t" : at, 1);
		}
		out_text(tables->strings, "\"\n");
	}
	scope_free(target->scope, text);
}

void dat_tables_format(struct dat_tables *tables, const struct format *format)
{
	if (!tables->by_id[format->id])
		add_format(tables, format);
}

void dat_tables_note(struct dat_tables *tables, const struct record *record, int32_t pid)
{
	struct trace *trace = tables->trace;
	const size_t word = trace->target->word_size;
	const struct dat_format *format = tables->by_id[record->format->id];
	const char *comm;

	if (!format)
		format = add_format(tables, record->format);
	if (pid > 0 && map_mark(trace->scope, &tables->pids_seen, (uint32_t)pid) &&
	    (comm = comm_lookup(&trace->comms, pid)) && comm[strspn(comm, " ")])
		out_printf(tables->tasks, "%d %s\n", pid, comm);
	vec_each(field, &format->code_fields) {
		struct field_value value = field_value(trace, record, *field);

		/* A stack trace runs to the end of its record, whatever length it is declared at.
		 */
		if (((*field)->flags & TEP_FIELD_IS_ARRAY) &&
		    same_text(record->format->system, "ftrace"))
			value.size = (size_t)(record->data + record->size - value.bytes);
		for (size_t at = 0; at + word <= value.size; at += word)
			note_code(tables, load_uint(value.bytes + at, word, trace->target->swap));
	}
	vec_each(field, &format->string_fields)
		note_string(tables, field_value(trace, record, *field).number);
}

static int by_address(const void *a, const void *b)
{
	return compare_u64((*(struct dat_symbol *const *)a)->start,
			   (*(struct dat_symbol *const *)b)->start);
}

const char *dat_tables_symbols(struct dat_tables *tables)
{
	struct out *out = out_open_memory(tables->trace->scope);

	vec_sort(&tables->symbols, by_address);
	vec_each(entry, &tables->symbols) {
		uint64_t end = (*entry)->last_used + 1;

		out_printf(out, "%016" PRIx64 " t %s\n", (*entry)->start, (*entry)->name);
		/* A symbol is taken to reach up to the next, and would claim unknown addresses. */
		if (entry == vec_last(&tables->symbols) || entry[1]->start > end)
			out_printf(out, "%016" PRIx64 " t no_symbol\n", end);
	}
	return out_memory_text(out);
}
