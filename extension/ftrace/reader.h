// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads one CPU's records in order, and tells where some are missing. */
#pragma once

#include "ftrace/format.h"
#include "ftrace/ring.h"

/* This many bytes can be read past any record, so that a field of any size takes one load. */
#define RECORD_TAILROOM 8

struct record {
	/* Valid until the next call. All fields of `format` lie within `size`. */
	const unsigned char *data;
	const struct format *format;
	uint64_t time;
	uint32_t size;
};

enum read_step {
	READ_RECORD,
	READ_GAP_BEGIN, /* records after this time are missing... */
	READ_GAP_END,	/* ...and from this time on they are there again */
	READ_END,
};

struct reader;

struct reader *reader_open(struct formats *formats, struct cpu_ring *ring);
enum read_step reader_next(struct reader *reader, struct record *record);
void reader_close(struct reader *reader);

/* Sets the ring's first, last and complete-from times, reading as few pages as it can. */
void ring_find_times(struct formats *formats, struct cpu_ring *ring);
