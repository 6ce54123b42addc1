// SPDX-License-Identifier: GPL-2.0-or-later
#include <ctype.h>

#include "fake/parts.h"

#define FUNCTION_SIZE 0x400

void fake_record_begin(struct fake *kernel, struct fake_record *record, const char *event)
{
	const struct fake_format *format = fake_format(kernel, event);

	*record = (struct fake_record){ kernel, format, format ? format->size : 0, { 0 } };
	if (format)
		fake_record_set(record, "common_type", format->id);
}

static const struct fake_field *find_field(const struct fake_record *record, const char *name)
{
	if (record->format)
		vec_each(field, &record->format->fields)
			if (field->name[0] == name[0] && same_text(field->name, name))
				return field;
	return NULL;
}

unsigned char *fake_record_field(struct fake_record *record, const char *name)
{
	return record->bytes + find_field(record, name)->offset;
}

void fake_record_set(struct fake_record *record, const char *name, uint64_t value)
{
	const struct fake_field *field = find_field(record, name);

	if (field)
		fake_store(record->kernel, record->bytes + field->offset, field->size, value);
}

void fake_record_text(struct fake_record *record, const char *name, const char *text)
{
	const struct fake_field *field = find_field(record, name);
	size_t size = strlen(text) + 1;

	if (!field)
		return;
	if (field->size && !field->dynamic) {
		memcpy(record->bytes + field->offset, text, min_u64(size, field->size));
		return;
	}
	if (size > sizeof(record->bytes) - record->size)
		fake_misuse("too long for a record", text);
	fake_record_set(record, name, size << 16 | record->size);
	memcpy(record->bytes + record->size, text, size);
	record->size += size;
}

void fake_record_write(struct fake_record *record, uint32_t cpu, uint64_t time)
{
	const struct fake_instance *instance = record->kernel->instance;
	size_t index = record->format ? (size_t)record->format->id - FIRST_EVENT_ID : SIZE_MAX;

	if (index < instance->enabled.count && instance->enabled.items[index])
		fake_ring_write(record->kernel, cpu, time, 0, record->bytes, record->size);
}

static uint64_t code_address(struct fake *kernel, char *text)
{
	const char *function = strsep(&text, "+");
	uint64_t start = fake_lookup(kernel, function);

	return (start ? start : fake_define(kernel, function, FUNCTION_SIZE)) +
	       (text ? strtoul(text, NULL, 0) : 0);
}

static void set_from_text(struct fake_record *record, const char *name, char *text)
{
	const struct fake_field *field = find_field(record, name);

	if (!field)
		return;
	if (field->dynamic || !is_integer_size(field->size))
		fake_record_text(record, name, text);
	else if (*text == '@')
		fake_record_set(record, name, code_address(record->kernel, text + 1));
	else if (isupper((unsigned char)*text))
		fake_record_set(record, name, fake_reason(record->kernel, text));
	else
		fake_record_set(record, name, strtoull(text, NULL, 0));
}

static void set_values(struct fake_record *record, char *words)
{
	char positional[64];
	char *unfilled = positional;

	snprintf(positional, sizeof(positional), "%s", record->format->positional);
	while (words) {
		char *value = strsep(&words, " ");
		const char *name =
			strchr(value, '=') ? strsep(&value, "=") : strsep(&unfilled, " ");

		if (!name)
			fake_misuse("one value too many", value);
		set_from_text(record, same_text(name, "pid") ? "common_pid" : name, value);
	}
}

/* Returns the event's common_flags. */
static uint8_t follow_context(uint8_t *context, const char *event)
{
	uint8_t flag = starts_with(event, "irq_handler_") ? IN_HARDIRQ
		       : starts_with(event, "softirq_e")  ? IN_SOFTIRQ
							  : 0;
	uint8_t during = *context | flag;

	*context = strstr(event, "_exit") ? during & ~flag : during;
	return during;
}

static uint64_t parse_time(const char *text)
{
	char *end;
	uint64_t time = strtoull(text, &end, 10);

	if (*end != '.')
		return time;
	time *= NS_PER_SEC;
	for (uint64_t unit = NS_PER_SEC / 10; *++end; unit /= 10)
		time += unit * (uint64_t)(*end - '0');
	return time;
}

static void emit_line(struct fake *kernel, char *line)
{
	uint64_t time = parse_time(strsep(&line, " "));
	uint32_t cpu = (uint32_t)strtoul(strsep(&line, " "), NULL, 10);
	const char *event = strsep(&line, " ");
	struct fake_record record;

	if (cpu >= kernel->machine.cpus)
		fake_misuse("no such CPU for", event);
	fake_record_begin(kernel, &record, event);

	/* These fire with softirqs disabled, which an old kernel flags as being in one. */
	bool seems_in_softirq =
		!has(kernel, HAS_FILE_WAS_ENABLED) && starts_with(event, "net_dev_");

	fake_record_set(&record, "common_flags",
			follow_context(&kernel->context_flags[cpu], event) |
				(seems_in_softirq ? IN_SOFTIRQ : 0));
	if (record.format)
		set_values(&record, line);
	fake_record_write(&record, cpu, time);
}

void fake_emit(struct fake *kernel, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *text = scope_vprintf(&kernel->scope, format, args);
	va_end(args);
	for (char *rest = text; rest && *rest;)
		emit_line(kernel, strsep(&rest, "\n"));
	scope_free(&kernel->scope, text);
}
