// SPDX-License-Identifier: GPL-2.0-or-later
#include "ftrace/format.h"

#include <ctype.h>

#include "target/list.h"
#include "util/text.h"

#define MAX_PRINT_FORMAT ((size_t)256 * 1024)
#define MAX_RECORD_SIZE (1 << 20)

static void free_tep(void *tep)
{
	tep_free(tep);
}

/* libtraceevent's parser is only given words made of these characters. */
static bool is_plain(const char *text, size_t length, const char *also)
{
	for (size_t i = 0; i < length; i++)
		if (!isalnum((unsigned char)text[i]) && text[i] != '_' && !strchr(also, text[i]))
			return false;
	return length > 0;
}

static bool read_signedness(struct target *target, uint64_t field)
{
	uint64_t word = field_read(target, field, FORMAT_SIGNED).value;

	/* Beside needs_test it is the first bit of a bit-field. */
	if (!field_exists(target, FORMAT_NEEDS_TEST))
		return word != 0;
	return target->big_endian ? word >> 31 : word & 1;
}

static const char *field_line(struct target *target, uint64_t field)
{
	const char *name = field_string(target, field, FORMAT_NAME);
	const char *type = field_string(target, field, FORMAT_TYPE);
	struct maybe offset = field_read(target, field, FORMAT_OFFSET);
	struct maybe size = field_read(target, field, FORMAT_SIZE);

	if (!name || !type || !offset.known || !size.known ||
	    offset.value + size.value > MAX_RECORD_SIZE)
		return NULL;

	size_t type_length = strcspn(type, "[");
	const char *before_name = "";
	const char *after_name = "";

	if (!is_plain(name, strlen(name), ""))
		return NULL;
	/* typeof(...) and attributes are legal here, and a field can be read without its type. */
	if (!is_plain(type, type_length, " *")) {
		type = strchr(type, '*') && size.value == target->word_size ? "void *" : "opaque";
		type_length = strlen(type);
	}
	if (type[type_length] &&
	    (starts_with(type, "__data_loc") || starts_with(type, "__rel_loc"))) {
		before_name = "[]";
	} else if (type[type_length]) {
		uint64_t count = field_read(target, field, FORMAT_LENGTH).value;

		if (!count)
			count = strtoul(type + type_length + 1, NULL, 10);
		after_name = count ? scope_printf(target->scope, "[%" PRIu64 "]", count) : "[]";
	}
	return scope_printf(target->scope,
			    "\tfield:%.*s%s %s%s;\toffset:%" PRIu64 ";\tsize:%" PRIu64
			    ";\tsigned:%d;\n",
			    (int)type_length, type, before_name, name, after_name, offset.value,
			    size.value, read_signedness(target, field));
}

/* The kernel keeps fields in reverse order. NULL if any is damaged. */
static const char *fields_text(struct target *target, uint64_t head, size_t *count)
{
	struct addresses fields = { 0 };
	const char *text = "";

	if (!list_collect(target, head, FORMAT_LINK, MAX_EVENT_FIELDS, &fields))
		return NULL;
	*count = fields.count;
	vec_each(field, &fields) {
		const char *line = field_line(target, *field);

		if (!line)
			return NULL;
		text = scope_printf(target->scope, "%s%s", line, text);
	}
	return text;
}

static void list_calls(struct formats *formats)
{
	struct target *target = formats->target;
	struct addresses calls = { 0 };

	if (!list_collect(target, target_symbol(target, "ftrace_events").value, CALL_LINK,
			  MAX_EVENT_TYPES, &calls))
		warn(target->warnings, "the list of trace events is damaged; %zu were found",
		     calls.count);

	struct format *all = scope_array(target->scope, calls.count, struct format);

	for (size_t i = 0; i < calls.count; i++) {
		all[i].call = calls.items[i];
		all[i].id = (uint32_t)field_read(target, all[i].call, CALL_ID).value;
		if (!all[i].id || all[i].id >= MAX_EVENT_TYPES)
			continue;
		formats->by_id[all[i].id] = &all[i];
		map_put(target->scope, &formats->by_call, all[i].call, &all[i]);
	}
}

