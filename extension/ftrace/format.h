// SPDX-License-Identifier: GPL-2.0-or-later
/* Event formats, rebuilt from the dump as tracefs would show them and parsed by libtraceevent. */
#pragma once

#include <event-parse.h>

#include "target/target.h"
#include "util/out.h"

#define MAX_EVENT_TYPES 65536
#define MAX_EVENT_FIELDS 1024

/* A field that points to a string or array further on in the record. */
struct dynamic_field {
	uint32_t offset;
	bool relative, swap;
};

struct format {
	uint64_t call;
	uint32_t id;
	bool named, loaded;
	const char *system, *name; /* NULL if unreadable */

	/* The rest is there once loaded. `event` is NULL if the format is damaged. */
	const char *fields_text;
	/* Only if it came from a file. */
	const char *print_text;
	struct tep_event *event;
	uint32_t min_size;
	VEC(struct dynamic_field) dynamic;
};

struct formats {
	struct target *target;
	struct tep_handle *tep;
	struct format **by_id;
	struct map by_call;
	const char *common_text;
	struct maybe tracepoint_flag, custom_flag;
};

/* Lists the kernel's events. Each is read in full only when a record needs it. */
struct formats *formats_open(struct target *target);

/* For a saved trace, whose events were parsed from a file. NULL if the event has no valid id. */
struct formats *formats_empty(struct target *target);
const struct format *formats_adopt(struct formats *formats, const struct tep_event *event,
				   const char *print_text);

/* With its system and name; NULL if `call` is not an event. */
const struct format *format_of_call(struct formats *formats, uint64_t call);

void format_load(struct formats *formats, struct format *format);

/* The kernel's printf format for the event, unescaped; NULL if unreadable. */
const char *format_print_text(struct formats *formats, const struct format *format);

/* The text of the event's `format` file. `print_text` may be NULL. */
const char *format_file_text(struct formats *formats, const struct format *format,
			     const char *print_text);

static inline const struct format *format_of_record(struct formats *formats,
						    const unsigned char *data, uint32_t size)
{
	struct format *format =
		size < 2 ? NULL : formats->by_id[load_uint(data, 2, formats->target->swap)];

	if (format && !format->loaded)
		format_load(formats, format);
	return format;
}

struct span {
	uint32_t offset, size;
};

static inline struct span dynamic_span(struct dynamic_field field, const unsigned char *data)
{
	uint32_t word = (uint32_t)load_uint(data + field.offset, 4, field.swap);

	return (struct span){ (word & 0xffff) + (field.relative ? field.offset + 4 : 0),
			      word >> 16 };
}

/* libtraceevent never checks a field against its record. NULL if all fit, else what is wrong. */
static inline const char *format_check(const struct format *format, const unsigned char *data,
				       uint32_t size)
{
	if (!format || !format->event)
		return "a record of no known event";
	if (size < format->min_size)
		return "a record too short for its event";
	for (size_t i = 0; i < format->dynamic.count; i++) {
		struct span span = dynamic_span(format->dynamic.items[i], data);

		if (span.size && (span.offset + span.size > size || span.offset < format->min_size))
			return "a string outside its record";
	}
	return NULL;
}

/* Whether the field is dynamic, and if so how to follow it. */
bool format_dynamic_field(const struct formats *formats, const struct tep_format_field *field,
			  struct dynamic_field *dynamic);
