// SPDX-License-Identifier: GPL-2.0-or-later
#include "ftrace/switches.h"

#include <fnmatch.h>
#include <stdio.h>

#include "target/list.h"

#define MAX_TRIGGERS 256
#define MAX_FILTER_LENGTH 8192

struct file_flags {
	uint64_t enabled, soft_disabled, filtered, was_enabled;
	/* Until 4.13 only the call remembered that, for all instances together. */
	uint64_t call_was_enabled;
};

/* One that tests a task's name or an address is masked whole. */
static const char *filter_text(struct target *target, uint64_t address)
{
	const char *text = target_string(target, address, MAX_FILTER_LENGTH);

	return text && (strstr(text, "comm") || strstr(text, "COMM") || strstr(text, "addr"))
		       ? mask_name(target->mask, "text", text)
		       : text;
}

static uint64_t file_flag(struct target *target, const char *prefix, const char *name)
{
	return target_enumerator(target, scope_printf(target->scope, "%s_FL_%s", prefix, name))
		.value;
}

static struct file_flags probe_flags(struct target *target)
{
	const char *prefix =
		file_flag(target, "EVENT_FILE", "ENABLED") ? "EVENT_FILE" : "FTRACE_EVENT";
	uint64_t was_enabled = file_flag(target, prefix, "WAS_ENABLED");

	/* The flag moved from the event to its file, and gdb is slow to find that a name is gone.
	 */
	return (struct file_flags){ file_flag(target, prefix, "ENABLED"),
				    file_flag(target, prefix, "SOFT_DISABLED"),
				    file_flag(target, prefix, "FILTERED"), was_enabled,
				    was_enabled ? 0
						: file_flag(target, "TRACE_EVENT", "WAS_ENABLED") };
}

static bool was_ever_on(struct target *target, uint64_t file, uint64_t flags, struct file_flags is)
{
	if (flags & (is.enabled | is.was_enabled))
		return true;
	return is.call_was_enabled &&
	       (field_read(target, field_pointer(target, file, FILE_CALL), CALL_FLAGS).value &
		is.call_was_enabled);
}

static void read_filter(struct target *target, uint64_t file, bool flagged,
			struct event_switch *event)
{
	uint64_t filter = field_pointer(target, file, FILE_FILTER);

	event->filtered = flagged;
	if (!field_exists(target, FILE_FILTER)) {
		filter = field_pointer(target, event->format->call, CALL_FILTER);
		event->filtered = filter != 0;
	}
	if (event->filtered)
		event->filter = filter_text(target, field_pointer(target, filter, FILTER_TEXT));
}

static bool is_timeout(const struct event_switch *event)
{
	return same_text(event->format->name, "net_dev_xmit_timeout");
}

/* Adds to `disabled` the files of the events that a timeout has disabled. */
static void read_triggers(struct target *target, struct buffer *buffer, struct event_switch *event,
			  struct addresses *disabled)
{
	uint64_t head = field_address(target, event->file, FILE_TRIGGERS);
	struct addresses triggers = { 0 };

	if (list_is_linked(target, head).value)
		list_collect(target, head, TRIGGER_LINK, MAX_TRIGGERS, &triggers);
	vec_each(trigger, &triggers) {
		uint64_t command = field_pointer(target, *trigger, TRIGGER_COMMAND);
		const char *name = field_string(target, command, COMMAND_NAME);

		if (name)
			*vec_push(target->scope, &event->triggers) = name;
		if (!is_timeout(event) || !same_text(name, "disable_event") ||
		    !known_zero(field_read(target, *trigger, TRIGGER_COUNT)))
			continue;
		*vec_push(target->scope, disabled) = field_pointer(
			target, field_pointer(target, *trigger, TRIGGER_PRIVATE), TRIGGER_TARGET);
		buffer->disabling.condition =
			filter_text(target, field_pointer(target, *trigger, TRIGGER_CONDITION));
	}
}

/* It is a freeze only if nothing else records on. The watcher's latches enable task events. */
static void find_disabling(struct buffer *buffer, const struct addresses *disabled)
{
	buffer->disabling.time = NO_TIME;
	vec_each(event, &buffer->switches)
		if (event->on && !is_timeout(event) && !same_text(event->format->system, "task"))
			return;
	vec_each(event, &buffer->switches)
		vec_each(file, disabled)
			if (*file == event->file && event->soft_disabled)
				event->on = buffer->disabling.happened = true;
}

void switches_read(struct formats *formats, struct buffer *buffer)
{
	struct target *target = formats->target;
	struct file_flags is = probe_flags(target);
	struct addresses files = { 0 }, disabled = { 0 };

	buffer->switches_known =
		is.enabled &&
		list_collect(target, field_address(target, buffer->instance, TRACE_EVENTS),
			     FILE_LINK, MAX_EVENT_TYPES, &files);
	vec_each(file, &files) {
		struct maybe flags = field_read(target, *file, FILE_FLAGS);

		buffer->switches_known &= flags.known;
		if (!was_ever_on(target, *file, flags.value, is))
			continue;

		const struct format *format =
			format_of_call(formats, field_pointer(target, *file, FILE_CALL));

		if (!format || !format->name || !format->system) {
			buffer->switches_known = false;
			continue;
		}

		struct event_switch *event = vec_push(target->scope, &buffer->switches);

		event->format = format;
		event->file = *file;
		event->soft_disabled =
			(flags.value & is.enabled) && (flags.value & is.soft_disabled);
		event->on = (flags.value & is.enabled) && !event->soft_disabled;
		read_filter(target, *file, flags.value & is.filtered, event);
		read_triggers(target, buffer, event, &disabled);
	}
	find_disabling(buffer, &disabled);
	if (!buffer->switches_known && !target->cancelled)
		warn(target->warnings, "%s: cannot read which events were enabled",
		     buffer_title(target->scope, buffer));
	scope_free(target->scope, files.items);
}

static bool term_admits(const char *term, const char *field, const char *value)
{
	char name[64], operator[3], operand[128];

	term += strspn(term, " (|");
	if (sscanf(term, "%63[a-z_] %2[=~] %127[^ |]", name, operator, operand) != 3 ||
	    !same_text(name, field))
		return false;

	bool quoted = strchr("\"'", operand[0]) != NULL;
	char *bare = operand + quoted;

	bare[strcspn(bare, quoted ? "\"'" : ")")] = '\0';
	if (same_text(operator, "~"))
		return fnmatch(bare, value, 0) == 0;
	return same_text(operator, "==") && same_text(bare, value);
}

bool filter_text_admits(const char *filter, const char *field, const char *value)
{
	if (!filter || !field || !value || strpbrk(filter, "&!"))
		return false;
	for (const char *term = filter; term; term = strstr(term + 1, "||")) {
		if (!*term)
			return false;
		if (term_admits(term, field, value))
			return true;
	}
	return false;
}

bool filter_text_is_choice(const char *filter, const char *field)
{
	if (!filter || !field || strpbrk(filter, "&!"))
		return false;
	for (const char *term = filter; term; term = strstr(term, "||")) {
		term += strspn(term, " |");
		if (!starts_with(term, field) || !starts_with(term + strlen(field), " == "))
			return false;
	}
	return true;
}
