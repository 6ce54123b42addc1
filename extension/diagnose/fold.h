// SPDX-License-Identifier: GPL-2.0-or-later
/* Lists effects under their causes, and ranks the causes. */
#pragma once

#include "diagnose/check.h"

/*
 * Returns those of `found` that no other explains, worst first. A doubt, or what hurts nobody,
 * explains nothing, and is dropped if it is explained.
 */
struct findings fold_findings(const struct context *context, struct findings found);
