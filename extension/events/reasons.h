// SPDX-License-Identifier: GPL-2.0-or-later
/* Names of drop reasons. Their numbers differ between kernels, so they come from the dump. */
#pragma once

#include "ftrace/format.h"

struct reasons {
	struct formats *formats;
	const struct format *kfree; /* set when the first kfree_skb is decoded */
	bool loaded;
	struct map names;
};

/* NULL on a kernel whose kfree_skb has no reason; the number if it has no name. */
const char *reason_name(struct reasons *reasons, int32_t reason);

/* False for the reasons that drivers give for a good transmit, and for no reason at all. */
bool reason_is_specific(struct reasons *reasons, int32_t reason);

bool reason_is_of_qdisc(struct reasons *reasons, int32_t reason);
