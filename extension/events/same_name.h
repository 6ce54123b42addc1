// SPDX-License-Identifier: GPL-2.0-or-later
/* Which of the devices of one name fits what an event shows, going by their state at the dump. */
#pragma once

#include "events/trace.h"

/* What an event shows about its device. The first three come with the name of another. */
enum clue {
	PEER_IS,
	LOWER_IS,
	UPPER_IS,
	KEPT_THE_SKB,
	HAS_QDISC,
	HAS_WATCHDOG,
};

/* The id of the one device of that name which fits the clue; else the name's own. */
uint32_t same_name_that(struct trace *trace, uint32_t name, enum clue clue, uint32_t other);
/* The same for the owner of a poll's NAPI. */
uint32_t same_name_with_napi(struct trace *trace, const struct event *poll);
