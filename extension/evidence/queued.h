// SPDX-License-Identifier: GPL-2.0-or-later
/* What the packets that wait in a channel say about it. They are read when first asked for. */
#pragma once

#include "evidence/activity.h"

/* How long they had waited when the panic began, by their own stamps; else NO_TIME. */
struct queued_ages {
	/* The ring's first, since TCP sent it. `ring_is_proof` if it cannot have waited elsewhere.
	 */
	uint64_t in_ring;
	bool ring_is_proof;
	/* The oldest in a qdisc that sends whenever it can. */
	uint64_t in_qdisc;
};

struct queued_ages queued_ages(struct evidence *evidence, const struct device_evidence *device,
			       const struct channel *channel);

/* Names the first stuck packet of a stall. `packets` are the trace's, or NULL. */
void describe_first_packet(struct evidence *evidence, const struct device_evidence *device,
			   struct stall *stall, const struct outstanding *packets);
