// SPDX-License-Identifier: GPL-2.0-or-later
/* One CPU's events in order, and all CPUs' merged by time. */
#pragma once

#include "events/trace.h"

struct cursor;

/* Yields only `kinds`. Packets come with their flow unless EV_OTHER, so raw records, are wanted. */
struct cursor *cursor_open(struct trace *trace, struct cpu_ring *ring, uint32_t kinds);
/* NULL at the end. The event is valid until the next call. */
const struct event *cursor_next(struct cursor *cursor);
const struct record *cursor_record(const struct cursor *cursor);
void cursor_close(struct cursor *cursor);

struct stream;

struct stream *stream_open(struct trace *trace, uint32_t kinds);
const struct event *stream_next(struct stream *stream);
/* The record behind the latest event, on a stream that includes EV_OTHER. */
const struct record *stream_record(const struct stream *stream);
void stream_close(struct stream *stream);

typedef void event_sink(void *context, const struct event *event);

/* Gives the sink every event of these kinds, in time order. */
void pass_run(struct trace *trace, uint32_t kinds, event_sink *sink, void *context);
