// SPDX-License-Identifier: GPL-2.0-or-later
/* How blocked-here words the hop that stops a flow. */
#pragma once

#include "diagnose/check.h"

/* "the firewall", "the routing table" and so on. */
const char *place_of(const struct hop *hop);
/* A finding that this path's stop holds up `victim`. It reaches one peer until it is weighed. */
struct finding *report_stop(struct context *context, const struct path *path, const char *victim);