struct formats *formats_empty(struct target *target)
{
	struct formats *formats = scope_new(target->scope, struct formats);

	formats->target = target;
	formats->by_id = scope_array(target->scope, MAX_EVENT_TYPES, struct format *);
	formats->tracepoint_flag = target_enumerator(target, "TRACE_EVENT_FL_TRACEPOINT");
	formats->custom_flag = target_enumerator(target, "TRACE_EVENT_FL_CUSTOM");
	formats->tep = tep_alloc();
	scope_defer(target->scope, free_tep, formats->tep);
	tep_set_long_size(formats->tep, (int)target->word_size);
	tep_set_page_size(formats->tep, (int)target->page_size);
	tep_set_file_bigendian(formats->tep,
			       target->big_endian ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
	return formats;
}

struct formats *formats_open(struct target *target)
{
	struct formats *formats = formats_empty(target);
	size_t count;

	formats->common_text =
		fields_text(target, target_symbol(target, "ftrace_common_fields").value, &count);
	if (!formats->common_text)
		warn(target->warnings, "the fields common to all trace events are unreadable");
	list_calls(formats);
	return formats;
}

static void read_name(struct formats *formats, struct format *format)
{
	struct target *target = formats->target;
	uint64_t flags = field_read(target, format->call, CALL_FLAGS).value;
	uint64_t tracepoint = field_pointer(target, format->call, CALL_TRACEPOINT);

	format->named = true;
	format->system =
		field_string(target, field_pointer(target, format->call, CALL_CLASS), CLASS_SYSTEM);
	/* The flags say which of a union's two it is. RHEL 7 has the flag, but only the name. */
	if (tracepoint && (flags & formats->tracepoint_flag.value) &&
	    !(flags & formats->custom_flag.value))
		format->name = field_string(target, tracepoint, TRACEPOINT_NAME);
	else
		format->name = field_string(target, format->call, CALL_NAME);
}

const struct format *format_of_call(struct formats *formats, uint64_t call)
{
	struct format *format = map_get(&formats->by_call, call);

	if (format && !format->named)
		read_name(formats, format);
	return format;
}

const char *format_print_text(struct formats *formats, const struct format *format)
{
	struct target *target = formats->target;

	if (format->print_text)
		return format->print_text;
	return target_raw_string(target, field_pointer(target, format->call, CALL_PRINT_FORMAT),
				 MAX_PRINT_FORMAT);
}

const char *format_file_text(struct formats *formats, const struct format *format,
			     const char *print_text)
{
	return scope_printf(formats->target->scope,
			    "name: %s\nID: %u\nformat:\n%s\n%s\nprint fmt: %s\n", format->name,
			    format->id, formats->common_text, format->fields_text,
			    print_text ? print_text : "\"\"");
}

bool format_dynamic_field(const struct formats *formats, const struct tep_format_field *field,
			  struct dynamic_field *dynamic)
{
	/* By the type's text, because libtraceevent learned __rel_loc only in 1.5. */
	*dynamic = (struct dynamic_field){ .offset = (uint32_t)field->offset,
					   .relative = starts_with(field->type, "__rel_loc"),
					   .swap = formats->target->swap };
	return field->size == 4 && (dynamic->relative || starts_with(field->type, "__data_loc"));
}

static size_t measure_fields(struct formats *formats, struct format *format,
			     const struct tep_format_field *field)
{
	size_t count = 0;

	for (struct dynamic_field dynamic; field; field = field->next, count++) {
		/* A stack trace's array is declared at one length and recorded at another. */
		bool varies =
			same_text(format->system, "ftrace") && (field->flags & TEP_FIELD_IS_ARRAY);
		uint32_t end = (uint32_t)field->offset + (varies ? 0 : (uint32_t)field->size);

		if (format_dynamic_field(formats, field, &dynamic)) {
			*vec_push(formats->target->scope, &format->dynamic) = dynamic;
			end = dynamic.offset + 4;
		}
		format->min_size = (uint32_t)max_u64(format->min_size, end);
	}
	return count;
}

static bool has_twin_fields(struct tep_event *event)
{
	for (struct tep_format_field *field = event->format.fields; field; field = field->next)
		if (tep_find_field(event, field->name) != field)
			return true;
	return false;
}

static uint64_t call_data(struct target *target, uint64_t call)
{
	if (field_exists(target, CALL_DATA))
		return field_pointer(target, call, CALL_DATA);
	return field_pointer(target, field_pointer(target, call, CALL_WRAPPED_DATA), WRAPPED_DATA);
}

static uint64_t fields_head(struct target *target, const struct format *format)
{
	uint64_t class = field_pointer(target, format->call, CALL_CLASS);

	if (same_text(format->system, "syscalls") && field_pointer(target, class, CLASS_GET_FIELDS))
		return field_address(target, call_data(target, format->call), SYSCALL_FIELDS);
	return field_address(target, class, CLASS_FIELDS);
}

static void parse_format(struct formats *formats, struct format *format, size_t count)
{
	struct target *target = formats->target;
	struct tep_event *event = NULL;

	format->loaded = true;
	if (formats->common_text && format->fields_text && format->system && format->name &&
	    is_plain(format->name, strlen(format->name), "")) {
		/* Without the print format, which is not needed and trips the parser's bugs. */
		const char *text = format_file_text(formats, format, NULL);

		tep_parse_format(formats->tep, &event, text, strlen(text), format->system);
	}
	/* The parser reports success even when it gave up half way, so count what it kept. */
	if (event && measure_fields(formats, format, event->format.common_fields) &&
	    measure_fields(formats, format, event->format.fields) == count &&
	    !has_twin_fields(event))
		format->event = event;
	else
		warn(target->warnings, "the format of event %u (%s) is damaged", format->id,
		     format->name ? format->name : "name unreadable");
}

void format_load(struct formats *formats, struct format *format)
{
	size_t count = 0;

	if (!format->named)
		read_name(formats, format);
	format->fields_text =
		fields_text(formats->target, fields_head(formats->target, format), &count);
	parse_format(formats, format, count);
}

static const char *text_of_fields(struct scope *scope, const struct tep_format_field *field,
				  size_t *count)
{
	const char *text = "";

	for (*count = 0; field; field = field->next, ++*count) {
		int length = (int)strcspn(field->type, "[");
		bool is_dynamic = starts_with(field->type, "__data_loc") ||
				  starts_with(field->type, "__rel_loc");

		if (!is_plain(field->name, strlen(field->name), "") ||
		    !is_plain(field->type, (size_t)length, " *") || field->offset < 0 ||
		    field->size < 0 || field->offset > MAX_RECORD_SIZE - field->size)
			return NULL;
		text = scope_printf(
			scope, "%s\tfield:%.*s%s %s%s;\toffset:%d;\tsize:%d;\tsigned:%d;\n", text,
			length, field->type, is_dynamic ? "[]" : "", field->name,
			is_dynamic || !field->type[length] ? ""
			: field->arraylen ? scope_printf(scope, "[%u]", field->arraylen)
					  : "[]",
			field->offset, field->size, !!(field->flags & TEP_FIELD_IS_SIGNED));
	}
	return text;
}

const struct format *formats_adopt(struct formats *formats, const struct tep_event *event,
				   const char *print_text)
{
	struct scope *scope = formats->target->scope;
	size_t count;

	if (event->id <= 0 || event->id >= MAX_EVENT_TYPES || !event->name || !event->system)
		return NULL;

	struct format *format = formats->by_id[event->id] = scope_new(scope, struct format);

	*format =
		(struct format){ .call = (uint64_t)event->id,
				 .id = (uint32_t)event->id,
				 .named = true,
				 .system = text_escape(scope, event->system, strlen(event->system)),
				 .name = text_escape(scope, event->name, strlen(event->name)),
				 .print_text = print_text };
	map_put(scope, &formats->by_call, format->call, format);
	if (!formats->common_text)
		formats->common_text = text_of_fields(scope, event->format.common_fields, &count);
	format->fields_text = text_of_fields(scope, event->format.fields, &count);
	parse_format(formats, format, count);
	return format;
}
