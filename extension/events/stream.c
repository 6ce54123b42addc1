// SPDX-License-Identifier: GPL-2.0-or-later
#include "events/cursor.h"
#include "util/merge.h"

/* Decoding one CPU for a while keeps its page, names and branch history in the caches. */
#define BATCH 32
#define EVENTS_BETWEEN_CANCEL_CHECKS 1024

struct lane {
	const struct event *next, *end;
	struct cursor *cursor;
	struct event *batch;
};

struct stream {
	struct target *target;
	struct scope *scope;
	struct merge merge;
	struct lane *lanes;
	size_t lane_count, batch_size;
	uint64_t steps;
};

static inline uint64_t time_of_next(const struct stream *stream, struct lane *lane)
{
	if (lane->next == lane->end) {
		if (lane->end != lane->batch + stream->batch_size)
			return NO_TIME;
		lane->next = lane->batch;
		lane->end =
			lane->batch + cursor_read(lane->cursor, lane->batch, stream->batch_size);
		if (lane->next == lane->end)
			return NO_TIME;
	}
	return lane->next->time;
}

struct stream *stream_open(struct trace *trace, uint32_t kinds)
{
	struct stream *stream = scope_new(trace->scope, struct stream);
	size_t count = trace->buffer->cpus.count;
	uint64_t *times = scope_array(trace->scope, count, uint64_t);

	stream->scope = trace->scope;
	stream->target = trace->target;
	stream->lane_count = count;
	/* A record lasts only until its cursor moves on. */
	stream->batch_size = kinds & KIND(EV_OTHER) ? 1 : BATCH;
	stream->lanes = scope_array(trace->scope, count, struct lane);
	for (size_t i = 0; i < count; i++) {
		struct lane *lane = &stream->lanes[i];

		lane->cursor = cursor_open(trace, &trace->buffer->cpus.items[i], kinds);
		lane->batch = scope_array(trace->scope, stream->batch_size, struct event);
		lane->next = lane->end = lane->batch + stream->batch_size;
		times[i] = time_of_next(stream, lane);
	}
	merge_begin(trace->scope, &stream->merge, times, count);
	scope_free(trace->scope, times);
	return stream;
}

const struct event *stream_next(struct stream *stream)
{
	struct merge *merge = &stream->merge;

	if (stream->steps++ && !merge_is_done(merge)) {
		struct lane *lane = &stream->lanes[merge->first.index];

		lane->next++;
		__builtin_prefetch(lane->next + 1);
		merge_advance(merge, time_of_next(stream, lane));
	}
	/* Readers ask only between pages, and thousands of CPUs hold a lot of pages at once. */
	if (stream->steps % EVENTS_BETWEEN_CANCEL_CHECKS == 0 && target_cancelled(stream->target))
		merge->first.time = NO_TIME;
	return merge_is_done(merge) ? NULL : stream->lanes[merge->first.index].next;
}

const struct record *stream_record(const struct stream *stream)
{
	return cursor_record(stream->lanes[stream->merge.first.index].cursor);
}

void stream_close(struct stream *stream)
{
	for (size_t i = 0; i < stream->lane_count; i++) {
		cursor_close(stream->lanes[i].cursor);
		scope_free(stream->scope, stream->lanes[i].batch);
	}
	stream->lane_count = 0;
	stream->merge.first.time = NO_TIME;
}
