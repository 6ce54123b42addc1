// SPDX-License-Identifier: GPL-2.0-or-later
#include "events/marks.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "events/cursor.h"
#include "events/fields.h"

#define MARK_PREFIX "netdev-times-record: "

/* Returns what follows a decimal number, or NULL if there is none. */
static const char *take_number(const char *text, uint64_t *number)
{
	char *end;

	if (!isdigit((unsigned char)*text))
		return NULL;
	errno = 0;
	*number = strtoull(text, &end, 10);
	return errno ? NULL : end;
}

/* NAME=NUMBER or NAME=NUMBER(+DELTA). Other words are skipped, so a newer recorder may add some. */
static void read_word(struct scope *scope, char *word, struct mark *mark)
{
	struct mark_counter counter = { .name = strsep(&word, "=") };
	const char *rest = word ? take_number(word, &counter.value) : NULL;
	struct maybe *member = same_text(counter.name, "netns")	    ? &mark->netns
			       : same_text(counter.name, "ifindex") ? &mark->ifindex
			       : same_text(counter.name, "queue")   ? &mark->queue
			       : same_text(counter.name, "for_ms")  ? &mark->for_ms
								    : NULL;

	if (!rest)
		return;
	if (member && !*rest)
		*member = (struct maybe){ .known = true, .value = counter.value };
	else if (starts_with(rest, "(+") && same_text(take_number(rest + 2, &counter.delta), ")"))
		*vec_push(scope, &mark->counters) = counter;
}

static void read_details(struct scope *scope, struct mark *mark)
{
	const char *on = strstr(mark->text, " on ");

	if (mark->kind == MARK_COUNTERS || mark->kind == MARK_STALL) {
		char *words = (char *)scope_printf(scope, "%s", mark->text);

		mark->dev = strsep(&words, " ");
		while (words)
			read_word(scope, strsep(&words, " "), mark);
	} else if (mark->kind == MARK_FROZEN && on && !starts_with(mark->text, "on ")) {
		/* "silent stall on eth0 queue 2", "nothing received on eth0 for 3 s" */
		on += strlen(" on ");
		mark->dev = scope_printf(scope, "%.*s", (int)strcspn(on, " "), on);
		on += strlen(mark->dev);
		mark->queue.known = starts_with(on, " queue ") &&
				    take_number(on + strlen(" queue "), &mark->queue.value);
	}
}

bool mark_read(struct trace *trace, const struct record *record, struct mark *mark)
{
	static const char *const openings[] = {
		[MARK_STARTED] = "started ",
		[MARK_COUNTERS] = "counters: ",
		[MARK_STALL] = "stall: ",
		[MARK_FROZEN] = "frozen: ",
	};
	const struct tep_format_field *field =
		same_text(record->format->name, "print")
			? tep_find_field(record->format->event, "buf")
			: NULL;

	*mark = (struct mark){ 0 };
	if (!field)
		return false;

	struct field_value value = field_value(trace, record, field);
	const unsigned char *newline = memchr(value.bytes, '\n', value.size);
	size_t size = newline ? (size_t)(newline - value.bytes) : value.size;
	size_t skip = strlen(MARK_PREFIX);

	if (size < skip || memcmp(value.bytes, MARK_PREFIX, skip) != 0)
		return false;

	const char *text = text_escape(trace->scope, value.bytes + skip, size - skip);

	for (enum mark_kind kind = MARK_STARTED; kind < COUNT_OF(openings); kind++) {
		if (!starts_with(text, openings[kind]))
			continue;
		mark->kind = kind;
		mark->text = text + strlen(openings[kind]);
		read_details(trace->scope, mark);
		return true;
	}
	return false;
}

void marks_each(struct trace *trace,
		void (*sink)(void *context, uint64_t time, const struct mark *), void *context)
{
	if (!same_text(trace->buffer->name, RECORDER_INSTANCE))
		return;

	struct stream *stream = stream_open(trace, KIND(EV_OTHER));
	struct mark mark;

	trace_plan_passes(trace, 1);
	for (const struct event *event; (event = stream_next(stream));)
		if (mark_read(trace, stream_record(stream), &mark))
			sink(context, event->time, &mark);
	stream_close(stream);
}
