// SPDX-License-Identifier: GPL-2.0-or-later
#include "events/cursor.h"
#include "util/merge.h"

#define EVENTS_BETWEEN_CANCEL_CHECKS 1024

struct lane {
	struct cursor *cursor;
	const struct event *next;
};

struct stream {
	struct target *target;
	struct merge merge;
	struct lane *lanes;
	size_t lane_count;
	uint64_t given;
};

static inline uint64_t advance(struct lane *lane)
{
	lane->next = cursor_next(lane->cursor);
	return lane->next ? lane->next->time : NO_TIME;
}

struct stream *stream_open(struct trace *trace, uint32_t kinds)
{
	struct stream *stream = scope_new(trace->scope, struct stream);
	size_t count = trace->buffer->cpus.count;

	stream->target = trace->target;
	stream->lane_count = count;
	stream->lanes = scope_array(trace->scope, count, struct lane);
	merge_open(trace->scope, &stream->merge, count);
	for (size_t i = 0; i < count; i++) {
		stream->lanes[i].cursor = cursor_open(trace, &trace->buffer->cpus.items[i], kinds);
		stream->merge.times[i] = advance(&stream->lanes[i]);
	}
	merge_start(&stream->merge);
	return stream;
}

const struct event *stream_next(struct stream *stream)
{
	struct merge *merge = &stream->merge;

	/* Readers ask only between pages, and thousands of CPUs hold a lot of pages at once. */
	if ((stream->given + 1) % EVENTS_BETWEEN_CANCEL_CHECKS == 0 &&
	    target_cancelled(stream->target))
		return NULL;
	if (stream->given++ && !merge->done)
		merge_advance(merge, advance(&stream->lanes[merge->first]));
	return merge->done ? NULL : stream->lanes[merge->first].next;
}

const struct record *stream_record(const struct stream *stream)
{
	return cursor_record(stream->lanes[stream->merge.first].cursor);
}

void stream_close(struct stream *stream)
{
	for (size_t i = 0; i < stream->lane_count; i++)
		cursor_close(stream->lanes[i].cursor);
	stream->lane_count = 0;
	stream->merge.done = true;
}

void pass_run(struct trace *trace, uint32_t kinds, event_sink *sink, void *context)
{
	struct stream *stream = stream_open(trace, kinds);

	for (const struct event *event; (event = stream_next(stream));)
		sink(context, event);
	stream_close(stream);
}
