// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The one place that decides who is hurt. It goes by the connections that wait, by past traffic
 * and by proof of health, because a fault may have taken the addresses and routes with it.
 */
#pragma once

#include "diagnose/check.h"

/* Sets the finding's `impact` and `is_picked`. */
void impact_find(const struct context *context, struct finding *finding);
