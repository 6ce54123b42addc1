// SPDX-License-Identifier: GPL-2.0-or-later
/* Reading one ring by its layout, and the ways in which devices say that they are done. */
#pragma once

#include "drivers/rows.h"

/* Adds the ring to the device, or else says there why not. `base` and `ring` may be set. */
void ring_read(const struct reading *device, const struct ring_layout *layout, uint32_t queue);

/* Notes why a device's rings cannot be read. The first reason stays. */
void rings_fail(const struct reading *reading);

/* The slots from one index on to another. */
uint64_t ring_distance(const struct reading *reading, uint64_t from, uint64_t to);
/* For a layout's `read`, where no rows give these. */
void ring_set_indexes(struct reading *reading, uint64_t producer, uint64_t consumer);
/* The interrupt of this device whose handler was given `dev_id`, or NO_INDEX. */
int32_t irq_with_dev_id(const struct reading *reading, uint64_t dev_id);

/* Can be a layout's `exists`: no pointer on the way to ROW_RING is NULL. */
bool ring_is_allocated(struct reading *reading);

/* Each of these can be a layout's `read`. */
/* The device marks every descriptor. */
void done_by_descriptor(struct reading *reading);
/* It marks the last descriptor of each packet, which ROW_LAST names. */
void done_by_packet(struct reading *reading);
/* It writes its own index, ROW_DEVICE_INDEX. */
void done_by_index(struct reading *reading);

/* It has finished all before this index. */
void done_up_to(struct reading *reading, uint64_t index);
/* Like done_by_descriptor(), where the driver has not told the device of its last buffers. */
void done_short_of_tail(struct reading *reading, uint64_t untold);

/* Says whether the device has written an entry. `at` runs on past the size where the queue wraps.
 */
typedef bool written_test(struct reading *reading, uint64_t at);

/* Counts the entries of `completions` that the device has written. Returns the index of the last.
 */
uint64_t completions_count_if(struct reading *reading, written_test *is_written);

/* The same for entries whose `phase` bit has the `expected` value, which flips at the wrap. */
uint64_t completions_count(struct reading *reading, struct bits phase, bool expected);
/* Some bits of the entry that lies `nth` behind the one that the driver looks at next. */
uint64_t completion_bits(struct reading *reading, uint64_t nth, struct bits bits);
/* For a receive ring, whose completions need not be one to a descriptor. */
void done_at_most_outstanding(struct reading *reading, uint64_t count);
