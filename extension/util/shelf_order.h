// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Goes through a shelf's rows by time. A list of them all would take half as much memory as they
 * do, so they are sorted run by run, and the runs are merged anew for each walk.
 */
#pragma once

#include "util/shelf.h"

struct shelf_order;

/* Drops the shelf's index. `time_of` gets a record's first `size` bytes. */
struct shelf_order *order_open(struct shelf *shelf, uint64_t (*time_of)(const void *record),
			       size_t size);
void order_close(struct shelf_order *order);

/* Begins a walk. One direction is the exact reverse of the other. */
void order_start(struct shelf_order *order, bool latest_first);
/* False after the last row. */
bool order_next(struct shelf_order *order, size_t *row);
