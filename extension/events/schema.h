// SPDX-License-Identifier: GPL-2.0-or-later
/* The tracepoints that are understood, and how their records become events. */
#pragma once

#include "events/event.h"
#include "ftrace/reader.h"
#include "util/intern.h"

#define MAX_BOUND_FIELDS 12

struct bound_field {
	uint32_t from;
	uint8_t from_size, to, to_size;
};

/*
 * A member that most events have. Which event comes next is hard to predict, so all of these are
 * filled in for every record, without a branch: the mask is 0 where the event has no such field.
 */
struct quick_field {
	uint64_t mask;
	uint32_t from;
};

enum quick_member {
	QUICK_PID,
	QUICK_FLAGS,
	QUICK_ADDRESS,
	QUICK_LEN,
	QUICK_FIRST_NUMBER,
	QUICK_SECOND_NUMBER,
	QUICK_COUNT
};

/* One kernel's format of one tracepoint, tied to the members of struct event. */
struct binding {
	struct event blank;
	struct quick_field quick[QUICK_COUNT];
	struct bound_field fields[MAX_BOUND_FIELDS];
	size_t field_count;
	bool has_name, name_is_dynamic;
	struct dynamic_field dynamic_name;
	struct span fixed_name;
	bool swap;
};

enum event_kind schema_kind(const struct format *format);
const char *schema_name(enum event_kind kind);
/* The field that a filter on this event names its device, interrupt or vector by. */
const char *schema_key_field(enum event_kind kind);

/* An event that lacks a required field is bound as EV_OTHER, with a warning. */
struct binding *schema_bind(struct formats *formats, const struct format *format);

/* Fills in all but the name, and returns where in the record that is. */
struct span schema_decode(const struct binding *binding, const struct record *record,
			  struct event *event);
