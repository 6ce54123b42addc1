// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Events name a device but not its namespace. Where a name is shared, this tells the devices apart
 * by what the same CPU logged before and after. Each gets a name id of its own; an event that stays
 * ambiguous keeps the id of the plain name.
 */
#pragma once

#include "events/trace.h"

#define IDENTITY_KINDS (DEVICE_KINDS | FREE_KINDS | SOFTIRQ_KINDS | GAP_KINDS)

/* Gives one CPU's next event, of at least IDENTITY_KINDS, or NULL at the end. */
typedef const struct event *event_source(void *context);

struct resolver;

struct resolver *resolver_open(struct trace *trace, event_source *source, void *context);
/* The source's events in the same order. Each is valid until the next call. */
const struct event *resolver_next(struct resolver *resolver);
void resolver_close(struct resolver *resolver);
