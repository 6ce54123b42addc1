// SPDX-License-Identifier: GPL-2.0-or-later
#include "events/cursor.h"
#include "util/merge.h"

/* Merging ahead lets the next match run while the caller is busy with an event. */
#define AHEAD 16
#define EVENTS_BETWEEN_CANCEL_CHECKS 1024

_Static_assert(sizeof(struct event) >= CACHE_LINE, "one event is room enough to align the batches");

struct lane {
	const struct event *next, *end;
	struct cursor *cursor;
	struct event *batch;
};

struct stream {
	struct target *target;
	void *batches;
	struct merge merge;
	struct lane *lanes;
	size_t lane_count, batch_size;
	/* Events that are merged and not yet given out; the counts are of all there have been. */
	struct event ahead[AHEAD];
	uint64_t merged, given;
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

	stream->target = trace->target;
	stream->lane_count = count;
	/* A record lasts only until its cursor moves on. */
	stream->batch_size = kinds & KIND(EV_OTHER) ? 1 : CURSOR_BATCH;
	stream->lanes = scope_array(trace->scope, count, struct lane);
	stream->batches =
		scope_alloc(trace->scope, count * stream->batch_size + 1, sizeof(struct event));
	merge_open(trace->scope, &stream->merge, count);
	for (size_t i = 0; i < count; i++) {
		struct lane *lane = &stream->lanes[i];

		lane->cursor = cursor_open(trace, &trace->buffer->cpus.items[i], kinds);
		lane->batch =
			(struct event *)line_start_in(stream->batches) + i * stream->batch_size;
		lane->next = lane->end = lane->batch + stream->batch_size;
		stream->merge.times[i] = time_of_next(stream, lane);
	}
	merge_start(&stream->merge);
	return stream;
}

static inline void step(struct stream *stream)
{
	struct lane *lane = &stream->lanes[stream->merge.first];

	lane->next++;
	__builtin_prefetch(lane->next + 2);
	merge_advance(&stream->merge, time_of_next(stream, lane));
	if (!stream->merge.done)
		prefetch(stream->lanes[stream->merge.first].next, 2 * sizeof(struct event));
}

const struct event *stream_next(struct stream *stream)
{
	struct merge *merge = &stream->merge;

	/* Readers ask only between pages, and thousands of CPUs hold a lot of pages at once. */
	if ((stream->given + 1) % EVENTS_BETWEEN_CANCEL_CHECKS == 0 &&
	    target_cancelled(stream->target))
		return NULL;
	/* Nothing can be merged ahead of a record that must last. */
	if (stream->batch_size == 1) {
		if (stream->given++ && !merge->done)
			step(stream);
		return merge->done ? NULL : stream->lanes[merge->first].next;
	}
	while (stream->merged < stream->given + AHEAD && !merge->done) {
		stream->ahead[stream->merged++ % AHEAD] = *stream->lanes[merge->first].next;
		step(stream);
	}
	return stream->given < stream->merged ? &stream->ahead[stream->given++ % AHEAD] : NULL;
}

const struct event *stream_upcoming(const struct stream *stream)
{
	return &stream->ahead[(stream->given + AHEAD / 2) % AHEAD];
}

const struct record *stream_record(const struct stream *stream)
{
	return cursor_record(stream->lanes[stream->merge.first].cursor);
}

void stream_close(struct stream *stream)
{
	for (size_t i = 0; i < stream->lane_count; i++)
		cursor_close(stream->lanes[i].cursor);
	scope_free(stream->target->scope, stream->batches);
	stream->batches = NULL;
	stream->lane_count = 0;
	stream->merged = stream->given;
	stream->merge.done = true;
}
