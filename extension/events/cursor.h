// SPDX-License-Identifier: GPL-2.0-or-later
/* One CPU's events in order, and all CPUs' merged by time. */
#pragma once

#include "events/trace.h"

/* Decoding one CPU for a while keeps its page and branch history in the caches. */
#define CURSOR_BATCH MOST_PENDING_NAMES

struct cursor;

/* Yields only `kinds`. Packets come with their flow unless EV_OTHER, so raw records, are wanted. */
struct cursor *cursor_open(struct trace *trace, struct cpu_ring *ring, uint32_t kinds);
/* NULL at the end. The event is valid until the next call. */
const struct event *cursor_next(struct cursor *cursor);
/* Copies the next events out, up to CURSOR_BATCH. Fewer than `most` means the end. */
size_t cursor_read(struct cursor *cursor, struct event *events, size_t most);
const struct record *cursor_record(const struct cursor *cursor);
void cursor_close(struct cursor *cursor);

struct stream;

struct stream *stream_open(struct trace *trace, uint32_t kinds);
const struct event *stream_next(struct stream *stream);
/* The record behind the latest event, on a stream that includes EV_OTHER. */
const struct record *stream_record(const struct stream *stream);
/* A hint for fetching memory ahead: an event a few places on, or else a stale or blank one. */
const struct event *stream_upcoming(const struct stream *stream);
void stream_close(struct stream *stream);
