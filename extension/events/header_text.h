// SPDX-License-Identifier: GPL-2.0-or-later
/* A packet's headers in words. */
#pragma once

#include "events/headers.h"
#include "util/vec.h"

/* A line for each layer, such as "udp 5000 > 53, length 48". `bytes` are those that were parsed. */
struct lines headers_text(struct scope *scope, const struct headers *headers,
			  const unsigned char *bytes);
