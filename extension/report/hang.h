// SPDX-License-Identifier: GPL-2.0-or-later
/* What the captures and the views of rings need to know of the diagnosis. */
#pragma once

#include "analysis/hang_packets.h"
#include "report/request.h"

/* The finding at that place in the diagnosis. False if there are fewer. */
bool request_hang(struct request *request, size_t index, struct hang *hang);

/*
 * If the device's hang was over at the dump, a sentence which says that `what`, such as "its
 * rings", are from after it. Else NULL.
 */
const char *format_after_hang(struct request *request, const struct net_device *device,
			      const char *what);
