// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The one place that decides which bytes of a packet may be shown: its headers, the rest only with
 * `payload`, and never what lies past its length. Views and exports take bytes only from here. The
 * flows and decoded headers that they print come from within the same headers. Under `mask`, the
 * bytes have their addresses replaced.
 */
#pragma once

#include "analysis/frame.h"
#include "events/trace.h"

/* How many bytes may be shown, from where the headers begin, of a packet that has `size`. */
size_t privacy_limit(const struct headers *headers, size_t size, bool payload);

/* Copies at most `room` bytes of a packet in the dump, and returns how many there were. */
size_t privacy_copy_frame(struct target *target, const struct frame *frame, bool payload,
			  unsigned char *bytes, size_t room);

/* Zeroes the rest of what a probe saved, and cuts its size to match. */
void privacy_trim_probed(struct mask *mask, struct probed *packet, bool payload);

/* How many of the `size` bytes of a ring's descriptor cannot be a packet's. */
size_t privacy_descriptor_limit(const struct ring *ring, size_t size, bool is_consumer);

struct privacy;

struct privacy *privacy_open(struct trace *trace, bool payload);
/* Under `mask`, only the events whose fields are known, and the marks of the recorder. */
bool privacy_allows(struct privacy *privacy, const struct record *record);
/* A copy of any record, with zeros for what may not be shown. It lasts until the next call. */
const struct record *privacy_record(struct privacy *privacy, const struct record *record);
