// SPDX-License-Identifier: GPL-2.0-or-later
/* A packet's headers under `mask`. */
#pragma once

#include "events/headers.h"
#include "util/mask.h"

/* Replaces the addresses in `bytes`, and zeroes whatever else could hold or betray one. */
void headers_mask(struct mask *mask, const struct headers *headers, unsigned char *bytes,
		  size_t size);
