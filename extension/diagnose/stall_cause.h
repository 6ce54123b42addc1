// SPDX-License-Identifier: GPL-2.0-or-later
/* The one table that names a stall, by the state of its ring, its queue and its interrupt. */
#pragma once

#include "diagnose/softirqs.h"
#include "diagnose/stall.h"

/* Sets `causes` and `cause`. */
void stall_find_cause(const struct host *host, const struct softirqs *softirqs,
		      struct stall *stall);

/* The id of the check that reports a stall with this cause. */
const char *stall_class(enum stall_cause cause);

/* The queue's interrupt if the kernel has it disabled or masked, else NULL. */
const struct irq_line *stall_disabled_irq(const struct stall *stall);

static inline bool irq_is_off(const struct irq_line *irq)
{
	return irq->depth.value || (irq->masked && !irq->in_progress);
}

static inline bool all_irqs_are_off(const struct host_device *device)
{
	vec_each(irq, &device->irqs)
		if (!irq_is_off(irq->state))
			return false;
	return device->irqs.count;
}

static inline bool ring_is_mostly_done(const struct ring *ring)
{
	return ring && ring->outstanding.known && 2 * ring->done.value > ring->outstanding.value;
}
