// SPDX-License-Identifier: GPL-2.0-or-later
/* What stands in the way of `clear` though no check suspects it: damage, and errors in the log. */
#pragma once

#include "diagnose/check.h"

void doubt_the_damaged(struct context *context);
/* After the checks, as a line that a finding accounts for is no doubt. */
void doubt_the_log(struct context *context);
