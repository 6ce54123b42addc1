// SPDX-License-Identifier: GPL-2.0-or-later
/* What a device's driver knows, as `state`, `rings` and the HTML report all say it. */
#pragma once

#include "report/request.h"
#include "report/writer.h"

/* Whether queue= leaves the ring in. */
bool ring_is_wanted(const struct request *request, const struct ring *ring);
/* It has packets that are not cleaned, frames that are not read, or no buffer to receive into. */
bool ring_is_troubled(const struct net_device *device, const struct ring *ring);

/* The keys `driver_flags` to `rings_problem`, and their lines. */
void hardware_describe(struct writer writer, const struct net_device *device);
/* A ring's keys, and its line. */
void ring_describe(struct writer writer, const struct ring *ring);
/* "5 outstanding, 3 done and not cleaned", in the words that fit the ring. */
const char *ring_summary(struct scope *scope, const struct ring *ring);
