// SPDX-License-Identifier: GPL-2.0-or-later
/* A recent complaint about the network that no finding accounts for stands in the way of `clear`.
 */
#pragma once

#include "diagnose/rule.h"

void doubt_the_unexplained(struct context *context, const struct findings *findings);
